"""What is particular to one vendor, and beyond the contract that all of them keep."""

import pytest

from sources import services
from tests.scraping.families.examples import (
    ashby,
    bamboohr,
    greenhouse,
    lever,
    phenom,
    recruitee,
    smartrecruiters,
    successfactors,
    workable,
)
from tests.scraping.families.examples.smartrecruiters import posting
from tests.support.internet import Reply
from tests.support.product import cell


def published(internet, example):
    example.publish(internet, example.jobs)
    return example


def read(jobcache, example):
    example.add(jobcache)
    return jobcache.read()


def test_it_takes_a_denial_of_remote_work_for_none(jobcache, internet):
    read(jobcache, published(internet, greenhouse.Board()))

    assert "remote" not in [cell(ad, "work_mode") for ad in jobcache.ads()]


def test_it_does_not_import_an_unlisted_ashby_job(jobcache, internet):
    example = published(internet, ashby.BoardWithASpace())

    assert jobcache("import", f"{example.url}/{ashby.UNLISTED}").code == 1
    assert jobcache.ads("all") == []


def test_it_neither_closes_nor_shares_a_lever_job_that_only_its_page_knows(jobcache, internet):
    example = published(internet, lever.EuropeanBoard())
    known, unknown = (f"{example.url}/{job_id}" for job_id in (lever.FIRST, lever.SECOND))
    jobcache("import", known)
    internet.pages = dict.fromkeys([known, unknown], "<h1>A confidential role</h1>")

    assert "not listed this job" in jobcache("import", known, unknown).err
    assert jobcache.titles() == ["Account Manager"]

    internet.pages.clear()
    jobcache("import", known)
    assert jobcache.titles() == []


class TestRecruitee:
    def test_it_sends_the_token_to_the_api(self, jobcache, internet):
        def offers(request):
            has_token = request.headers.get("X-Careers-Sites-Token") == "s3cret"
            return {"offers": recruitee.Api.jobs} if has_token else Reply(status=401)

        internet.pages[f"{recruitee.SITE}/api/offers/"] = offers
        services.reconfigure(recruitee.Api().add(jobcache), by="tests", token="s3cret")

        jobcache.read()
        assert len(jobcache.ads()) == 3

    def test_it_keeps_translations_under_one_role(self, jobcache, internet):
        read(jobcache, published(internet, recruitee.Api()))

        roles = {cell(ad, "title"): ad["role_id"] for ad in jobcache.ads()}
        assert roles["Kundenberaterin"] == roles["Conseillère"] != roles["Support Agent"]

    def test_it_keeps_its_ads_when_the_api_begins_to_want_a_token(self, jobcache, internet):
        example = recruitee.Api()
        example.publish(internet, recruitee.FeedWithoutAToken.jobs)
        read(jobcache, example)
        before = {ad["ad_id"] for ad in jobcache.ads()}

        read(jobcache, published(internet, recruitee.FeedWithoutAToken()))
        assert {ad["ad_id"] for ad in jobcache.ads()} == before


class TestSmartRecruiters:
    example = smartrecruiters.Board()
    jobs = [posting(n, f"Buyer {n}") for n in range(8)]

    def test_it_warns_of_an_empty_or_unknown_board(self, jobcache, internet):
        self.example.remove(internet)

        read(jobcache, self.example)
        assert "Empty or unknown board" in jobcache.source()["error"]

    def test_it_closes_nothing_after_a_read_that_stopped_at_its_limit(self, jobcache, internet):
        self.example.publish(internet, self.jobs)
        read(jobcache, self.example)
        services.reconfigure(self.example.add(jobcache), by="tests", max_pages=2)

        for _ in range(3):
            jobcache.read()
        assert (jobcache.source()["last_read"], len(jobcache.ads())) == ("partial", 8)

    def test_it_asks_again_for_an_empty_page_and_keeps_the_first(self, jobcache, internet):
        self.example.publish(internet, self.jobs)
        second = f"{smartrecruiters.API}?limit=100&offset=3"
        internet.pages[second] = Reply(b"")

        read(jobcache, self.example)
        assert (jobcache.source()["last_read"], len(jobcache.ads())) == ("partial", 3)
        assert internet.urls.count(second) == 3

    def test_it_is_partial_when_the_list_shifts_between_pages(self, jobcache, internet):
        self.example.publish(internet, self.jobs)
        listing = internet.pages[smartrecruiters.API]
        internet.pages[smartrecruiters.API] = lambda request: (
            listing(request) | ({"totalFound": 7} if request.url.params["offset"] != "0" else {})
        )

        read(jobcache, self.example)
        assert jobcache.source()["last_read"] == "partial"
        assert "from 8 to 7" in jobcache.source()["error"]


class TestOptionalRequests:
    def test_it_reads_workable_from_the_widget_alone(self, jobcache, internet):
        example = published(internet, workable.Widget())
        internet.pages = {workable.WIDGET: internet.pages[workable.WIDGET]}

        assert read(jobcache, example).code == 0
        assert [cell(ad, "company") for ad in jobcache.ads()] == ["Alpina"] * 2

    @pytest.mark.parametrize("answer", [Reply(status=404), Reply(status=403), "<p>Hello</p>"])
    def test_it_reads_bamboohr_without_the_company(self, jobcache, internet, answer):
        example = published(internet, bamboohr.Board())
        internet.pages[f"{example.url}/company-info/"] = answer

        assert read(jobcache, example).code == 0
        assert [cell(ad, "company") for ad in jobcache.ads()] == [None] * 2

    def test_it_reads_successfactors_from_the_feed_alone(self, jobcache, internet):
        example = successfactors.Feed()
        internet.pages = example.lists(example.jobs)

        read(jobcache, example)
        assert jobcache.titles() == ["Electrician (Nights)", "Welder"]

    def test_it_reads_the_search_pages_when_the_feed_is_ill_formed(self, jobcache, internet):
        example = published(internet, successfactors.SearchTable())
        internet.pages[f"{successfactors.SITE}/sitemal.xml"] = "<rss><item>R & D</item></rss>"

        read(jobcache, example)
        assert (jobcache.source()["last_read"], len(jobcache.ads())) == ("complete", 2)


@pytest.mark.parametrize(
    ("example", "url"),
    [
        (successfactors.Feed(), f"{successfactors.SITE}/sitemal.xml"),
        (successfactors.Portal(), successfactors.PORTAL),
    ],
    ids=["career site", "portal"],
)
def test_it_does_not_believe_a_cut_successfactors_feed(jobcache, internet, example, url):
    published(internet, example)
    internet.pages[url] = internet.pages[url][:-60]

    read(jobcache, example)
    assert jobcache.source()["last_read"] == "failed"


@pytest.mark.parametrize(
    ("example", "url", "answer"),
    [
        (
            smartrecruiters.Board(),
            f"{smartrecruiters.API}/744001",
            smartrecruiters.Board.jobs[0] | {"active": False},
        ),
        (
            bamboohr.Board(),
            f"{bamboohr.Board.url}/21/detail",
            {"result": {"jobOpening": {"jobOpeningStatus": "Filled"}}},
        ),
        (
            workable.Widget(),
            f"{workable.SITE}/api/v2/accounts/4711/jobs/A1B2C3D001",
            {"state": "archived"},
        ),
        (
            phenom.Board(),
            phenom.Board.job_forms[0],
            phenom.page({"jobDetail": {"status": 200, "hits": 0, "data": {}}}),
        ),
        (successfactors.Feed(), successfactors.Feed.job_forms[0], successfactors.framed("")),
    ],
    ids=["smartrecruiters", "bamboohr", "workable", "phenom", "successfactors"],
)
def test_it_closes_a_job_on_its_vendors_word(jobcache, internet, example, url, answer):
    read(jobcache, published(internet, example))
    internet.pages[url] = answer

    for _ in range(2):  # while the board lists it, once may be a glitch
        jobcache("import", example.job_forms[0])
    assert jobcache.titles("closed") == [example.expected[0]["title"]]


def test_it_asks_phenom_only_for_the_wanted_countries(jobcache, internet):
    example = phenom.Board()
    example.publish(internet, [*example.jobs, phenom.record(3, "Broker", country="Singapore")])
    services.reconfigure(example.add(jobcache), by="tests", config={"countries": ["CH"]})

    jobcache.read()
    assert jobcache.titles() == ["Loss Adjuster", "Underwriter"]
    assert b'["Switzerland"]' in [r for r in internet.requests if r.content][-1].content


@pytest.mark.parametrize("search_page", [Reply(status=404), successfactors.framed("<ul></ul>")])
def test_it_reads_successfactors_tiles_that_no_search_page_shows(jobcache, internet, search_page):
    example = successfactors.TilesOfOneBrand()
    example.publish(internet, [example.numbered(number) for number in range(4)])
    internet.pages[f"{successfactors.SITE}/Rail/search/"] = search_page

    read(jobcache, example)
    assert (jobcache.source()["last_read"], len(jobcache.ads())) == ("complete", 4)

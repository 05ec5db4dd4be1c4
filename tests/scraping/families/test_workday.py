import json
from collections import Counter

import httpx
import pytest

from scraping.adapters.workday import Workday
from sources import services
from tests.scraping.families.example import ENGLISH, GERMAN
from tests.scraping.families.examples import workday
from tests.scraping.families.examples.workday import Board, Tenant, path_of, posting
from tests.support.internet import Reply

CAP = 40


@pytest.fixture
def low_cap(monkeypatch):
    monkeypatch.setattr(workday, "CAP", CAP)
    monkeypatch.setattr(Workday, "window", CAP)


def jobs(number, **facets):
    """Each facet is a function of the job's number."""
    return [
        posting(n, f"Chemist {n}", facets={name: value(n) for name, value in facets.items()})
        for n in range(number)
    ]


def read(jobcache, internet, tenant, countries=None):
    internet.pages = tenant.pages(Board.api)
    services.reconfigure(Board().add(jobcache), by="tests", config={"countries": countries})
    jobcache.read()
    source = jobcache.source()
    return source["last_read"], source["open_ads"], source["error"] or ""


def details(internet):
    return [url for url in internet.urls if "/job/" in url]


def test_it_reads_5000_jobs_whole_and_then_fetches_no_detail(installed, internet):
    tenant = Tenant(
        jobs(
            5000,
            jobFamilyGroup=lambda n: "Research" if n < 2600 else ("Sales", "Legal")[n % 7 == 0],
            timeType=lambda n: ("Full time", "Part time")[n % 10 == 0],
            locationCountry=lambda n: ("Switzerland", "India", "Brazil")[n % 3 * (n < 2600)],
        )
    )
    internet.pages = tenant.pages(Board.api)

    assert installed.read(Board.url).code == 0
    assert (installed.source()["last_read"], installed.source()["open_ads"]) == ("complete", 5000)
    assert set(Counter(details(internet)).values()) == {1}

    internet.requests.clear()
    tenant.posted_on = "Posted Yesterday"
    assert "0 new, 0 changed, 5000 unchanged" in installed.read().out
    assert installed.source()["last_read"] == "complete"
    assert details(internet) == []


@pytest.mark.usefixtures("low_cap")
class TestCap:
    def test_it_stops_at_the_cap_and_says_so_when_nothing_can_split_it(self, jobcache, internet):
        verdict, ads, error = read(jobcache, internet, Tenant(jobs(50)))

        assert (verdict, ads) == ("partial", CAP)
        assert "at most 40 jobs" in error
        assert sum(request.method == "POST" for request in internet.requests) == 2

    def test_it_is_partial_when_a_part_stays_above_the_cap(self, jobcache, internet):
        tenant = Tenant(jobs(60, jobFamilyGroup=lambda n: "Research" if n < 45 else "Sales"))

        assert read(jobcache, internet, tenant) == ("partial", 55, "Read 55 of a stated 60 jobs.")

    def test_it_reads_a_part_of_exactly_the_cap_whole(self, jobcache, internet):
        tenant = Tenant(jobs(50, jobFamilyGroup=lambda n: "Research" if n < CAP else "Sales"))

        assert read(jobcache, internet, tenant) == ("complete", 50, "")

    def test_it_does_not_split_by_a_facet_that_some_jobs_lack(self, jobcache, internet):
        tenant = Tenant(
            jobs(
                60,
                jobFamilyGroup=lambda n: f"Family {n % 2}" if n < 55 else None,
                timeType=lambda n: ("Full time", "Part time")[n % 3 == 0],
            )
        )

        assert read(jobcache, internet, tenant) == ("complete", 60, "")

    def test_it_pages_on_where_a_tenant_has_no_cap(self, jobcache, internet):
        assert read(jobcache, internet, Tenant(jobs(70), is_capped=False)) == ("complete", 70, "")

    def test_it_does_not_split_on_and_on_where_filters_are_ignored(self, jobcache, internet):
        class Deaf(Tenant):
            def matching(self, applied):
                return self.jobs

        facets = dict.fromkeys(("jobFamily", "timeType", "workerSubType"), lambda n: f"K{n % 3}")
        tenant = Deaf(jobs(CAP + 2, **facets), is_capped=False)

        assert read(jobcache, internet, tenant)[:2] == ("complete", CAP + 2)
        assert sum(request.method == "POST" for request in internet.requests) == 1 + 3 * 3

    def test_it_stops_when_the_first_page_comes_again(self, jobcache, internet):
        class Boastful(Tenant):
            def search(self, request):
                answer = super().search(request)
                return answer | {"total": answer["total"] and 500}

        verdict, ads, _ = read(jobcache, internet, Boastful(jobs(50)))
        assert (verdict, ads) == ("partial", CAP)
        assert sum(request.method == "POST" for request in internet.requests) == 3


@pytest.mark.parametrize(
    ("facet", "values"),
    [
        ("locationCountry", ["Switzerland", "Austria", "India", "United States of America"]),
        ("locationHierarchy1", ["Schweiz", "Österreich", "Indien", "Brasilien"]),
        ("locations", ["Basel", "Plant 7", "India, Pune", "US, CA, Santa Clara"]),
    ],
)
def test_it_asks_only_for_the_wanted_countries(jobcache, internet, facet, values):
    facets = {facet: lambda n: values[n % 4], "jobFamilyGroup": lambda n: ("IT", "HR")[n % 2]}

    assert read(jobcache, internet, Tenant(jobs(24, **facets)), ["CH", "EU"])[:2] == (
        "complete",
        12,
    )
    assert len(details(internet)) == 12


def test_it_reads_nothing_more_when_no_job_is_in_the_wanted_countries(jobcache, internet):
    tenant = Tenant(jobs(30, locationCountry=lambda n: "India"))

    assert read(jobcache, internet, tenant, ["CH"]) == ("complete", 0, "")
    assert sum(request.method == "POST" for request in internet.requests) == 1


def test_it_finds_a_job_that_comes_after_an_unchanged_last_page(jobcache, internet):
    read(jobcache, internet, Tenant(jobs(40)))

    assert read(jobcache, internet, Tenant(jobs(41))) == ("complete", 41, "")


def test_it_keeps_a_job_whose_title_changes(jobcache, internet):
    read(jobcache, internet, Tenant([posting(1, "Chemist")]))
    [before] = jobcache.ads()
    read(jobcache, internet, Tenant([posting(1, "Senior Chemist")]))

    assert [ad["ad_id"] for ad in jobcache.ads("all")] == [before["ad_id"]]
    assert jobcache.titles() == ["Senior Chemist"]


def test_it_reads_the_languages_that_the_source_asks_for(jobcache, internet):
    job = posting(1, "Chemist")
    tenant, german = Tenant([job]), posting(1, "Chemikerin", jobDescription=GERMAN)
    internet.pages = tenant.pages(Board.api)
    internet.pages[Board.api + path_of(job)] = lambda request: tenant.detail(
        german if request.headers.get("Accept-Language") == "de-DE" else job
    )
    config = {"languages": ["de-DE", "fr-FR"]}
    services.reconfigure(Board().add(jobcache), by="tests", config=config)

    jobcache.read()
    assert jobcache.titles() == ["Chemikerin", "Chemist"]
    assert len({ad["role_id"] for ad in jobcache.ads()}) == 1


def test_it_tries_the_tenant_with_an_underscore(jobcache, internet):
    host = "https://alpina-group.wd3.myworkdayjobs.com"
    internet.pages = Tenant(jobs(2)).pages(f"{host}/wday/cxs/alpina_group/external")
    usual = internet.reply
    internet.reply = lambda r: Reply(status=422) if "/alpina-group/" in r.url.path else usual(r)

    jobcache.read(f"{host}/External")
    assert len(jobcache.ads()) == 2


def test_it_repeats_the_search_after_a_passing_redirect(jobcache, internet):
    tenant = Tenant(jobs(1))
    answers = iter([lambda _: Reply(b"", 303, {"Location": "/maintenance"}), tenant.search])
    internet.pages = tenant.pages(Board.api) | {f"{Board.api}/jobs": lambda r: next(answers)(r)}

    jobcache.read(Board.url)
    assert jobcache.source()["last_read"] == "complete"


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (Reply({"errorCode": "S22"}, 403), "closed"),
        (Reply({"errorCode": "S21"}, 404), "closed"),
        ({"jobPostingInfo": {"title": "Chemist", "posted": False}}, "closed"),
        (Reply("Access denied", 403), "open"),
        (httpx.ReadTimeout("slow"), "open"),
    ],
)
def test_it_tells_an_ended_job_from_a_refusal(jobcache, internet, answer, status):
    job = posting(1, "Chemist")
    internet.pages = Tenant([job]).pages(Board.api)
    jobcache("import", Board.url + path_of(job))
    internet.pages[Board.api + path_of(job)] = answer

    jobcache("import", Board.url + path_of(job))
    assert jobcache.titles(status) == ["Chemist"]


def test_it_reads_the_page_of_a_job_when_the_api_is_not_there(jobcache, internet):
    data = json.dumps({"@type": "JobPosting", "title": "Chemist", "description": ENGLISH})
    url = f"{Board.host}/external/job/Chemist_R_1"
    internet.pages[url] = f'<html><script type="application/ld+json">{data}</script></html>'

    assert jobcache("import", url).code == 0
    assert jobcache.titles() == ["Chemist"]

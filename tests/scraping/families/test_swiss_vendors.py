"""The traps of single vendors that the contract suite does not show."""

import pytest

from scraping import adapters
from scraping.adapters import job_room as job_room_adapter
from scraping.contract import bundles
from tests.scraping.families.example import GERMAN, without
from tests.scraping.families.examples import (
    job_room,
    jobs_ch,
    personio,
    refline,
    teamtailor,
    umantis,
)
from tests.support.internet import Reply


def published(example, internet, jobcache, jobs=None):
    example.publish(internet, example.jobs if jobs is None else jobs)
    example.add(jobcache)
    return example


def failing(internet, condition, reply):
    usual = internet.reply
    internet.reply = lambda request: reply if condition(str(request.url)) else usual(request)


@pytest.mark.parametrize(
    ("family", "url", "html", "boards"),
    [
        (
            "teamtailor",
            "https://jobs.alpina.example/de",
            '<link href="https://assets-aws.teamtailor-cdn.com/a.css"><a href="/de/jobs">',
            ["https://jobs.alpina.example"],
        ),
        (
            "teamtailor",
            "https://alpina.example/jobs",
            '<script src="https://scripts.teamtailor-cdn.com/widgets/jobs.js"><a href="/jobs">',
            [],
        ),
        (
            "prospective",
            "https://jobs.alpina.example/",
            '<link href="/careercenter/1000777/assets/css/main.css">',
            ["https://ohws.prospective.ch/public/v1/careercenter/1000777"],
        ),
        (
            "umantis",
            "https://jobs.alpina.example/Jobs/All?lang=ger",
            "<script>var globalUmantisParams = {}</script>",
            ["https://jobs.alpina.example"],
        ),
        ("umantis", f"{umantis.SITE}/Jobs/All", "globalUmantisParams", []),
        (
            "prospective",
            "https://jobs.alpina.example/",
            '<script src="/careercenter/1000777/js/app.min.js?v=2">',
            ["https://ohws.prospective.ch/public/v1/careercenter/1000777"],
        ),
        (
            "umantis",
            "https://jobs.alpina.example/Jobs",
            "<a href='https://jobs.alpina.example/Vacancies/7/Description/1'>",
            ["https://jobs.alpina.example"],
        ),
        ("umantis", "https://alpina.example/", '<a href="/Vacancies/Zurich">', []),
        ("prospective", "https://uni.example/", '<a href="/careercenter/2027/fair.html">', []),
        (
            "phenom",
            "https://jobs.alpina.example/ch/de",
            "<script>var phApp = phApp || {}</script>",
            ["https://jobs.alpina.example/ch/de/search-results"],
        ),
        ("phenom", "https://alpina.example/", "graphApp = load('cdn.phenompeople.com')", []),
        (
            "successfactors",
            "https://jobs.alpina.example/",
            '<script src="https://assets.jobs2web.com/js/site.js"></script><a href="/search/">',
            ["https://jobs.alpina.example/search/"],
        ),
        (
            "successfactors",
            "https://alpina.example/",
            '<a href="https://alpina.jobs2web.com/">Jobs</a><form action="/search/">',
            [],
        ),
    ],
)
def test_it_knows_a_custom_domain_by_its_markers(family, url, html, boards):
    assert [board.url for board in adapters.get(family).detect_in_page(url, html)] == boards


def test_it_keeps_personio_translations_while_their_feed_fails(jobcache, internet):
    example = published(personio.Feed(), internet, jobcache)
    jobcache.read()
    before = jobcache.titles()
    example.publish(internet, [*example.jobs, (103, "", {"de": ("Lagerist:in", GERMAN)})])
    failing(internet, lambda url: "language=fr" in url, Reply(status=500))

    jobcache.read()
    assert jobcache.titles() == sorted([*before, "Lagerist:in"])
    assert jobcache.source()["last_read"] == "partial"


def test_it_reads_a_personio_tenant_that_only_the_other_domain_serves(jobcache, internet):
    example = published(personio.Feed(), internet, jobcache)
    internet.pages = {url.replace(".de/", ".com/"): page for url, page in internet.pages.items()}

    jobcache.read()
    assert len(jobcache.ads()) == len(example.expected)


def test_it_reads_teamtailor_when_its_json_feed_fails(jobcache, internet):
    published(teamtailor.BothFeeds(), internet, jobcache)
    failing(internet, lambda url: "jobs.json" in url, Reply(status=500))

    jobcache.read()
    assert (len(jobcache.ads()), jobcache.source()["last_read"]) == (2, "complete")


def test_it_keeps_teamtailors_pay_while_its_json_feed_fails(jobcache, internet):
    published(teamtailor.BothFeeds(), internet, jobcache)
    jobcache.read()
    before = [ad["fields"] for ad in jobcache.ads()]
    assert any("salary" in fields for fields in before)
    failing(internet, lambda url: "jobs.json" in url, Reply(status=500))

    assert jobcache.read().code == 1
    assert [ad["fields"] for ad in jobcache.ads()] == before


@pytest.mark.parametrize(
    ("example", "answer", "is_blocked", "status"),
    [
        (umantis.NewerList(), Reply(status=403), False, "closed"),
        (umantis.NewerList(), Reply(status=403), True, "open"),
        (refline.Table(), "<p>Hoppla.</p>", False, "closed"),
        (refline.Table(), "<title>Just a moment...</title>", False, "open"),
        (
            jobs_ch.Search(),
            Reply(status=301, headers={"Location": jobs_ch.SEARCH}),
            False,
            "closed",
        ),
    ],
)
def test_it_tells_a_vendors_sign_of_a_closed_job_from_a_block(
    jobcache, internet, clock, example, answer, is_blocked, status
):
    example.publish(internet, example.jobs)
    assert jobcache("import", example.job_forms[0]).code == 0
    path = example.job_forms[0].partition("?")[0]
    answer = answer if isinstance(answer, Reply) else Reply(answer)
    failing(internet, lambda url: url == path or (is_blocked and "robots" not in url), answer)

    jobcache("import", example.job_forms[0])
    assert {ad["status"] for ad in jobcache.ads("all")} == {status}


def test_it_finds_the_language_variant_that_a_umantis_vacancy_has(jobcache, internet):
    umantis.NewerList().publish(internet, umantis.NewerList.jobs)

    jobcache("import", f"{umantis.SITE}/Vacancies/72/Description/1")
    assert jobcache.titles() == ["Controller (m/f/d)"]


def test_it_does_not_take_a_umantis_list_drawn_by_script_for_empty(jobcache, internet):
    internet.pages[f"{umantis.SITE}/Jobs/All"] = f'<p>{GERMAN * 4}</p><div id="connectortable_1">'

    jobcache.read(umantis.SITE)
    assert jobcache.source()["last_read"] == "partial"
    assert "rendering" in jobcache.source()["error"]


@pytest.mark.parametrize(
    ("groups", "verdict", "count"),
    [
        ({("ZH", True): 5, ("ZH", False): 3, ("BE", True): 6, (None, True): 1}, "complete", 15),
        ({("ZH", True): 7, ("BE", True): 1}, "partial", 7),
    ],
)
def test_it_splits_job_room_at_its_window(read_job_room, internet, groups, verdict, count):
    source = read_job_room(groups)

    assert (source["last_read"], source["open_ads"]) == (verdict, count)
    assert verdict == "complete" or "at most 6 jobs" in source["error"]
    assert 412 not in internet.statuses


def test_it_reads_job_room_whole_when_it_ignores_the_filter_for_abroad(read_job_room, monkeypatch):
    usual = job_room.matches
    monkeypatch.setattr(job_room, "matches", lambda job, f: usual(job, without(f, "communalCodes")))

    source = read_job_room({("ZH", True): 5, ("BE", True): 4})
    assert (source["last_read"], source["open_ads"]) == ("complete", 9)


@pytest.fixture
def read_job_room(jobcache, internet, monkeypatch):
    def read(groups):
        example = job_room.Search()
        example.window = 6
        monkeypatch.setattr(job_room_adapter, "WINDOW", example.window)
        monkeypatch.setattr(job_room_adapter, "PAGE", 2)
        kinds = [kind for kind, size in groups.items() for _ in range(size)]
        jobs = [job_room.ad(n, f"Polisseur {n}", *kind) for n, kind in enumerate(kinds)]
        published(example, internet, jobcache, jobs)
        jobcache.read()
        return jobcache.source()

    return read


def test_it_keeps_no_contact_of_job_room_as_evidence(jobcache, internet, tmp_path):
    published(job_room.Search(), internet, jobcache)
    jobcache.read()

    files = [file for file in (tmp_path / "evidence").rglob("*") if file.is_file()]
    kept = b"".join(raw for file in files for raw in bundles.unpack(file.read_bytes()).values())
    assert b"Polisseur" in kept
    assert b"someone@" not in kept
    assert b"111 22 33" not in kept


@pytest.mark.parametrize(
    "url",
    [
        "https://alpina.jobs.personio.com/job/101",
        "https://alpina.teamtailor.com/jobs/501-koch",
        f"{refline.SITE}/0041/pub/de",
        f"{umantis.SITE}/Vacancies/71/Description/1/Default",
    ],
)
def test_it_imports_a_job_whose_board_has_no_list(jobcache, internet, url):
    internet.pages[url] = refline.ad_page("Koch", GERMAN)

    assert jobcache("import", url).code == 0
    assert jobcache.titles() == ["Koch"]


@pytest.mark.parametrize(
    ("query", "missing"),
    [("term=koch", jobs_ch.SEARCH), ("term=koch", jobs_ch.API), ("location=Bern", None)],
)
def test_it_searches_jobs_ch_by_the_route_that_can(jobcache, internet, query, missing):
    example = jobs_ch.Search()
    example.publish(internet, [example.numbered(number) for number in range(3)])
    internet.pages.pop(missing, None)

    jobcache.read(f"{jobs_ch.SEARCH}?{query}")
    assert len(jobcache.ads()) == 3
    asked = [url for url in internet.urls if url.startswith(jobs_ch.API)]
    assert all("query=koch" in url for url in asked)

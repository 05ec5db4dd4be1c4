"""The real SDK against loopback instances, through the whole pipeline."""

from datetime import timedelta
from itertools import pairwise

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from observations.models import Job, ObjectRef
from runs.controls import set_control
from runs.models import Lease, RateKey, ScrapeEvent
from runs.routing import credits_left
from scraping.contract.routing import METERED, Route
from scraping.models import ScrapeRoute
from sources.models import JobSource
from sources.services import reconfigure
from tests.support.careers import JOB_URLS, LISTING, SHELL, SITE, TITLES, WALL, ad, ads, listing
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply
from tests.support.pdfs import text_pdf
from tests.support.servers import free_port
from tests.support.services import CLOUD_KEY, HANG, firecrawl_error

JOB, COOK = JOB_URLS[0], TITLES["101"]
A_WEEK = timedelta(days=7, minutes=1)


@pytest.fixture(autouse=True)
def site(internet, cloud, local):
    """Its listing is behind a wall, which both instances get past. Its ads are open."""
    internet.pages |= ads() | {LISTING: WALL}
    cloud.pages |= ads() | {LISTING: listing()}
    local.pages |= cloud.pages


@pytest.fixture
def walled_ads(internet):
    internet.pages |= dict.fromkeys(JOB_URLS, WALL) | {LISTING: listing(3)}


def error(jobcache):
    return next(source["error"] for source in jobcache.sources() if source["url"] == LISTING)


@pytest.mark.parametrize(
    ("page", "named"),
    [(WALL, "FIRECRAWL_LOCAL_URL or FIRECRAWL_API_KEY"), (SHELL, "JOBCACHE_BROWSER")],
)
def test_it_names_the_setting_that_would_help(jobcache, internet, page, named):
    internet.pages[LISTING] = page
    assert jobcache.read(LISTING).code == 1
    assert named in error(jobcache)


@pytest.mark.parametrize(
    ("name", "calls"), [("cloud", (0, 1)), ("local", (1, 0)), ("hybrid", (1, 0))]
)
@pytest.mark.parametrize("page", [SHELL, Reply(WALL.body, 503)], ids=["shell", "wall"])
def test_it_uses_firecrawl_only_for_the_page_that_needs_it(
    jobcache, internet, mode, local, cloud, name, calls, page
):
    mode(name)
    internet.pages[LISTING] = page
    assert jobcache.read(LISTING).code == 0
    assert (jobcache.titles(), jobcache.source()["last_read"]) == ([COOK], "complete")
    assert (len(local.scraped), len(cloud.scraped)) == calls
    assert ObjectRef.objects.values_list("route", "credits").get() == ("http", 0)


@pytest.mark.parametrize(("name", "proxy"), [("cloud", "basic"), ("local", None)])
def test_it_asks_for_a_fresh_page_and_leaves_no_copy(jobcache, mode, local, cloud, name, proxy):
    mode(name)
    jobcache.read(LISTING)
    [call] = local.calls() + cloud.calls()
    assert (call["maxAge"], call["storeInCache"], call["parsers"]) == (0, False, [])
    assert call.get("proxy") == proxy


@pytest.mark.parametrize("name", ["local", "hybrid"])
def test_it_never_shows_the_cloud_key_to_the_local_instance(jobcache, mode, local, name):
    mode(name, FIRECRAWL_LOCAL_SEARCH=True)
    jobcache.read(LISTING, "search:koch")
    assert local.scraped
    for request in local.requests:
        assert "Authorization" not in request.headers
        assert CLOUD_KEY not in f"{request.url} {request.headers.raw} {request.content}"


def test_it_records_each_ads_route_and_cost(jobcache, mode, cloud, walled_ads):
    mode("cloud", FIRECRAWL_CLOUD_PROXY="auto")
    cloud.needs_enhanced_proxy = True
    jobcache.read(LISTING)
    assert jobcache.titles() == sorted(TITLES.values())
    assert set(ObjectRef.objects.values_list("route", "credits")) == {("firecrawl-cloud", 5)}
    assert credits_left() == 100 - 15


def test_it_pays_only_for_the_fetch_of_an_unchanged_page(jobcache, internet, mode, cloud, model):
    mode("cloud", **model.variables)
    internet.pages[JOB] = WALL
    jobcache.read(LISTING)
    before = cloud.credits
    assert "1 unchanged" in jobcache.read().out
    assert (before - cloud.credits, model.requests) == (1, [])


def test_it_reads_a_pdf_that_comes_as_base64(jobcache, internet, mode, cloud):
    mode("cloud")
    internet.pages[JOB] = WALL
    parts = "Ihre Aufgaben", "Ihr Profil", "Wir bieten"
    text = "".join(f"\n\n{part}\nEin kleines Team, das jeden Tag frisch kocht." for part in parts)
    cloud.pages[JOB] = text_pdf(COOK + text)
    assert jobcache("import", JOB).code == 0
    assert jobcache.titles() == [COOK]


@pytest.mark.parametrize(
    "page",
    [
        WALL,
        Reply(WALL.body, 200),
        Reply(ad(), 404),
        Reply(ad(), 500),
        "<title>Anmelden</title><h1>Anmelden</h1><form><input type=password></form>",
        "<title>Seite nicht gefunden</title><h1>Seite nicht gefunden</h1>",
    ],
)
@pytest.mark.parametrize("name", ["cloud", "local"])
def test_it_judges_a_page_alike_whoever_fetched_it(
    jobcache, internet, mode, cloud, local, name, page
):
    mode(name)
    internet.pages[JOB], cloud.pages[JOB], local.pages[JOB] = WALL, page, page
    assert jobcache("import", JOB).code == 1
    assert jobcache.ads("all") == []
    assert len(cloud.scraped) == (name == "cloud")


def test_it_pays_nothing_for_a_short_ad_with_a_captcha_on_its_form(jobcache, internet, mode, cloud):
    mode("cloud")
    form = '<form><div class="g-recaptcha"></div></form><script src="/recaptcha/api.js"></script>'
    internet.pages[JOB] = ad() + form
    assert jobcache("import", JOB).code == 0
    assert cloud.requests == []


class TestHybrid:
    @pytest.fixture(autouse=True)
    def hybrid(self, mode):
        mode("hybrid")

    def test_it_goes_to_the_cloud_after_a_block(self, jobcache, local, cloud):
        local.pages[LISTING] = WALL
        assert jobcache.read(LISTING).code == 0
        assert [call["proxy"] for call in cloud.calls()] == ["auto"]
        assert ScrapeRoute.objects.values_list().get() == ("alpenhof.ch", 1, None)

    def test_it_prefers_the_cloud_for_a_week_after_two_blocks(self, jobcache, local, cloud, clock):
        local.pages[LISTING] = WALL
        for _ in range(3):
            jobcache.read(LISTING)
        assert (len(local.scraped), len(cloud.scraped)) == (2, 3)
        clock.shift(A_WEEK)
        jobcache.read()
        jobcache.read()
        assert (len(local.scraped), len(cloud.scraped)) == (3, 5)  # one more block was enough

    def test_it_counts_blocks_within_one_task(self, jobcache, local, cloud, walled_ads):
        local.pages |= dict.fromkeys(JOB_URLS, WALL)
        jobcache.read(LISTING)
        assert (len(local.scraped), len(cloud.scraped), len(jobcache.ads())) == (2, 3, 3)

    def test_it_forgets_the_blocks_after_a_local_success(self, jobcache, cloud):
        ScrapeRoute.objects.create(
            domain="alpenhof.ch", local_blocks=2, prefer_cloud_until=timezone.now()
        )
        jobcache.read(LISTING)
        assert ScrapeRoute.objects.values_list().get() == ("alpenhof.ch", 0, None)
        assert cloud.requests == []

    def test_it_writes_nothing_for_a_site_that_never_blocked(self, jobcache):
        assert jobcache.read(LISTING).code == 0
        assert not ScrapeRoute.objects.exists()

    @pytest.mark.parametrize("status", [404, 410, 400, 401, 451])
    def test_it_does_not_pay_to_hear_the_same(self, jobcache, local, cloud, status):
        local.pages[LISTING] = Reply("No", status)
        assert jobcache.read(LISTING).code == 1
        assert f"HTTP {status}" in error(jobcache)
        assert cloud.requests == []

    def test_it_does_not_pay_for_a_request_that_firecrawl_rejects(self, jobcache, local, cloud):
        local.failure = firecrawl_error(400, "Invalid URL")
        assert jobcache.read(LISTING).code == 1
        assert cloud.requests == []

    @pytest.mark.parametrize("failure", [*map(firecrawl_error, (401, 408, 429, 500, 503)), HANG])
    def test_it_does_not_blame_the_site_for_a_failing_instance(
        self, jobcache, local, cloud, impatient, failure
    ):
        local.failure = failure
        assert jobcache.read(LISTING).code == 0
        assert cloud.scraped == [LISTING]
        assert not ScrapeRoute.objects.exists()

    def test_it_tries_the_cloud_once_and_says_who_was_blocked(self, jobcache, local, cloud):
        local.pages[LISTING] = cloud.pages[LISTING] = WALL
        assert jobcache.read(LISTING).code == 1
        assert "The Firecrawl cloud was blocked" in error(jobcache)
        assert cloud.scraped == [LISTING]

    @pytest.mark.parametrize(
        "lack", ["FIRECRAWL_DAILY_CREDITS", "FIRECRAWL_CREDIT_RESERVE", "credit"]
    )
    def test_it_fails_only_the_pages_that_need_credits(
        self, jobcache, mode, local, cloud, walled_ads, lack
    ):
        mode("hybrid", FIRECRAWL_DAILY_CREDITS=0 if "DAILY" in lack else 100)
        cloud.credits = 50 if "RESERVE" in lack else 500
        cloud.failure = firecrawl_error(402) if lack == "credit" else None
        local.pages[JOB] = WALL
        jobcache.read(LISTING)
        assert len(jobcache.ads()) == 2
        assert lack in error(jobcache)


class TestCloudTrouble:
    @pytest.fixture(autouse=True)
    def beside_a_board(self, jobcache, internet, mode):
        mode("cloud")
        internet.boards[BOARD] = jobs(2)
        jobcache("add", BOARD, LISTING)

    @pytest.mark.parametrize(("status", "named"), [(401, "FIRECRAWL_API_KEY"), (402, "no credit")])
    def test_it_pauses_the_cloud_and_not_the_free_reads(
        self, jobcache, internet, cloud, clock, status, named
    ):
        cloud.failure = firecrawl_error(status)
        jobcache.read()
        internet.boards[BOARD] += jobs(1)
        jobcache.read()
        assert named in error(jobcache)
        assert (len(jobcache.ads()), len(cloud.scraped)) == (3, 1)
        cloud.failure = None
        clock.shift(timedelta(minutes=61))
        assert jobcache.read().code == 0

    def test_it_ends_the_pause_when_the_key_is_corrected(self, jobcache, mode):
        mode("cloud", FIRECRAWL_API_KEY="fc-mistyped")
        assert jobcache.read().code == 1
        mode("cloud")
        assert jobcache.read().code == 0

    @pytest.mark.parametrize(
        ("failure", "seconds"),
        [
            (firecrawl_error(429, **{"Retry-After": "300"}), 301),
            (firecrawl_error(429, "Rate limit exceeded, please retry after 120s, resets at"), 121),
            (firecrawl_error(429), 61),
        ],
    )
    def test_it_waits_as_long_as_a_429_asks(self, jobcache, cloud, clock, failure, seconds):
        cloud.failure = failure
        assert "asked for a rest" in jobcache.read().err
        assert len(jobcache.ads()) == 2
        cloud.failure = None
        clock.shift(timedelta(seconds=seconds - 15))
        jobcache("run")
        assert len(cloud.scraped) == 1
        clock.shift(timedelta(seconds=15))
        jobcache("run")
        assert COOK in jobcache.titles()

    @pytest.mark.parametrize(
        "failure", [*map(firecrawl_error, (403, 404, 408, 500, 502, 503)), Reply("<p>"), HANG]
    )
    def test_it_fails_one_page_once_and_closes_nothing(
        self, jobcache, internet, cloud, impatient, failure
    ):
        internet.pages[JOB] = WALL
        jobcache.read()
        cloud.failure, cloud.requests = failure, []
        Job.objects.filter(url=JOB).update(check_at=timezone.now())
        assert jobcache.read().code == 1
        assert "The Firecrawl cloud" in error(jobcache)
        assert sorted(cloud.scraped) == [LISTING, JOB]
        assert len(jobcache.ads()) == 3


@pytest.mark.parametrize("failure", [*map(firecrawl_error, (401, 402, 429, 500, 502)), HANG])
def test_it_names_a_failing_local_instance(jobcache, mode, local, cloud, impatient, failure):
    mode("local")
    local.failure = failure
    assert jobcache.read(LISTING).code == 1
    assert "Local Firecrawl" in error(jobcache)
    assert cloud.requests == []


@pytest.mark.parametrize("is_listening", [True, False])
def test_it_notices_a_dead_local_instance_once(
    jobcache, internet, mode, local, walled_ads, is_listening
):
    mode(
        "local",
        **{} if is_listening else {"FIRECRAWL_LOCAL_URL": f"http://127.0.0.1:{free_port()}"},
    )
    local.is_ready, internet.boards[BOARD] = False, jobs(2)
    jobcache.read(LISTING, BOARD)
    assert "Local Firecrawl is down" in error(jobcache)
    assert (len(jobcache.ads()), len(local.requests)) == (2, is_listening)


@pytest.mark.parametrize(("budget", "balance"), [(2, 500), (100, 52)])
def test_it_never_spends_past_the_budget_or_the_reserve(
    jobcache, mode, cloud, walled_ads, clock, budget, balance
):
    mode("cloud", FIRECRAWL_DAILY_CREDITS=budget, FIRECRAWL_CLOUD_PROXY="auto")
    cloud.credits, cloud.needs_enhanced_proxy = balance, True
    jobcache.read(LISTING)
    assert (len(jobcache.ads()), cloud.credits) == (2, balance - 2)
    cloud.credits = 500
    clock.shift(timedelta(hours=25))
    jobcache("run")
    assert len(jobcache.ads()) == 3


def test_it_spaces_cloud_calls_across_sites_and_leases(
    jobcache, internet, mode, cloud, settings, monkeypatch
):
    mode("cloud")
    settings.HOST_SPACING = 0.01
    monkeypatch.setitem(METERED, Route.CLOUD, 0.4)
    sites = [f"https://www.hof{number}.ch/jobs" for number in range(3)]
    internet.pages |= dict.fromkeys(sites, WALL)
    jobcache.read(*sites)
    leases = Lease.objects.filter(
        id__in=ScrapeEvent.objects.filter(credits=1).values("lease_id")
    ).order_by("granted_at")
    gaps = [(b.granted_at - a.ended_at).total_seconds() for a, b in pairwise(leases)]
    assert len(gaps) == 2
    assert min(gaps) >= 0.4


class TestManners:
    @pytest.fixture(autouse=True)
    def hybrid(self, mode):
        mode("hybrid")

    @pytest.mark.parametrize(
        "page", [Reply(status=429), Reply(WALL.body, 503, {"Retry-After": "60"}), Reply(status=401)]
    )
    def test_it_takes_no_for_an_answer(self, jobcache, internet, local, cloud, page):
        internet.pages[LISTING] = page
        assert jobcache.read(LISTING).code == 1
        assert local.requests + cloud.requests == []

    def test_it_hands_over_no_disallowed_page(self, jobcache, internet, local, cloud):
        internet.pages[f"{SITE}/robots.txt"] = "User-agent: *\nDisallow: /jobs"
        jobcache("add", LISTING)
        reconfigure(JobSource.objects.get(), by="test", needs_rendering=True)
        jobcache.read()
        assert "robots.txt" in error(jobcache)
        assert local.requests + cloud.requests == []

    @pytest.mark.parametrize(
        ("target", "named"),
        [(f"{SITE}/intern", "robots.txt"), ("http://127.0.0.1/jobs", "private")],
    )
    def test_it_drops_a_page_from_where_it_may_not_read(
        self, jobcache, internet, local, target, named
    ):
        internet.pages[f"{SITE}/robots.txt"] = "User-agent: *\nDisallow: /intern"
        local.redirects[LISTING], local.pages[target] = target, listing()
        jobcache.read(LISTING)
        assert named in error(jobcache)
        assert jobcache.ads() == []

    def test_it_does_not_route_around_a_429_that_the_local_instance_met(
        self, jobcache, local, cloud
    ):
        local.pages[LISTING] = Reply(status=429)
        assert jobcache.read(LISTING).code == 1
        assert cloud.requests == []

    @pytest.mark.parametrize("command", [("add", LISTING), ("import", JOB)])
    def test_it_rests_the_site_and_not_the_cloud_after_the_sites_429(
        self, jobcache, mode, cloud, walled_ads, settings, monkeypatch, command
    ):
        mode("cloud")
        settings.HOST_SPACING = 0.01
        monkeypatch.setattr("scraping.fetch.web.COOL_DOWN_SPACINGS", 10_000)
        monkeypatch.setitem(METERED, Route.CLOUD, 0)
        cloud.pages |= dict.fromkeys(JOB_URLS, Reply(status=429))
        jobcache(*command)
        jobcache("run")
        assert len(cloud.scraped) == 1
        resting = RateKey.objects.filter(cooling_until__gt=timezone.now())
        assert not resting.get().key.startswith("service:")

    def test_it_drops_a_waiting_page_whose_host_was_stopped(self, jobcache, mode, cloud, clock):
        mode("cloud")
        cloud.failure = firecrawl_error(429)
        jobcache.read(LISTING)
        set_control("host", SITE, stopped=True, by="test")
        clock.shift(timedelta(minutes=2))
        assert "or is stopped" in jobcache("run").err
        assert len(cloud.scraped) == 1

    def test_it_hands_over_no_private_address(self, jobcache, internet, local, cloud):
        url = "http://127.0.0.1/jobs"
        internet.pages[url] = WALL
        assert "private" in jobcache.read(url).err
        assert local.requests + cloud.requests == []


def test_it_renders_a_source_that_is_set_to_need_it(jobcache, internet, mode, local):
    mode("local")
    internet.pages[LISTING], local.pages[LISTING] = listing(1), listing(3)
    jobcache("add", LISTING)
    reconfigure(JobSource.objects.get(), by="test", needs_rendering=True)
    jobcache.read()
    assert len(jobcache.ads()) == 3


@pytest.mark.parametrize(
    ("name", "is_ready", "calls"),
    [("cloud", True, (0, 1)), ("hybrid", True, (1, 0)), ("hybrid", False, (0, 1))],
)
def test_it_adds_the_maps_jobs_to_the_pages_once_a_day(
    jobcache, internet, mode, local, cloud, name, is_ready, calls
):
    mode(name)
    internet.pages[LISTING], local.is_ready = listing(1), is_ready
    local.links = cloud.links = [JOB_URLS[1], f"{SITE}/kontakt", "https://other.ch/jobs/7"]
    jobcache("add", LISTING)
    reconfigure(JobSource.objects.get(), by="test", config={"use_map": True})
    jobcache.read()
    jobcache.read()
    assert jobcache.titles() == sorted([COOK, TITLES["102"]])
    assert jobcache.source()["last_read"] == "partial"
    assert (len(local.calls("/map")), len(cloud.calls("/map"))) == calls


def test_it_reads_a_board_without_a_look_at_the_executors(jobcache, internet, mode, settings):
    internet.boards[BOARD] = jobs(2)
    jobcache.read(BOARD)
    mode("hybrid")
    with CaptureQueriesContext(connection) as queries:
        assert jobcache.read().code == 0
    assert not [q for q in queries if "executorpause" in q["sql"] or "SUM(" in q["sql"]]

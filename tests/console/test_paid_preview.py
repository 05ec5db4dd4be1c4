import pytest
from playwright.sync_api import expect

from runs.models import ScrapeEvent
from runs.previews import ask_for_preview, find_preview
from sources.services import board_of
from tests.support.factories import BOARD, jobs
from tests.support.services import CLOUD_KEY, FirecrawlServer, configure, firecrawl_error

SEARCH = "search:koch bern"


@pytest.fixture
def cloud(settings, internet):
    [job] = internet.boards[BOARD] = jobs(1)
    with FirecrawlServer(CLOUD_KEY).running() as server:
        configure(settings, FIRECRAWL_API_KEY=CLOUD_KEY, FIRECRAWL_API_URL=server.url)
        server.hits = [f"{BOARD}/jobs/{job.id}"]
        yield server


def paid_preview(jobcache, pasted=SEARCH):
    key = ask_for_preview(board_of(pasted), is_paid=True)
    jobcache("run")
    return find_preview(key).input


def test_it_names_the_price_and_pays_only_when_asked(tab, cloud, jobcache, settings):
    settings.CREDIT_PRICE = 0.01
    tab.open("/sources/")
    tab.get_by_label("Board, careers page or search").fill("koch bern")
    tab.keyboard.press("Enter")
    tab.get_by_text("Waiting for its turn").wait_for()
    jobcache("run")
    expect(tab.get_by_text("costs 2 credits (USD 0.020)")).to_be_visible()
    assert cloud.requests == []
    tab.get_by_role("button", name="Preview for 2 credits").press("Enter")
    tab.get_by_text("Waiting for its turn").wait_for()
    jobcache("run")
    expect(tab.get_by_role("heading", name="1 job")).to_be_visible()
    jobcache.read(SEARCH)
    assert (len(cloud.calls()), len(jobcache.titles())) == (1, 1)
    assert sum(ScrapeEvent.objects.values_list("credits", flat=True)) == 2


def test_it_keeps_to_the_budget(cloud, jobcache, settings):
    settings.DAILY_CREDITS = 1
    assert "FIRECRAWL_DAILY_CREDITS" in paid_preview(jobcache)["found"]["problem"]["message"]
    assert cloud.calls() == []


def test_it_tells_when_the_cloud_asks_for_a_rest(cloud, jobcache):
    cloud.failure = firecrawl_error(429)
    assert paid_preview(jobcache)["found"]["problem"]["category"] == "rate_limited"


def test_it_pays_for_nothing_but_a_search(cloud, jobcache):
    assert "is_paid" not in paid_preview(jobcache, "https://acme.example/jobs")

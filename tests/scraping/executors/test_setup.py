import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured

from config.environment import read_environment
from runs.cloud_turns import cloud_turn
from runs.providers import open_providers
from scraping.contract.errors import ScrapeError
from scraping.contract.routing import Route
from scraping.fetch.guard import Guard
from scraping.fetch.providers import Providers
from scraping.fetch.render_text import render_text
from tests.support.careers import WALL

KEY, LOCAL = {"FIRECRAWL_API_KEY": "fc-1"}, {"FIRECRAWL_LOCAL_URL": "http://127.0.0.1:3002/"}
CV = "https://www.example.ch/cv"


@pytest.fixture
def read(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def with_variables(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return read_environment()

    return with_variables


@pytest.mark.parametrize(
    ("variables", "routes"),
    [
        ({"FIRECRAWL_MODE": "", "FIRECRAWL_API_KEY": " "}, []),
        (KEY, [Route.CLOUD]),
        (LOCAL, [Route.LOCAL]),
        (KEY | LOCAL, [Route.CLOUD]),
        (KEY | LOCAL | {"FIRECRAWL_MODE": "local"}, [Route.LOCAL]),
        (KEY | LOCAL | {"FIRECRAWL_MODE": "hybrid"}, [Route.LOCAL, Route.CLOUD]),
    ],
)
def test_it_sets_up_what_the_variables_allow(read, variables, routes):
    assert list(read(variables).executors) == routes


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"FIRECRAWL_MODE": "cloud"}, "FIRECRAWL_API_KEY"),
        (KEY | {"FIRECRAWL_MODE": "hybrid"}, "FIRECRAWL_LOCAL_URL"),
        (LOCAL | {"FIRECRAWL_MODE": "hybrid"}, "FIRECRAWL_API_KEY"),
        ({"FIRECRAWL_MODE": "both"}, "FIRECRAWL_MODE"),
        ({"FIRECRAWL_LOCAL_URL": "localhost:3002"}, "FIRECRAWL_LOCAL_URL"),
        ({"FIRECRAWL_CLOUD_PROXY": "stealth"}, "FIRECRAWL_CLOUD_PROXY"),
        ({"FIRECRAWL_CREDIT_RESERVE": "-1"}, "FIRECRAWL_CREDIT_RESERVE"),
        ({"OPENAI_API_KEY": "“sk-1”"}, "OPENAI_API_KEY"),
        ({"JOBCACHE_BROWSER": "no-such-browser"}, "JOBCACHE_BROWSER"),
    ],
)
def test_it_stops_at_a_wrong_setting(read, variables, named):
    with pytest.raises(ImproperlyConfigured, match=named):
        read(variables)


def test_it_shows_an_outside_service_no_private_host_even_if_allowed():
    guard = Guard(["intranet.example.ch"], resolver=lambda host: ["127.0.0.1"])
    providers = Providers(httpx.BaseTransport(), guard=guard)
    providers.check_address("https://intranet.example.ch/jobs", Route.LOCAL)
    for url, route in [
        ("https://intranet.example.ch/jobs", Route.CLOUD),
        ("https://INTRANET.example.ch./jobs", Route.JINA),
        ("https://public-name.example.ch/jobs", Route.LOCAL),
    ]:
        with pytest.raises(ScrapeError, match="JOBCACHE_ALLOW_HOSTS"):
            providers.check_address(url, route)


def test_it_renders_a_private_page_in_the_cloud_only_when_asked(db, internet, mode, local, cloud):
    mode("hybrid")
    local.pages[CV], cloud.pages[CV] = WALL, "<h1>Lebenslauf</h1><p>Köchin seit 2015</p>"
    with pytest.raises(ScrapeError, match="403"):
        render_text(open_providers(), CV)
    assert cloud.requests == []
    assert render_text(open_providers(), CV, cloud=cloud_turn) == "Lebenslauf\nKöchin seit 2015"
    assert [call["storeInCache"] for call in local.calls() + cloud.calls()] == [False] * 3
    cloud.credits = 50
    with pytest.raises(ScrapeError, match="FIRECRAWL_CREDIT_RESERVE"):
        render_text(open_providers(), CV, cloud=cloud_turn)

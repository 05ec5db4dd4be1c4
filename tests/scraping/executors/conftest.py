import pytest

from tests.support.services import CLOUD_KEY, FirecrawlServer, ModelServer, configure


@pytest.fixture
def cloud():
    with FirecrawlServer(CLOUD_KEY).running() as server:
        yield server


@pytest.fixture
def local():
    with FirecrawlServer().running() as server:
        yield server


@pytest.fixture
def model():
    with ModelServer().running() as server:
        yield server


@pytest.fixture
def mode(settings, cloud, local, monkeypatch):
    """Set Firecrawl up. The key is in the environment too, where the SDK looks for it."""
    monkeypatch.setenv("FIRECRAWL_API_KEY", CLOUD_KEY)

    def choose(name, **more):
        variables = {
            "FIRECRAWL_MODE": name,
            "FIRECRAWL_API_KEY": CLOUD_KEY,
            "FIRECRAWL_API_URL": cloud.url,
            "FIRECRAWL_LOCAL_URL": local.url,
        }
        configure(settings, **variables | more)

    return choose


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("scraping.fetch.services.firecrawl.ANSWER_SECONDS", 0.5)
    monkeypatch.setattr("scraping.fetch.services.model.ANSWER_SECONDS", 0.5)

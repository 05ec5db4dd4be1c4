"""A turn at the self-hosted Firecrawl."""

from collections.abc import Iterator
from contextlib import contextmanager

from scraping.contract.errors import Category
from scraping.contract.routing import Route
from scraping.fetch.services.errors import ServiceError
from scraping.fetch.services.firecrawl import Firecrawl
from scraping.fetch.services.turns import ExecutorFailed, check_open, pause, turn
from scraping.fetch.web import Web

SPACING = 2.0  # for each site
DOWN_PAUSE = 60


@contextmanager
def local_turn(web: Web) -> Iterator[Firecrawl]:
    """A stopped instance is noticed in seconds, and once, not by a minute's wait for each page."""
    check_open(web, Route.LOCAL)
    local: Firecrawl = web.providers.executors[Route.LOCAL]
    try:
        local.check_health()
    except ServiceError as error:
        why = f"Local Firecrawl is down: {error}. Start it, or check FIRECRAWL_LOCAL_URL."
        down = ExecutorFailed(Category.SERVER_ERROR, why)
        raise pause(web, Route.LOCAL, DOWN_PAUSE, down) from None
    if web.message.spacing:
        web.result.crawl_delay = max(web.result.crawl_delay, SPACING)
    with turn(web, Route.LOCAL):
        yield local

"""Search the web through Firecrawl."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.routing import Route
from scraping.fetch.services.credits import spending
from scraping.fetch.services.firecrawl import SEARCH_PRICE
from scraping.fetch.services.local import local_turn
from scraping.fetch.services.turns import is_set_up
from scraping.fetch.web import Web


def search_web(web: Web, query: str, domains: list[str]) -> tuple[list[str], Route]:
    if is_set_up(web, Route.CLOUD):
        cloud = web.providers.executors[Route.CLOUD]
        with spending(web, cloud, SEARCH_PRICE):
            hits = cloud.search(query, domains)
        web.result.cost.credits += SEARCH_PRICE
        return hits, Route.CLOUD
    if not is_set_up(web, Route.LOCAL):
        raise ScrapeError(Category.NEEDS_SETUP, "A search needs Firecrawl: set FIRECRAWL_API_KEY.")
    if not web.providers.executors[Route.LOCAL].can_search:
        why = "A search on local Firecrawl needs SearXNG there, and FIRECRAWL_LOCAL_SEARCH=true."
        raise ScrapeError(Category.NEEDS_SETUP, why)
    with local_turn(web) as local:
        return local.search(query, domains), Route.LOCAL

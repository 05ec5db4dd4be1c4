"""The URLs that Firecrawl knows of a site. They are candidates, and no more."""

from contextlib import suppress

from scraping.contract.routing import Route
from scraping.fetch.renderers import check_target
from scraping.fetch.services.credits import spending
from scraping.fetch.services.firecrawl import MAP_PRICE
from scraping.fetch.services.local import local_turn
from scraping.fetch.services.turns import ExecutorFailed, is_set_up
from scraping.fetch.web import Web
from scraping.urls import host_of


def can_map(web: Web) -> bool:
    return is_set_up(web, Route.LOCAL) or is_set_up(web, Route.CLOUD)


def map_site(web: Web, url: str) -> tuple[list[str], Route]:
    """A map has no page to judge, so only a failure of the local instance leads to the cloud."""
    routing = web.message.routing
    if not is_set_up(web, Route.CLOUD):
        return _local_map(web, url)
    skips_local = routing.held == Route.CLOUD or host_of(url) in routing.prefer_cloud
    if is_set_up(web, Route.LOCAL) and not skips_local:
        with suppress(ExecutorFailed):
            return _local_map(web, url)
    check_target(web, url, Route.CLOUD)
    cloud = web.providers.executors[Route.CLOUD]
    with spending(web, cloud, MAP_PRICE):
        links = cloud.map(url)
    web.result.cost.credits += MAP_PRICE
    return links, Route.CLOUD


def _local_map(web: Web, url: str) -> tuple[list[str], Route]:
    check_target(web, url, Route.LOCAL)
    with local_turn(web) as local:
        return local.map(url), Route.LOCAL

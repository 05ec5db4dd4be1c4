"""Requests that a read can do without."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web

# The site does not offer this to us. A passing failure is raised, so that nothing flickers.
NOT_OFFERED = frozenset({Category.GONE, Category.ROBOTS, Category.BLOCKED, Category.TOO_LARGE})
HOST_TROUBLE = frozenset(
    {Category.CONNECTION, Category.TIMEOUT, Category.RATE_LIMITED, Category.LEASE_EXPIRED}
)


def is_host_trouble(error: ScrapeError, web: Web) -> bool:
    """The next request would meet the same."""
    return error.category in HOST_TROUBLE or bool(web.result.cool_down)


def if_offered(web: Web, request: Request) -> Response | None:
    try:
        return web.send(request)
    except ScrapeError as error:
        if error.category not in NOT_OFFERED:
            raise
        return None

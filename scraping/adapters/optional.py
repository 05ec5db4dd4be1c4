"""Requests that a read can do without."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web

# The site does not offer this to us. A passing failure is raised, so that nothing flickers.
NOT_OFFERED = frozenset({Category.GONE, Category.ROBOTS, Category.BLOCKED, Category.TOO_LARGE})


def if_offered(web: Web, request: Request) -> Response | None:
    try:
        return web.send(request)
    except ScrapeError as error:
        if error.category not in NOT_OFFERED:
            raise
        return None

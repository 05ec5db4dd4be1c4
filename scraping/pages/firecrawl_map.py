"""Firecrawl's map of a site, read like a site map that is a plain list."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import CacheEntry, Request
from scraping.fetch.response import Response
from scraping.fetch.site_map import can_map, map_site
from scraping.fetch.web import Web
from scraping.urls import origin, web_link

ANSWER = "map"
ANSWER_SECONDS = 24 * 3600


def firecrawl_map_request(page_url: str) -> Request:
    """Its body only tells it from a request for the front page."""
    return Request(url=f"{origin(page_url)}/", body=ANSWER, chain=ANSWER, state={"map": True})


def is_firecrawl_map(request: Request) -> bool:
    return bool(request.body == ANSWER)


def load_firecrawl_map(request: Request, web: Web) -> Response:
    if not can_map(web):
        why = "`use_map` needs Firecrawl: set FIRECRAWL_API_KEY or FIRECRAWL_LOCAL_URL."
        raise ScrapeError(Category.NEEDS_SETUP, why)
    known, route = web.message.answers.get(ANSWER), "cache"
    if known is None:
        links, route = map_site(web, request.url)
        urls = sorted(set(map(web_link, links)) - {""})
        known = web.result.answers[ANSWER] = CacheEntry(data=urls, seconds=ANSWER_SECONDS)
    body = "\n".join(known.data) or "<urlset/>"
    return Response(request, request.url, 200, body.encode(), route=route)

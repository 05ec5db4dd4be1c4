"""Get a page by the cheapest route that can read it."""

from typing import Literal

from scraping.contract.messages import Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web

Purpose = Literal["listing", "job"]


def fetch_page(web: Web, request: Request, purpose: Purpose) -> Response:
    """`Response.route` names the route that was taken."""
    return web.send(request)

"""Requests that a read can do without."""

import re
from collections.abc import Callable
from typing import Any

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web

LANGUAGE = re.compile(r"[a-z]{2}(-[A-Z]{2})?")
# The site does not offer this to us. A passing failure is raised, so that nothing flickers.
NOT_OFFERED = frozenset({Category.GONE, Category.ROBOTS, Category.BLOCKED, Category.TOO_LARGE})


def if_offered(web: Web, request: Request) -> Response | None:
    try:
        return web.send(request)
    except ScrapeError as error:
        if error.category not in NOT_OFFERED:
            raise
        return None


def with_translations(board: Board, fetch: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
    """A job as `fetch("")` gives it, and in the binding's `languages`, at a request each."""
    original = fetch("")
    found: list[dict[str, Any]] = []
    wanted = board.config.get("languages")
    for language in wanted if isinstance(wanted, list) else [wanted]:
        if not LANGUAGE.fullmatch(str(language)):
            continue
        try:
            version = fetch(str(language))
        except ScrapeError as error:
            if error.category not in NOT_OFFERED:
                raise
        else:
            found += [] if version in (original, *found) else [version]
    return original | {"translations": found} if found else original

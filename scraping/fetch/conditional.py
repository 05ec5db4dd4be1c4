"""Conditional GETs."""

from typing import Any

from scraping.contract.messages import CacheEntry, Request
from scraping.fetch.response import Response


def conditional(request: Request, cached: CacheEntry | None) -> Request:
    if cached is None or request.body is not None:
        return request
    headers = {"If-None-Match": cached.etag, "If-Modified-Since": cached.last_modified}
    update: dict[str, Any] = {
        "headers": request.headers | {name: value for name, value in headers.items() if value},
        "allow": (*request.allow, 304),
    }
    return request.model_copy(update=update)


def validators(response: Response, body_hash: str, data: Any = None) -> CacheEntry:
    return CacheEntry(
        etag=_header(response, "ETag"),
        last_modified=_header(response, "Last-Modified"),
        body_hash=body_hash,
        data=data,
    )


def _header(response: Response, name: str) -> str:
    value: str = response.headers.get(name, "")
    return value if value.isascii() and len(value) <= 200 else ""

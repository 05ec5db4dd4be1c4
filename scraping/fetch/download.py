"""One HTTP exchange, within limits on time and decoded size."""

import time
import zlib
from importlib.metadata import version
from typing import Any

import httpx

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.fetch.response import Response

AGENT = "JobCache"
HEADERS = {
    "User-Agent": f"{AGENT}/{version('jobcache')} (job ad index; obeys robots.txt)",
    "Accept": "*/*",
    "Accept-Encoding": "gzip",
}
TIMEOUT = httpx.Timeout(30, connect=10)
MAX_SECONDS = 60
MAX_BYTES = 64 * 2**20


def new_client(transport: httpx.BaseTransport) -> httpx.Client:
    """Each task has its own cookies, and shares the transport's connections."""
    return httpx.Client(transport=transport, headers=HEADERS, timeout=TIMEOUT, trust_env=False)


def download(client: httpx.Client, request: Request, max_bytes: int = MAX_BYTES) -> Response:
    deadline = time.monotonic() + MAX_SECONDS
    method = "GET" if request.body is None else "POST"
    sent: dict[str, Any] = {"content" if isinstance(request.body, bytes) else "json": request.body}
    host = "The site"
    try:
        host = httpx.URL(request.url).host
        with client.stream(method, request.url, headers=request.headers, **sent) as got:
            body = _read_body(got, max_bytes, deadline)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise ScrapeError(Category.CONNECTION, f"Could not connect to {host}: {error}.") from error
    except httpx.TimeoutException as error:
        raise ScrapeError(Category.TIMEOUT, f"{host} took too long to answer.") from error
    except (httpx.InvalidURL, UnicodeError) as error:
        raise ScrapeError(Category.NOT_PERMITTED, f"Not a valid URL: {error}.") from error
    except (httpx.HTTPError, zlib.error) as error:
        raise ScrapeError(
            Category.BAD_RESPONSE, f"{host} sent a broken answer: {error}."
        ) from error
    return Response(request, request.url, got.status_code, body, got.headers)


def _read_body(response: httpx.Response, max_bytes: int, deadline: float) -> bytes:
    too_large = ScrapeError(
        Category.TOO_LARGE, f"{response.url.host} sent more than {max_bytes / 2**20:g} MB."
    )
    stated = response.headers.get("Content-Length", "")
    if stated.isdecimal() and int(stated) > max_bytes:
        raise too_large
    # httpx would inflate a whole chunk before anyone could count its bytes.
    is_packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    chunks, size = [], 0
    for raw in response.iter_raw():
        chunk = inflater.decompress(raw, max_bytes - size + 1) if is_packed else raw
        size += len(chunk)
        if max(size, response.num_bytes_downloaded) > max_bytes:
            raise too_large
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("too slow")
        chunks.append(chunk)
    if is_packed and size and not inflater.eof:
        raise zlib.error("the compressed body is cut")
    return b"".join(chunks)

"""Site maps, as sitemaps.org defines them: XML or a plain list, packed or not."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from lxml import etree

from scraping import adapters
from scraping.adapters.base import Page
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.messages import JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.pages.paths import FOLDERS, Hint, hint, is_home, slug
from scraping.pages.sites import Employer
from scraping.pages.words import title_strength, url_words
from scraping.urls import origin, web_link

MAX_BYTES = 50 * 2**20  # the protocol's own limit, unpacked


@dataclass
class Location:
    url: str
    changed: str = ""
    translations: list[str] = field(default_factory=list)
    is_map: bool = False


def map_request(url: str) -> Request:
    return Request(url=url, chain=url, state={"map": True})


def first_map_request(page_url: str) -> Request:
    return map_request(f"{origin(page_url)}/robots.txt")


def is_map(request: Request) -> bool:
    return "map" in request.state


def load_map(request: Request, web: Web) -> Response:
    """robots.txt is read as an index of the maps that it names, or else of the usual one."""
    if urlsplit(request.url).path != "/robots.txt":
        return web.send(request, max_bytes=MAX_BYTES)
    named = list(web.robots_rules(request.url).sitemaps) or [f"{origin(request.url)}/sitemap.xml"]
    index = "".join(f"<sitemap><loc>{escape(url)}</loc></sitemap>" for url in named)
    return Response(request, request.url, 200, f"<sitemapindex>{index}</sitemapindex>".encode())


def read_map(response: Response, employer: Employer, near: str) -> Page:
    """The jobs that a site map may hold, or the maps that it names. `near` picks the language."""
    page = Page([], is_partial=True)
    holds_only_jobs, maps = _is_about_jobs(response.url), []
    for found in locations(response):
        url = _nearest(found, near)
        if found.is_map:
            maps.append(url)
        elif isinstance(adapters.detect(url), JobRef) or (
            _could_be_a_job(url, holds_only_jobs) and employer.owns(url)
        ):
            # To the day: many maps give the moment of the request for every page.
            page.items.append({"url": url, "changed": found.changed[:10]})
    chosen = list(filter(_is_about_jobs, maps)) or [url for url in maps if not _is_other(url)]
    page.next = [map_request(url) for url in chosen]
    if not (page.items or page.next or response.request.chain):
        message = "The site map names no page that looks like a job's."
        page.note = Problem(category=Category.INCOMPLETE, message=message)
    return page


def locations(response: Response) -> Iterator[Location]:
    body = _unpacked(response).removeprefix(b"\xef\xbb\xbf").lstrip()
    if body[:4].lower() == b"http":
        lines = map(web_link, body.decode(errors="replace").splitlines())
        yield from (Location(url, is_map=is_map_url(url)) for url in lines if url)
        return
    events = etree.iterparse(
        BytesIO(body), tag=("{*}url", "{*}sitemap"), resolve_entities=False, no_network=True
    )
    try:
        for _, element in events:
            if url := web_link((element.findtext("{*}loc") or "").strip()):
                yield _location(url, element)
            element.clear()
    except etree.XMLSyntaxError:
        raise response.unexpected("something other than a whole site map") from None
    root: Any = events.root
    if root is None or etree.QName(root).localname not in ("urlset", "sitemapindex"):
        raise response.unexpected("something other than a site map")


def is_map_url(url: str) -> bool:
    path = urlsplit(url).path.lower()
    return "sitemap" in path and path.removesuffix(".gz").endswith((".xml", ".txt"))


def _location(url: str, element: etree._Element) -> Location:
    others = (link.get("href") for link in element.iterfind("{*}link") if link.get("hreflang"))
    return Location(
        url,
        changed=(element.findtext("{*}lastmod") or "").strip(),
        translations=[other for other in map(web_link, others) if other],
        is_map=etree.QName(element).localname == "sitemap",
    )


def _unpacked(response: Response) -> bytes:
    body = response.body
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, MAX_BYTES + 1)
        except zlib.error:
            raise response.unexpected("a damaged site map") from None
    if len(body) > MAX_BYTES:
        raise ScrapeError(Category.TOO_LARGE, f"The site map is over {MAX_BYTES // 2**20} MB.")
    return body


def _nearest(found: Location, near: str) -> str:
    """One of a job's translations stands for all: the same one, whichever file names them."""
    urls = {found.url, *found.translations}
    return min(urls, key=lambda url: (-_shared(url, near), url))


def _shared(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _could_be_a_job(url: str, is_in_a_job_map: bool) -> bool:
    if (where := hint(url)) >= Hint.JOB:
        return True
    if where < Hint.NONE or is_home(url):
        return False
    return is_in_a_job_map or title_strength(slug(url)) > (where != Hint.CAREERS)


def _name(url: str) -> str:
    parts = urlsplit(url)
    return url_words(f"{parts.path} {parts.query}")


def _is_about_jobs(url: str) -> bool:
    return bool(FOLDERS.kinds(_name(url)) - {"other folder"})


def _is_other(url: str) -> bool:
    return "other folder" in FOLDERS.kinds(_name(url))

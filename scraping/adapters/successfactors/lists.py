"""The three ways in which a career site may list its jobs: a feed, search pages, a JSON service."""

import html
import re
from bisect import insort
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from scraping.adapters.base import Page
from scraping.adapters.payloads import count, dig, each
from scraping.contract.errors import ScrapeError
from scraping.contract.messages import Board, Request
from scraping.fetch.response import Response
from scraping.pages.classify import classify
from scraping.pages.document import Document, line_of

SEARCH, TILES = "search", "tile-search-results"
JOB = re.compile(r"((?:/[^/]+)?)/job/[^/]+/(\d{1,20})(-[a-z]{2}_[A-Z]{2})?/?")
LOCALE = re.compile(r"""[lL]ocale["']?\s*[=:]\s*["']?([a-z]{2}_[A-Z]{2})\b""")
TILE_TOTAL = re.compile(r"jobRecordsFound\s*:\s*parseInt\(['\"](\d+)")
ROWS = "//tr[contains(@class, 'data-row')] | //li[contains(@class, 'job-tile')]"
MAX_LOCALES = 30


def base_of(board: Board) -> str:
    return board.url.removesuffix(f"/{SEARCH}/")


def feed_request(board: Board, name: str = "sitemal.xml") -> Request:  # sic
    return Request(url=f"{base_of(board)}/{name}", state={"route": "feed"})


def search_request(board: Board, path: str = SEARCH, row: int = 0, total: Any = None) -> Request:
    query = f"q=&sortColumn=referencedate&sortDirection=desc&startrow={row}"
    state = {"route": path, "row": row, "total": total}
    return Request(url=f"{base_of(board)}/{path}/?{query}", state=state)


def read_list(board: Board, response: Response) -> Page:
    readers = {"feed": _feed, SEARCH: _search, TILES: _search, "service": _service}
    return readers[response.request.state["route"]](board, response)


def _feed(board: Board, response: Response) -> Page:
    if b"</rss>" not in response.body[-200:]:
        raise response.unexpected("a cut feed")
    try:
        items = response.xml().findall("channel/item")
    except ScrapeError:  # whole, yet not well-formed: asking again would not mend it
        items = []
    records: list[dict[str, Any]] = [
        {etree.QName(e).localname: e.text for e in item.iterchildren("{*}*")} for item in items
    ]
    locales: dict[str, list[str]] = {}  # a newer site has an item for each of a job's languages
    for record in records:
        if (job := JOB.search(record.get("link") or "")) and job[3]:
            record["locales"] = locales.setdefault(job[2], [])
            insort(record["locales"], job[3][1:])
    return Page(records, next=[] if records else [search_request(board)])


def shows_results(document: Document) -> bool:
    return bool(document.root.xpath(ROWS)) or _shows_none(document)


def _shows_none(document: Document) -> bool:
    return _stated_total(document) == 0 or document.root.find(".//*[@id='noresults']") is not None


def _search(board: Board, response: Response) -> Page:
    document, state = response.document, response.request.state
    is_first, total = not state["row"], _stated_total(document)
    if is_first and _shows_none(document):
        return Page([], 0)
    rows: Any = document.root.xpath(ROWS)
    if not rows and (is_first or state["total"] or not response.body):
        if is_first and (locales := sorted(set(LOCALE.findall(document.html)))[:MAX_LOCALES]):
            # A newer site draws its list by script. A job shows only under its own locales.
            return Page([], next=[_service_request(board, locale) for locale in locales])
        classify(response, "listing").check()
        raise response.unexpected("a search page without its jobs")
    page = Page([_row(row, document) for row in rows], total, repeats_at_end=True)
    total, reached = total or state["total"], state["row"] + len(rows)
    if rows and (total is None or reached < total):
        page.next = [
            search_request(board, TILES if rows[0].tag == "li" else SEARCH, reached, total)
        ]
    return page


def _stated_total(document: Document) -> int | None:
    """From "Results <b>1 – 25</b> of <b>633</b>", in any language."""
    if found := TILE_TOTAL.search(document.html):
        return int(found[1])
    numbers = document.root.findall(".//*[@class='paginationLabel']/b")
    return count(re.sub(r"\D", "", numbers[-1].text or "")) if numbers else None


def _row(row: Any, document: Document) -> dict[str, Any]:
    link = row.get("data-url") or row.xpath("string(.//a[contains(@href, '/job/')]/@href)")
    return {"link": document.resolve(link), "row": line_of(row)}


def _service_request(board: Board, locale: str, page: int = 0, seen: int = 0) -> Request:
    return Request(
        url=f"{base_of(board)}/services/recruiting/v1/jobs",
        body={"locale": locale, "pageNumber": page, "keywords": "", "sortBy": "recent"},
        chain=locale,
        state={"route": "service", "seen": seen},
    )


def _service(board: Board, response: Response) -> Page:
    data, asked = response.json(), response.request.body
    if (total := count(dig(data, "totalJobs"))) is None:
        raise response.unexpected("an answer without the job list")
    found = [dig(result, "response") for result in each(data, "jobSearchResult")]
    page = Page([_result(board, job, asked["locale"]) for job in found], part_total=total)
    if found and (seen := response.request.state["seen"] + len(found)) < total:
        page.next = [_service_request(board, asked["locale"], asked["pageNumber"] + 1, seen)]
    return page


def _result(board: Board, job: Any, locale: str) -> dict[str, Any]:
    slug = quote(unquote(html.unescape(str(dig(job, "unifiedUrlTitle") or "-"))), safe="")
    return {
        "link": f"{base_of(board)}/job/{slug}/{dig(job, 'id')}-{locale}",
        "locales": sorted({locale, *map(str, each(job, "supportedLocales"))}),
        "row": [dig(job, name) for name in ("unifiedStandardTitle", "jobLocationShort")],
    }

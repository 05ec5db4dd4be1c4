"""Career Site Builder, once Jobs2Web. It runs on the employer's domain."""

import re
from typing import Any
from urllib.parse import SplitResult, urldefrag, urlsplit

from scraping.adapters.base import Adapter, Entry, Page, Payload, job_ref
from scraping.adapters.keys import subdomain
from scraping.adapters.optional import NOT_OFFERED, if_offered
from scraping.adapters.payloads import dig
from scraping.adapters.successfactors import lists
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.normalize.text import clean_line, html_to_text
from scraping.pages.document import line_of
from scraping.pages.reader import TEASER, extract, read_posting
from scraping.urls import bare_host, origin, plain_form

MARKERS = re.compile(r"/platform/(?:js/j2w|css/j2w|bootstrap|csb)/|data-careersite-propertyid")
# A link to a tenant of jobs2web.com names another site, and a script from there does not.
VENDORS_ASSET = re.compile(r"rmkcdn\.successfactors\.|jobs2web\.com/[\w./-]{1,200}\.(?:js|css)\b")
OWN_LINK = re.compile(r"""(?:href|action)=["'](?:/[\w-]+)?/(?:search|job)/""")
SEARCH_FORM = re.compile(r"""action=["']((?:/[\w-]+)?)/search/?["']""")
# On an older site each language is a job of its own. This is the requisition's id and the locale.
REQUISITION = re.compile(r'"internalId"\s*:\s*"(\d{1,20})-[a-z]{2}_[A-Z]{2}"')
A_JOB = (
    "//*[@itemprop='title' or contains(@class, 'joblayouttoken') or @data-careersite-propertyid]"
)


class CareerSite(Adapter):
    family = "successfactors"
    label = "SuccessFactors"
    domains = ("jobs2web.com",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if not subdomain(url, "jobs2web.com"):
            return None
        board = self._site(f"https://{bare_host(url)}")
        return _job(board, url.path) or board

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        # Any page may borrow a picture from the vendor's CDN, so that alone is not enough.
        borrows = VENDORS_ASSET.search(html) and OWN_LINK.search(html)
        if not (borrows or MARKERS.search(html)):
            return []
        brand = SEARCH_FORM.search(html)
        return [self._site(origin(url) + (brand[1] if brand else ""))]

    def first_page(self, board: Board) -> Request:
        is_brand = lists.base_of(board) != origin(board.url)  # the feed holds all the brands
        return lists.search_request(board) if is_brand else lists.feed_request(board)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        if request.state["route"] == "feed":
            for asked in (request, lists.feed_request(board, "googlefeed.xml")):
                feed = if_offered(web, asked)
                if feed and (feed.status == 304 or not feed.body or b"<rss" in feed.body[:1000]):
                    return feed
        elif request.state["route"] != lists.SEARCH or request.state["row"]:
            return web.send(request)
        return _first_results(board, web)

    def discover(self, board: Board, response: Response) -> Page:
        return lists.read_list(board, response)

    def entry(self, board: Board, item: Any) -> Entry:
        if not (job := _job(board, urlsplit(item["link"].strip()).path, item.get("locales"))):
            raise ValueError("it has no link to a job")
        return Entry(job, item, parse="title" in item, needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        url, locales = urldefrag(job.url)
        stem = url.rpartition("-")[0]
        urls = [f"{stem}-{locale}" for locale in locales.split(",")] if locales else [url]
        pages = [page for each in urls if (page := _read_page(each, web))]
        if not pages:
            raise ScrapeError(Category.GONE, "The career site no longer shows this job.")
        return Payload({"pages": pages}, route="http")

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        return list(map(_from_page, raw["pages"])) if "pages" in raw else [_from_feed(raw)]

    def _site(self, base: str) -> Board:
        return self.board(base.partition("://")[2], f"{base}/{lists.SEARCH}/")


def _job(board: Board, path: str, locales: list[str] | None = None) -> JobRef | None:
    if not (found := lists.JOB.fullmatch(path)):
        return None
    url = identity = origin(board.url) + path
    if found[3]:  # one job in several languages, each with a slug and a page of its own
        identity = f"{origin(board.url)}{found[1]}/job/-/{found[2]}"
        url = f"{url.rstrip('/')}#{','.join(locales or [found[3][1:]])}"
    return job_ref(board, plain_form(urlsplit(identity)), found[2], url)


def _first_results(board: Board, web: Web) -> Response:
    """A search page may leave it to its script to load the tiles, or be closed to robots."""
    tiles = lists.search_request(board, lists.TILES)
    try:
        search = web.send(lists.search_request(board))
    except ScrapeError as error:
        if error.category in NOT_OFFERED and (found := _with_rows(tiles, web)):
            return found
        raise
    if lists.shows_results(search.document):
        return search
    return _with_rows(tiles, web) or search


def _with_rows(request: Request, web: Web) -> Response | None:
    response = if_offered(web, request)
    return response if response and response.document.root.xpath(lists.ROWS) else None


def _read_page(url: str, web: Web) -> dict[str, Any] | None:
    response = web.send(Request(url=url, allow=(404, 410)))
    document = response.document
    is_blank = MARKERS.search(document.html) and "JobPosting" not in document.html
    if response.status >= 400 or (is_blank and not document.root.xpath(A_JOB)):
        return None  # an unknown id gives the site's frame around nothing
    stated = {
        element.get("data-careersite-propertyid"): line_of(element)
        for element in document.body.iterfind(".//*[@data-careersite-propertyid]")
    }
    stated.pop("description", None)
    requisition = dig(REQUISITION.search(document.html), 1)
    return extract(response) | {"url": url, "stated": stated, "requisition": requisition}


def _from_page(raw: dict[str, Any]) -> Posting:
    posting, stated = read_posting(raw), raw["stated"]
    posting.url, posting.requisition = raw["url"], raw.get("requisition")
    posting.title = stated.get("title") or posting.title
    posting.industry = None  # the vendor fills it with search keywords
    posting.department = posting.department or stated.get("department") or stated.get("dept")
    posting.posted_at = posting.posted_at or stated.get("date")
    posting.labels.append(("Employment type", stated.get("shifttype")))
    parts = ("location", "city", "state", "country")
    posting.places = posting.places or [Place(*map(stated.get, parts))]
    return posting


def _from_feed(item: dict[str, Any]) -> Posting:
    place = clean_line(item.get("location"))
    return Posting(
        title=clean_line(item["title"]).removesuffix(f" ({place})"),
        description=item.get("description"),
        teaser=len(html_to_text(item.get("description"))) < TEASER,
        company=item.get("employer"),
        places=[Place(place)],
        department=item.get("job_function"),
        posted_at=item.get("pubDate"),
    )

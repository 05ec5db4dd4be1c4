"""The RSS feed is the list, with work mode and department. The JSON feed adds pay and deadline."""

import re
from functools import partial
from operator import itemgetter
from typing import Any
from urllib.parse import SplitResult, urlsplit

from scraping.adapters.base import Entry, Page, job_ref
from scraping.adapters.feeds import FeedBoard, read_feed
from scraping.adapters.keys import LOCALE, is_key
from scraping.adapters.locales import Feeds, Record, as_listing, gap_in, postings
from scraping.adapters.optional import if_offered, is_host_trouble
from scraping.adapters.payloads import dig
from scraping.adapters.rss import item_posting
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting
from scraping.pages.paths import LANGUAGES
from scraping.urls import bare_host, origin, plain_form, web_link

PAGE = 100
MAX_PAGES_OF_A_LOCALE = 30
IN_A_LOCALE = re.compile(rf"/({LOCALE.pattern})(?:/jobs(?:/.*)?|/)?")
TENANT = re.compile(r"([^.]+)(\.(?:na|au))?\.teamtailor\.com")
NOT_BOARDS = frozenset(
    "analytics app assets au blog cdn docs images media na partner scripts status support".split()
)
JOB = re.compile(r"/jobs/([0-9]{1,20})(?:[-/]|$)")
# An employer's own site loads only the widget's script from there.
HOSTED = re.compile(r"//(?!scripts\.)[\w.-]{1,60}\.teamtailor-cdn\.com/")


class Teamtailor(FeedBoard):
    family = "teamtailor"
    label = "Teamtailor"
    domains = search_domains = ("teamtailor.com",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        tenant = TENANT.fullmatch(host := bare_host(url))
        if not tenant or tenant[1] in NOT_BOARDS or not is_key(tenant[1]):
            return None
        board = self.board(host.removesuffix(".teamtailor.com"), f"https://{host}")
        job = JOB.search(url.path)
        return (
            self._job(board, job[1], url.geturl().partition("/applications")[0]) if job else board
        )

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        site = origin(url)
        if "teamtailor" not in html or not HOSTED.search(html) or self.detect(urlsplit(url)):
            return []
        has_jobs = re.search(rf"""["'>](?:{re.escape(site)})?(?:/[\w-]{{2,5}})?/jobs\b""", html)
        return [self.board(bare_host(urlsplit(url)), site)] if has_jobs else []

    def first_page(self, board: Board) -> Request:
        return _page(board, 0)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        """All feeds as one body. The validators of any one would hide a change in the others."""
        response, items, has_more = _feeds(request.url, web)
        offered, read = partial(_locales, board, web), partial(_in_locale, board, web)
        jobs, gap = Feeds(board, web, _number, itemgetter("text"), offered, read).join(
            items, is_last=not has_more
        )
        offset = request.state["offset"] + len(items) if has_more else None
        return as_listing(response, request, jobs, gap, offset=offset)

    def discover(self, board: Board, response: Response) -> Page:
        listing = response.json()
        later = [_page(board, listing["offset"])] if listing["offset"] else []
        return Page(listing["jobs"], next=later, gap=gap_in(listing))

    def entry(self, board: Board, item: Any) -> Entry:
        if not (number := _number(item)):
            raise ValueError("its link has no job number")
        return Entry(self._job(board, number, item["url"]), item)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "site" not in raw:
            return super().parse(job, raw)
        # Pay and deadline come from a second feed, which may have failed for one locale.
        return postings(raw, lambda item: _posting(job, item, raw.get("posting")))

    def _job(self, board: Board, number: str, url: str) -> JobRef:
        identity = plain_form(urlsplit(f"{origin(board.url)}/jobs/{number}"))
        return job_ref(board, identity, number, url)


def _page(board: Board, offset: int, prefix: str = "") -> Request:
    url = f"{origin(board.url)}{prefix}/jobs.rss?per_page={PAGE}&offset={offset}"
    return Request(url=url, state={"offset": offset})


def _feeds(url: str, web: Web) -> tuple[Response, list[Record], bool]:
    """One page of both feeds, and whether another follows."""
    twin = url.replace("/jobs.rss?", "/jobs.json?")
    try:
        response = web.get(url)
    except ScrapeError as error:
        if error.category not in (Category.GONE, Category.ROBOTS):
            raise
        feed = read_feed(response := web.get(twin))
    else:
        feed = read_feed(response)
        if feed.items and (stated := _stated(twin, web)) is not None:
            for item in feed.items:
                item["posting"] = stated.get(_number(item))
    items = [item | {"site": feed.title} for item in feed.items]
    return response, items, len(items) >= PAGE or bool(items and feed.next_url)


def _stated(url: str, web: Web) -> dict[str, Any] | None:
    """The JSON feed's postings. A passing failure must not take pay from ads that have it."""
    try:
        return {_number(item): item.get("posting") for item in read_feed(web.get(url)).items}
    except ScrapeError as error:
        is_passing = error.category == Category.SERVER_ERROR and bool(web.message.known)
        if is_passing or is_host_trouble(error, web):
            raise
        return None


def _locales(board: Board, web: Web) -> list[str]:
    """Those that the site's list links to, as its language switch does."""
    if not (response := if_offered(web, Request(url=f"{origin(board.url)}/jobs"))):
        return []
    document, sites = response.document, (origin(board.url), origin(response.url))
    links = (document.resolve(link.get("href", "")) for link in document.root.iter("a", "link"))
    paths = (urlsplit(url).path for url in links if url and origin(url) in sites)
    found = {match[1] for path in paths if (match := IN_A_LOCALE.fullmatch(path))}
    return sorted(found, key=lambda locale: (locale[:2] not in LANGUAGES, locale))


def _in_locale(board: Board, web: Web, locale: str) -> list[Record]:
    found: list[Record] = []
    for _ in range(MAX_PAGES_OF_A_LOCALE):
        response, items, has_more = _feeds(_page(board, len(found), f"/{locale}").url, web)
        if items and items[0] in found:  # it ignores the offset
            return found
        found += items
        if not has_more:
            return found
    raise response.unexpected(f"more than {len(found)} jobs in the locale {locale}")


def _posting(job: JobRef, item: Record, stated: Any) -> Posting:
    posting = item_posting(item | {"posting": item.get("posting") or stated})
    posting.url, posting.source_job_id = item["url"], None
    posting.company = posting.company or job.board.config.get("company") or item["site"]
    # The vendor's host names the employer's own domain, which serves the same jobs.
    named = (item["url"], dig(item, "posting", "hiringOrganization", "sameAs"))
    sites = {origin(url) for url in map(web_link, named) if url} - {origin(job.board.url)}
    posting.aliases = [f"{site}/jobs/{job.external_id}" for site in sorted(sites)]
    return posting


def _number(item: Any) -> str:
    found = JOB.search(urlsplit(item["url"]).path)
    return found[1] if found else ""


adapter = Teamtailor()

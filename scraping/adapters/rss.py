"""Any RSS, Atom or JSON feed of jobs. It is never known to be whole, so it closes nothing."""

import re
from collections import Counter
from typing import Any
from urllib.parse import SplitResult, urlsplit

from scraping import adapters
from scraping.adapters.base import Adapter, Authority, Entry, Page
from scraping.adapters.feeds import read_feed
from scraping.adapters.payloads import dig, each
from scraping.contract.hashing import digest
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import WorkMode
from scraping.fetch.response import Response
from scraping.normalize.posting import Place, Posting
from scraping.normalize.text import html_to_text
from scraping.pages.jobposting import to_posting
from scraping.urls import plain_form

FEED_URL = re.compile(
    r"(\.(rss|atom)|/(feed|rss|atom)2?(\.xml)?)/?(\?|$)|[?&](feed=|(format|type)=(rss|atom))", re.I
)
WHOLE_AD = 600  # characters
CUT_OFF = re.compile(r"(\.\.\.|…)\]?\s*(read more|weiterlesen|mehr|lire la suite)?\W*$", re.I)
# No standard has fields for jobs. These are the names that job sites give them.
COMPANY = ("company", "companyName", "company_name", "employer", "hiringOrganization")
LOCATION = ("location", "jobLocation", "job_location", "place", "region")
DEADLINE = ("expires_at", "expiration_date", "expiryDate", "closingDate", "validThrough")
WORK_MODES: dict[str, WorkMode] = {"fully": "remote", "hybrid": "hybrid", "onsite": "onsite"}


class Rss(Adapter):
    family = "rss"
    label = "RSS or Atom feed"
    authority = Authority.AGGREGATOR
    lists_everything = False
    max_pages = 20

    def detect_on_any_host(self, url: SplitResult) -> Board | None:
        is_feed = FEED_URL.search(url._replace(scheme="", netloc="", fragment="").geturl())
        return self.feed_at(url.geturl()) if is_feed else None

    def feed_at(self, url: str) -> Board:
        return self.board(plain_form(urlsplit(url)), url)

    def discover(self, board: Board, response: Response) -> Page:
        feed = read_feed(response)
        # Some feeds send every item to the careers page, and only their ids tell them apart.
        uses = Counter(
            url for url, _ in {(i["url"], str(i["id"] or i["title"])) for i in feed.items}
        )
        for item in feed.items:
            if item["url"] and uses[item["url"]] > 1 and not _names_a_job(item["url"]):
                mark = digest(str(item["id"] or item["title"]))[:12]
                item |= {"url": f"{item['url'].partition('#')[0]}#item={mark}", "no_page": True}
        return Page(feed.items, next=[Request(url=feed.next_url)] if feed.next_url else [])

    def entry(self, board: Board, item: Any) -> Entry:
        if not item["url"]:
            raise ValueError("it has no link")
        job = adapters.locate(item["url"])
        if job.board.family == adapters.PAGE:
            job.board.config = board.config
        return Entry(job, item, needs_detail=_is_teaser(item) and "no_page" not in item)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        posting = item_posting(raw)
        posting.teaser = _is_teaser(raw)
        return [posting]


def item_posting(item: dict[str, Any]) -> Posting:
    more, stated = item["more"], item.get("posting")
    posting = to_posting(stated, "api") if isinstance(stated, dict) else Posting(title=None)
    posting.title = item["title"] or posting.title
    posting.description = item["text"] or posting.description
    posting.language = item["language"]
    posting.company = posting.company or _first(more, COMPANY)
    posting.places = posting.places or _places(more)
    posting.work_mode = WORK_MODES.get(str(more.get("remoteStatus"))) or posting.work_mode
    posting.department = more.get("department") or posting.department
    posting.posted_at = item["published"] or posting.posted_at
    posting.updated_at = item["updated"] or posting.updated_at
    posting.valid_through = posting.valid_through or _first(more, DEADLINE)
    posting.labels += [
        (name.replace("_", " "), value)
        for name, value in more.items()
        if isinstance(value, str) and name != "remoteStatus"
    ]
    return posting


def _places(more: dict[str, Any]) -> list[Place]:
    # A state or a country alone is as often the employer's, or where applicants may live.
    addresses = each(more, "locations") or ([more] if "city" in more else [])
    parts = ("name", "city", "state", "country", "zip")
    places = [
        Place(a) if isinstance(a, str) else Place(*(dig(a, p) for p in parts)) for a in addresses
    ]
    return places or [Place(_first(more, LOCATION))]


def _first(more: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((more[name] for name in names if name in more), None)


def _is_teaser(item: dict[str, Any]) -> bool:
    markup = item["text"] if isinstance(item["text"], str) else ""
    if len(markup) > 5 * WHOLE_AD:
        return False
    text = html_to_text(markup)
    return len(text) < WHOLE_AD or bool(CUT_OFF.search(text[-40:]))


def _names_a_job(url: str) -> bool:
    return isinstance(adapters.detect(url), JobRef)


adapter = Rss()

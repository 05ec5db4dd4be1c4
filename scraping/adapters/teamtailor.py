"""The RSS feed is the list, with work mode and department. The JSON feed adds pay and deadline."""

import json
import re
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import SplitResult, urlsplit

from scraping.adapters.base import Entry, Page, dig, job_ref
from scraping.adapters.feeds import FeedBoard, read_feed
from scraping.adapters.keys import is_key
from scraping.adapters.rss import item_posting
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting
from scraping.urls import bare_host, origin, plain_form, web_link

PAGE = 100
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
        """Both feeds as one body. The validators of either would hide a change in the other."""
        twin = request.url.replace("/jobs.rss?", "/jobs.json?")
        try:
            response = web.get(request.url)
        except ScrapeError as error:
            if error.category not in (Category.GONE, Category.ROBOTS):
                raise
            feed = read_feed(response := web.get(twin))
        else:
            feed = read_feed(response)
            with suppress(ScrapeError):
                others = read_feed(web.get(twin)).items if feed.items else []
                stated = {_number(item): item.get("posting") for item in others}
                for item in feed.items:
                    item["posting"] = stated.get(_number(item))
        return replace(response, request=request, body=json.dumps(asdict(feed)).encode())

    def discover(self, board: Board, response: Response) -> Page:
        feed = response.json()
        items = [item | {"site": feed["title"]} for item in feed["items"]]
        has_more = len(items) >= PAGE or (items and feed["next_url"])
        offset = response.request.state["offset"] + len(items)
        return Page(items, next=[_page(board, offset)] if has_more else [])

    def entry(self, board: Board, item: Any) -> Entry:
        if not (number := _number(item)):
            raise ValueError("its link has no job number")
        return Entry(self._job(board, number, item["url"]), item)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "site" not in raw:
            return super().parse(job, raw)
        posting = item_posting(raw)
        posting.url, posting.source_job_id = raw["url"], None
        posting.company = posting.company or job.board.config.get("company") or raw["site"]
        # The vendor's host names the employer's own domain, which serves the same jobs.
        named = (raw["url"], dig(raw, "posting", "hiringOrganization", "sameAs"))
        sites = {origin(url) for url in map(web_link, named) if url} - {origin(job.board.url)}
        posting.aliases = [f"{site}/jobs/{job.external_id}" for site in sorted(sites)]
        return [posting]

    def _job(self, board: Board, number: str, url: str) -> JobRef:
        identity = plain_form(urlsplit(f"{origin(board.url)}/jobs/{number}"))
        return job_ref(board, identity, number, url)


def _page(board: Board, offset: int) -> Request:
    url = f"{origin(board.url)}/jobs.rss?per_page={PAGE}&offset={offset}"
    return Request(url=url, state={"offset": offset})


def _number(item: Any) -> str:
    found = JOB.search(urlsplit(item["url"]).path)
    return found[1] if found else ""


adapter = Teamtailor()

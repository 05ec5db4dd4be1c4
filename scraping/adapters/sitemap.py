"""A site map, as a list of candidates. Each job's page says whether it is one."""

from typing import Any
from urllib.parse import SplitResult

from scraping.adapters.base import Entry, Payload
from scraping.adapters.page import CareersPage
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting
from scraping.pages.loading import fetch_or_board, read_job
from scraping.pages.reader import read_posting
from scraping.pages.sitemaps import is_map_url, map_request
from scraping.pages.translations import translations
from scraping.urls import plain_form, site


class Sitemap(CareersPage):
    family = "sitemap"
    label = "Site map"
    lists_everything = False
    max_pages = 50

    def detect_on_any_host(self, url: SplitResult) -> Board | None:
        return self.board(plain_form(url), url.geturl()) if is_map_url(url.geturl()) else None

    def first_page(self, board: Board) -> Request:
        return map_request(board.url).model_copy(update={"chain": ""})

    def entry(self, board: Board, item: Any) -> Entry:
        entry = super().entry(board, item)
        if entry.job.board.family == CareersPage.family and site(item["url"]) == site(board.url):
            entry.job.board = board
        return entry

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        response = fetch_or_board(Request(url=job.url), web, "job")
        found = read_job(job, response, web)
        if isinstance(found, Payload) and (others := translations(response, web)):
            found.raw["translations"] = others
        return found

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        postings = [read_posting(raw)]
        for url, translated in raw.get("translations", {}).items():
            postings.append(read_posting(translated))
            postings[-1].url, postings[-1].aliases = url, [url]
        return postings


adapter = Sitemap()

import re
from typing import Any
from urllib.parse import SplitResult, urlsplit

from scraping.adapters.base import Page, job_ref
from scraping.adapters.html_boards import HtmlBoard
from scraping.adapters.optional import NOT_OFFERED
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.routes import fetch_page
from scraping.fetch.web import Web
from scraping.pages.classify import classify
from scraping.pages.document import Element, line_of
from scraping.pages.jobposting import find_posting
from scraping.urls import bare_host, segments

NUMBER = re.compile(r"[0-9]{1,12}")
PAGE_NAME = re.compile(r"[\w-]{1,60}\.html", re.ASCII)
# A tenant has one of these. Any other page, as for apprentices, is a list of its own.
MAIN_LISTS = ("search.html", "positions.html", "positions_grouped.html")
LIST_ALL = "?form.buttons.listAll=1"  # else a search page shows only its form
TOTAL = re.compile(r"Es lieg(?:en|t) (\d{1,5}|keine?) Angebot")
LABELS = {"workload": "Pensum", "employment": "Employment type", "contract": "Contract"}
NOTICE = 300  # characters: the page for an unknown job has no more


class Refline(HtmlBoard):
    family = "refline"
    label = "Refline"
    domains = ("refline.ch", "reflinejobs.io")
    search_domains = ("apply.refline.ch",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        tenant, *rest = segments(url) or [""]
        if not NUMBER.fullmatch(tenant):
            return None
        host = "app.reflinejobs.io" if bare_host(url).endswith(".io") else "apply.refline.ch"
        board = self.board(tenant, f"https://{host}/{tenant}")
        match rest:
            case [job, *more] if NUMBER.fullmatch(job):
                # Its publications, for a channel or a language, are one job.
                named = more[1] if len(more) > 1 and more[0] == "pub" else ""
                page = f"{board.url}/{job}/pub/{named if named.isalnum() else 1}/index.html"
                is_ad = named and more[2:] in ([], ["index.html"])
                identity = f"https://apply.refline.ch/{tenant}/{job}"  # on either host
                return job_ref(board, identity, job, url.geturl() if is_ad else page)
            case [name] if PAGE_NAME.fullmatch(name) and name not in (*MAIN_LISTS, "index.html"):
                return self.board(tenant, f"{board.url}/{name}")
        return board

    def job_at(self, board: Board, url: str) -> JobRef | None:
        parts = urlsplit(url)
        is_ad = "/pub/" in parts.path and bare_host(parts).endswith(self.domains)
        job = self.detect(parts) if is_ad else None
        if not isinstance(job, JobRef) or job.board.key != board.key:
            return None
        return job_ref(board, job.identity_url, job.external_id, job.url)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        is_main = not board.url.endswith(".html")
        answers, shell = [], None
        for url in [f"{board.url}/{name}" for name in MAIN_LISTS] if is_main else [board.url]:
            query = LIST_ALL if "/search" in url else ""
            try:
                response = fetch_page(web, Request(url=url + query, allow=(404,)), "listing")
            except ScrapeError as error:
                if error.category != Category.NEEDS_SETUP:
                    raise
                shell = error  # a nearly empty page with a script: another name may have the list
                continue
            if response.status == 404 or _is_vendors_page(response):
                continue
            if self.links(board, response.document) or TOTAL.search(response.document.text):
                return response
            answers.append(response)
        if not answers:
            raise shell or ScrapeError(
                Category.GONE, "Refline has no list of jobs for this number."
            )
        classify(answers[0], "listing").check()
        return answers[0]

    def discover(self, board: Board, response: Response) -> Page:
        items, stated = self.items(board, response.document), TOTAL.search(response.document.text)
        total = None if not stated else int(stated[1]) if stated[1].isdecimal() else 0
        # The count is of rows, and a job has one for each of its languages.
        repeats = sum(len(item["urls"]) - 1 for item in items)
        return Page(items, total and total - repeats, doubtful=not items and not stated)

    def row(self, link: Element) -> dict[str, Any]:
        row = next(link.iterancestors("tr"), link)
        cells = {
            name: line_of(td) for td in row.iterfind("td") for name in td.get("class", "").split()
        }
        return {
            "place": cells.get("workplace"),
            "department": cells.get("operationArea") or cells.get("department"),
            "posted": cells.get("published"),
            "labels": [(label, cells[name]) for name, label in LABELS.items() if name in cells],
        }

    def open(self, job: JobRef, url: str, web: Web) -> Response:
        response = fetch_page(web, Request(url=url), "job")
        classify(response, "job").check()
        document = response.document
        is_notice = len(document.text) < NOTICE or _is_vendors_page(response)
        if is_notice and not document.view(find_posting) and 'id="bTitle"' not in document.html:
            raise ScrapeError(Category.GONE, "Refline shows no ad at this address.")
        return response

    def listed_versions(self, job: JobRef, web: Web) -> list[str]:
        if job.board.url not in web.listings:
            try:
                listing = self.load(job.board, self.first_page(job.board), web)
            except ScrapeError as error:
                if error.category not in NOT_OFFERED:  # else its translations would be withdrawn
                    raise
                web.listings[job.board.url] = []
            else:
                web.listings[job.board.url] = self.links(job.board, listing.document)
        return [link.job.url for link in web.listings[job.board.url] if link.job.id == job.id]


def _is_vendors_page(response: Response) -> bool:
    """An unknown tenant gets it, with status 200."""
    return (
        response.document.title.startswith("Refline - ") and "/pub/" not in response.document.html
    )


adapter = Refline()

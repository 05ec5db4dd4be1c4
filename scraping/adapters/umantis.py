import html
import re
from typing import Any
from urllib.parse import SplitResult, urlencode, urlsplit

from scraping.adapters.base import Page, job_ref
from scraping.adapters.html_boards import MAX_VERSIONS, HtmlBoard
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.routes import KEPT_OUT, fetch_page
from scraping.fetch.web import Web
from scraping.pages.classify import classify
from scraping.pages.document import Element, line_of, names_of
from scraping.urls import bare_host, origin, parameter, plain_form

TENANT = re.compile(r"(?:recruitingapp-)?([\w-]+(?:\.de)?)\.umantis\.com", re.ASCII)
JOB = re.compile(r"/Vacancies/([0-9]{1,12})(?:/(\w+)(?:/[a-z]+)?(?:/([0-9]{1,3}))?)?(?:/.*)?", re.I)
PORTAL = re.compile(r"/Jobs/([0-9]{1,4})/?", re.I)
MARKERS = re.compile(r"globalUmantisParams|HSTableLink|table-?as-?list|TableNr|connectortable")
TABLE = re.compile(r'"TableNr"\s*:\s*"?(\d+)|[?&]tc(\d+)=p\d')
TOTAL = re.compile(r'"TableTotalLines"\s*:\s*"?(\d{1,6})')
NO_JOBS = re.compile(
    r"keine (\w+ )?(einträge|stellen|daten)|no (\w+ )?(entries|jobs|vacancies)|aucune?\b|nessun",
    re.I,
)
# The list's columns have the same numbers for every tenant.
COLUMNS = {
    "1152487": "posted",
    "1152494": "department",
    "1152495": "place",
    "1184115": "text",
    "1184120": "department",
}
EXTENT = ("art", "type")  # "Vollzeit" or "Teilzeit 60%"
USUAL_LANGUAGES = {"2": "en", "3": "fr", "4": "it"}  # a guess, which the job's page corrects
USUAL_PAGE = 10


class Umantis(HtmlBoard):
    family = "umantis"
    label = "Umantis"
    domains = search_domains = ("umantis.com",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        host = bare_host(url)
        is_board = host.startswith("recruitingapp-") or url.path.startswith(("/Jobs", "/Vacancies"))
        if not (tenant := TENANT.fullmatch(host)) or not is_board:
            return None
        board = self._board(tenant[1], f"https://{host}", url)
        job = JOB.fullmatch(url.path)
        return _job(board, job) if job else board

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        parts = urlsplit(url)
        own_ad = rf"""href=["'](?:{re.escape(origin(url))})?/Vacancies/[0-9]+/Description"""
        is_hosted = "globalUmantisParams" in html or (
            "/Vacancies/" in html and re.search(own_ad, html)
        )
        if (
            not is_hosted
            or self.detect(parts)
            or not re.match("(?i)/?$|/Jobs|/Vacancies", parts.path)
        ):
            return []
        return [self._board(bare_host(parts), origin(url), parts)]

    def job_at(self, board: Board, url: str) -> JobRef | None:
        parts = urlsplit(url)
        job = JOB.fullmatch(parts.path)
        is_own = bare_host(parts) == bare_host(urlsplit(board.url)) or TENANT.fullmatch(
            bare_host(parts)
        )
        return _job(board, job) if job and _is_ad(job) and is_own else None

    def first_page(self, board: Board) -> Request:
        is_portal = PORTAL.fullmatch(urlsplit(board.url).path) or "CompanyID" in board.url
        return Request(url=board.url if is_portal else f"{origin(board.url)}/Jobs/All")

    def load(self, board: Board, request: Request, web: Web) -> Response:
        try:
            return fetch_page(web, request, "listing")
        except ScrapeError as error:
            if error.category != Category.GONE or not request.url.endswith("/All"):
                raise
            return fetch_page(web, Request(url=request.url.removesuffix("/All")), "listing")

    def discover(self, board: Board, response: Response) -> Page:
        document, state = response.document, response.request.state
        items, markup = self.items(board, document), html.unescape(document.html)
        if not items and not MARKERS.search(markup):
            classify(response, "listing").check()
            raise ScrapeError(Category.GONE, "Umantis shows no list of jobs at this address.")
        stated, table = TOTAL.search(markup), TABLE.search(markup)
        page = Page(
            items, int(stated[1]) if stated else None, repeats_at_end=not state.get("is_promised")
        )
        number, seen = state.get("page", 1) + 1, state.get("seen", 0) + len(items)
        if items and table and (page.total is None or seen < page.total):
            first, mark = (
                state.get("first", response.request.url),
                f"tc{table[1] or table[2]}=p{number}",
            )
            notes = {"first": first, "page": number, "seen": seen, "is_promised": mark in markup}
            page.next = [Request(url=f"{first}{'&' if '?' in first else '?'}{mark}", state=notes)]
        elif not items and page.total is None and not NO_JOBS.search(document.text):
            message = "The list shows no jobs, and may be drawn by a script. Turn on rendering."
            if not state or state["is_promised"]:
                page.gap = Problem(category=Category.NEEDS_SETUP, message=message)
        elif len(items) == USUAL_PAGE and not table and page.total is None:
            message = "The list may go on, but its pager was not found."
            page.gap = Problem(category=Category.INCOMPLETE, message=message)
        return page

    def row(self, link: Element) -> dict[str, Any]:
        found: dict[str, Any] = {"labels": []}
        if (path := JOB.search(link.get("href", ""))) and path[3] in USUAL_LANGUAGES:
            found["language"] = USUAL_LANGUAGES[path[3]]
        for cell in next(link.iterancestors("tr"), link).iter():
            column = re.search(r"tableaslist_element_(\d+)", names_of(cell))
            if not column or link in cell.iter("a"):
                continue
            kind = COLUMNS.get(column[1])
            name, value = ("", line_of(cell, 2000)) if kind == "text" else _named(cell)
            if kind:
                found[kind] = value
            else:
                found["labels"].append(("Pensum" if name.lower() in EXTENT else name or "-", value))
        return found

    def open(self, job: JobRef, url: str, web: Web) -> Response:
        """A language variant that the vacancy lacks answers 200, with an empty title."""
        vacancy = f"{origin(url)}/Vacancies/{job.external_id}"
        spares = [f"{vacancy}/Description/{k}" for k in range(1, MAX_VERSIONS + 1)]
        for candidate in dict.fromkeys([url, *spares] if url == job.url else [url]):
            # Asked plainly first, since `fetch_page` would take its 403 for a wall.
            response = web.send(Request(url=candidate, allow=(403,)))
            if response.status == 403:
                self.load(job.board, self.first_page(job.board), web)  # a block stops this too
                raise ScrapeError(Category.GONE, "Umantis no longer shows this vacancy.")
            if response.document.title.startswith("|"):
                continue
            if classify(response, "job").kind in KEPT_OUT or web.message.needs_rendering:
                return fetch_page(web, Request(url=candidate), "job")
            return response
        raise ScrapeError(Category.NOT_A_JOB, "Umantis shows this vacancy in no language.")

    def _board(self, key: str, site: str, url: SplitResult) -> Board:
        """Employers that share a tenant have a portal or a company id each."""
        portal, company = PORTAL.fullmatch(url.path), parameter(url, "CompanyID")
        if company.lower() in ("", "all") or JOB.fullmatch(url.path):
            return self.board(key, f"{site}/Jobs/{portal[1]}" if portal else site)
        query = urlencode({"CompanyID": company})
        return self.board(key, f"{site}/Jobs/{portal[1] if portal else 'All'}?{query}")


def _job(board: Board, path: re.Match[str]) -> JobRef:
    site, vacancy = origin(board.url), f"/Vacancies/{path[1]}"
    page = path[0] if _is_ad(path) and path[3] else f"{vacancy}/Description/{path[3] or 1}"
    return job_ref(board, plain_form(urlsplit(site + vacancy)), path[1], site + page)


def _is_ad(path: re.Match[str]) -> bool:
    return (path[2] or "").lower() == "description"


def _named(cell: Element) -> tuple[str, str]:
    """Newer lists have an element for a column's name. Older ones write "| Name: value"."""
    parts = {span.get("id", "")[:12]: line_of(span) for span in cell.iter("span")}
    if "column_value" in parts:
        return parts.get("column_label", ""), parts["column_value"]
    name, _, value = line_of(cell).strip("| ").partition(": ")
    return (name, value) if value else ("", name)


adapter = Umantis()

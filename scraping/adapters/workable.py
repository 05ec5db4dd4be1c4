import re
from typing import Any
from urllib.parse import SplitResult, urljoin, urlsplit

from scraping.adapters.base import Adapter, Entry, Page, Payload, job_ref
from scraping.adapters.keys import checked_id, is_key, subdomain
from scraping.adapters.optional import if_offered
from scraping.adapters.payloads import count, dig, each, sections, work_mode
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import Seniority
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.urls import segments

SITE = "https://apply.workable.com"
WIDGET = re.compile(r"""whr_embed\(\s*["']?(\d{1,12})\b""")
SHORTCODE = re.compile(r"[0-9A-Za-z]{8,20}")
TEXTS = ("description", "requirements", "benefits")
PAY = ("salary_from", "salary_to", "salary_currency_iso_code", "salary_frequency")
SENIORITIES: dict[str, Seniority] = {
    "Internship": "intern",
    "Entry level": "junior",
    "Executive": "executive",
}


class Workable(Adapter):
    """The widget's list has each ad. The job's own record adds its pay and work mode."""

    family = "workable"
    label = "Workable"
    domains = ("workable.com",)
    search_domains = ("apply.workable.com",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        match url.hostname, segments(url):
            case _, ["api", *api] if "accounts" in api[:-1]:
                key, *rest = api[api.index("accounts") + 1 :]
            case "apply.workable.com", ["j", code, *_] if SHORTCODE.fullmatch(code):
                return self._job(self.board("", f"{SITE}/j/{code.upper()}"), code)
            case "apply.workable.com", [key, *rest] if key != "j":
                pass
            case _, rest:
                key = subdomain(url, "workable.com")
        if not is_key(key):
            return None
        board = self._account(key)
        match rest:
            case ["j" | "jobs", code, *_] if SHORTCODE.fullmatch(code):
                return self._job(board, code)
        return board

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        return [self._account(number) for number in dict.fromkeys(WIDGET.findall(html))]

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{SITE}/api/v1/widget/accounts/{board.key}?details=true")

    def load(self, board: Board, request: Request, web: Web) -> Response:
        if not board.key:
            message = "This link names one job and no account. Import it, or add the account's URL."
            raise ScrapeError(Category.NEEDS_SETUP, message)
        if request.body:
            return web.send(request)
        return if_offered(web, request) or web.send(_search(board))

    def discover(self, board: Board, response: Response) -> Page:
        data = response.json()
        if response.request.body:
            later = [_search(board, token=dig(data, "nextPage"))] if dig(data, "nextPage") else []
            return Page(response.job_list(dig(data, "results")), count(dig(data, "total")), later)
        jobs: dict[str, Any] = {}
        for row in response.job_list(dig(data, "jobs")):  # a job has one for each of its places
            row = row if isinstance(row, dict) else {}
            job = jobs.setdefault(str(row.get("shortcode")), row | {"locations": []})
            place = {
                "city": row.get("city"),
                "region": row.get("state"),
                "country": row.get("country"),
            }
            job["locations"] += each(row, "locations") or [place]
            job["company"] = dig(data, "name")
        return Page(list(jobs.values()))

    def entry(self, board: Board, item: Any) -> Entry | None:
        if item.get("isInternal"):
            return None
        countries = [dig(place, "countryCode") for place in each(item, "locations")]
        job, has_text = self._job(board, checked_id(item["shortcode"])), "company" in item
        return Entry(job, item, parse=has_text, needs_detail=True, countries=countries)

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        job = job if job.board.key else self._with_account(job, web)
        url = f"{SITE}/api/v2/accounts/{job.board.key}/jobs/{job.external_id}"
        if not (response := if_offered(web, Request(url=url))):
            return super().fetch(job, web)
        raw = response.json()
        if raw.get("state", "published") != "published":
            raise ScrapeError(Category.GONE, "Workable says that the job is not published.")
        if raw.get("isInternal"):
            raise ScrapeError(Category.UNLISTED, "The employer lists this job only internally.")
        return Payload(raw, job)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        is_remote = raw.get("telecommuting") or raw.get("remote")
        department = raw.get("department")
        return [
            Posting(
                title=raw.get("title"),
                description=(text := sections(*((None, raw.get(name)) for name in TEXTS))),
                teaser=not text,
                requisition=raw.get("code"),
                language=raw.get("language"),
                company=raw.get("company"),
                places=[_place(where) for where in each(raw, "locations") or [raw.get("location")]],
                work_mode=work_mode(raw.get("workplace", is_remote and "remote")),
                seniority=SENIORITIES.get(str(raw.get("experience"))),
                pay=Pay(*map(raw.get, PAY)),
                labels=[("Employment type", raw.get("employment_type") or raw.get("type"))],
                industry=raw.get("industry"),
                department=dig(department, -1) or department,
                apply_url=raw.get("application_url"),
                posted_at=str(raw.get("published_on") or raw.get("published"))[:10],
            )
        ]

    def _with_account(self, job: JobRef, web: Web) -> JobRef:
        response = web.send(Request(url=job.identity_url, allow=(301, 302, 307, 308)))
        found = self.detect(urlsplit(urljoin(SITE, response.headers.get("Location", ""))))
        if not (isinstance(found, JobRef) and found.board.key and found.id == job.id):
            raise ScrapeError(Category.GONE, "Workable's link no longer leads to a job.")
        return found

    def _account(self, key: str) -> Board:
        return self.board(key.lower(), f"{SITE}/{key.lower()}")

    def _job(self, board: Board, code: str) -> JobRef:
        # A shortcode is unique across accounts, and the links that Workable gives out name none.
        return job_ref(board, f"{SITE}/j/{code.upper()}", code.upper())


def _search(board: Board, **paging: Any) -> Request:
    """The careers site's own list: ten jobs a page, without their text."""
    body = {"query": "", "location": [], "department": [], "worktype": [], **paging}
    return Request(url=f"{SITE}/api/v3/accounts/{board.key}/jobs", body=body)


def _place(where: Any) -> Place:
    country = dig(where, "countryCode") or dig(where, "country")
    if dig(where, "hidden"):
        return Place(country=country)
    return Place(city=dig(where, "city"), region=dig(where, "region"), country=country)


adapter = Workable()

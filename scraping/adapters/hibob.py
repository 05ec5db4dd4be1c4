import json
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import SplitResult

from scraping.adapters.base import Adapter, Entry, Page, job_ref
from scraping.adapters.keys import UUID, checked_id, subdomain
from scraping.adapters.payloads import dig, each, sections, work_mode
from scraping.contract.errors import ScrapeError
from scraping.contract.messages import Board, CacheEntry, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.normalize.text import clean_line
from scraping.urls import origin, segments

TEXTS = (
    "description",
    "responsibilities",
    "requirements",
    "benefits",
    "payTransparencySalaryAdditionalInfo",
)
PAY = ("MinSalary", "MaxSalary", "SalaryCurrency", "SalaryPayPeriod")


class HiBob(Adapter):
    """There is no endpoint for one job, so it is looked up in the listing."""

    family = "hibob"
    label = "HiBob"
    domains = search_domains = ("careers.hibob.com",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if not (key := subdomain(url, "careers.hibob.com")):
            return None
        board = self.board(key, f"https://{key}.careers.hibob.com/jobs")
        match segments(url):
            case ["jobs", job_id, *_] if UUID.fullmatch(job_id):
                return self._job(board, job_id)
        return board

    def first_page(self, board: Board) -> Request:
        # The header chooses the tenant, as it does for the site's own script. It is no secret.
        headers = {"companyIdentifier": board.key, "Referer": f"{origin(board.url)}/"}
        return Request(url=f"{origin(board.url)}/api/job-ad", headers=headers)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        response = super().load(board, request, web)
        if response.status == 304:
            return response
        listing = {"answer": response.json(), "company": self._company(board, web)}
        return replace(response, body=json.dumps(listing).encode())

    def discover(self, board: Board, response: Response) -> Page:
        listing = response.json()
        jobs = response.job_list(dig(listing, "answer", "jobAdDetails"))
        jobs = [j | {"company": listing["company"]} if isinstance(j, dict) else j for j in jobs]
        return Page(jobs, doubtful=not jobs)  # what an unknown tenant answers is not known

    def entry(self, board: Board, item: Any) -> Entry:
        return Entry(self._job(board, checked_id(item["id"])), item)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        places = [
            Place(dig(place, "name"), dig(place, "city"), country=dig(place, "country"))
            for place in each(raw, "postingLocations")
        ]
        return [
            Posting(
                title=raw.get("title"),
                description=sections(*((dig(raw, "sectionLabels", n), raw.get(n)) for n in TEXTS)),
                language=raw.get("language"),
                company=raw.get("company"),
                places=places or [Place(raw.get("site"), country=raw.get("country"))],
                work_mode=work_mode(raw.get("workspaceTypeId")),
                pay=Pay(*(raw.get(f"payTransparency{name}") for name in PAY)),
                labels=[
                    ("Employment type", raw.get("employmentType") or raw.get("employmentTypeId")),
                    ("Workplace", raw.get("workspaceType")),
                ],
                department=raw.get("department"),
                posted_at=raw.get("publishedAt"),
            )
        ]

    def _company(self, board: Board, web: Web) -> Any:
        """Asked for once a month. The ads are worth more than the name, so no failure counts."""
        if board.config.get("company"):
            return None
        url = f"{origin(board.url)}/api/career-site"
        request = Request(url=url, headers=self.first_page(board).headers)
        if known := web.message.cache.get(request.url):
            return known.data
        with suppress(ScrapeError):
            name = clean_line(dig(web.send(request).json(), "companyName"))
            web.result.cache[request.url] = CacheEntry(data=name)
            return name
        return None

    def _job(self, board: Board, job_id: str) -> JobRef:
        return job_ref(board, f"{board.url}/{job_id.lower()}", job_id.lower())


adapter = HiBob()

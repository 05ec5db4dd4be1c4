import re
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from scraping.adapters.base import Adapter, Entry, Page, job_ref
from scraping.adapters.keys import UUID, checked_id, is_key
from scraping.adapters.payloads import dig, each, work_mode
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import EmploymentType
from scraping.fetch.response import Response
from scraping.normalize.posting import Pay, Place, Posting
from scraping.normalize.text import text_to_html
from scraping.urls import bare_host, parameter, segments

API = "https://api.ashbyhq.com/posting-api/job-board"
NAME = re.compile(r"\w[\w .&'-]{0,99}")
EMPLOYMENT_TYPES: dict[str, EmploymentType] = {
    "Intern": "internship",
    "Contract": "contract",
    "Temporary": "temporary",
}


class Ashby(Adapter):
    """There is no endpoint for one job, so it is looked up in the listing."""

    family = "ashby"
    label = "Ashby"
    domains = ("ashbyhq.com",)
    search_domains = ("jobs.ashbyhq.com",)
    public_api = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        match bare_host(url), segments(url):
            case "jobs.ashbyhq.com", [name, *rest]:
                pass
            case "api.ashbyhq.com", ["posting-api", "job-board", name, *rest]:
                pass
            case _:
                return None
        if not is_key(key := name.strip().lower(), NAME):
            return None
        board = self.board(key, f"https://jobs.ashbyhq.com/{quote(key)}")
        job_id = rest[0] if rest and UUID.fullmatch(rest[0]) else self.embedded_id(url)
        return self._job(board, job_id) if job_id else board

    def embedded_id(self, url: SplitResult) -> str:
        job_id = parameter(url, "ashby_jid").lower()
        return job_id if UUID.fullmatch(job_id) else ""

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{API}/{quote(board.key)}?includeCompensation=true")

    def discover(self, board: Board, response: Response) -> Page:
        return Page(response.job_list(dig(response.json(), "jobs")))

    def entry(self, board: Board, item: Any) -> Entry | None:
        if item.get("isListed") is False:
            return None
        # The vendor's own sample has no `id`.
        job_id = item.get("id") or segments(urlsplit(item["jobUrl"]))[1]
        return Entry(self._job(board, checked_id(job_id), item.get("jobUrl")), item)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        return [
            Posting(
                title=raw.get("title"),
                description=raw.get("descriptionHtml") or text_to_html(raw.get("descriptionPlain")),
                url=raw.get("jobUrl"),
                places=[_place(where) for where in (raw, *each(raw, "secondaryLocations"))],
                # `isRemote` is true for hybrid jobs too, so alone it settles nothing.
                work_mode=work_mode(raw.get("workplaceType")),
                employment_type=EMPLOYMENT_TYPES.get(str(raw.get("employmentType"))),
                pay=_pay(raw.get("compensation")),
                labels=[("Employment type", raw.get("employmentType"))],
                department=raw.get("department") or raw.get("team"),
                apply_url=raw.get("applyUrl"),
                posted_at=raw.get("publishedAt"),
            )
        ]

    def _job(self, board: Board, job_id: str, url: object = None) -> JobRef:
        return job_ref(board, f"{board.url}/{job_id.lower()}", job_id.lower(), url)


def _place(where: Any) -> Place:
    address = dig(where, "address", "postalAddress") or dig(where, "address")
    return Place(
        name=dig(where, "location"),
        city=dig(address, "addressLocality"),
        region=dig(address, "addressRegion"),
        country=dig(address, "addressCountry"),
        postcode=dig(address, "postalCode"),
    )


def _pay(compensation: Any) -> Pay | None:
    first_tier = each(compensation, "compensationTiers", 0, "components")
    for part in (*each(compensation, "summaryComponents"), *first_tier):
        if dig(part, "compensationType") == "Salary":
            return Pay(*map(part.get, ("minValue", "maxValue", "currencyCode", "interval")))
    return None


adapter = Ashby()

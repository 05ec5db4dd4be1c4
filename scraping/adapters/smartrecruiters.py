import re
from typing import Any
from urllib.parse import SplitResult

from scraping.adapters.base import (
    Adapter,
    Entry,
    Page,
    Payload,
    count,
    dig,
    each,
    job_ref,
    sections,
)
from scraping.adapters.keys import checked_id, is_key
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import EmploymentType, Seniority, WorkMode
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.urls import bare_host, segments

API = "https://api.smartrecruiters.com/v1/companies"
JOB = re.compile(r"([0-9]{1,20})(-.*)?")
SECTIONS = ("jobDescription", "qualifications", "additionalInformation", "companyDescription")
# The id `permanent` is labelled "Full-time", and says nothing of the contract's length.
EMPLOYMENT_TYPES: dict[str, EmploymentType] = {
    "contract": "contract",
    "intern": "internship",
    "temporary": "temporary",
}
SENIORITIES: dict[str, Seniority] = {
    "internship": "intern",
    "entry_level": "junior",
    "executive": "executive",
}


class SmartRecruiters(Adapter):
    family = "smartrecruiters"
    label = "SmartRecruiters"
    domains = ("smartrecruiters.com",)
    search_domains = ("jobs.smartrecruiters.com",)
    public_api = True
    risk = "medium"  # the API is documented as open, yet its host's robots.txt disallows it

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        match bare_host(url).removesuffix(".smartrecruiters.com"), segments(url):
            case "api", ["v1", "companies", key, *rest]:
                rest = rest[1:]
            case "jobs" | "careers", ["oneclick-ui" | "external-referrals", "company", key, *_]:
                rest = []
            case "jobs" | "careers", [key, *rest]:
                pass
            case _:
                return None
        if not is_key(key):
            return None
        board = self.board(key.lower(), f"https://jobs.smartrecruiters.com/{key.lower()}")
        job = JOB.fullmatch(rest[0]) if rest else None
        return self._job(board, job[1]) if job else board

    def first_page(self, board: Board) -> Request:
        return self._page(board, 0)

    def discover(self, board: Board, response: Response) -> Page:
        data = response.json()
        items, total = response.job_list(dig(data, "content")), count(dig(data, "totalFound"))
        if total is None:
            raise response.unexpected("a job list without its total")
        offset = response.request.state["offset"] + len(items)
        later = [self._page(board, offset)] if items and offset < total else []
        return Page(items, total, later, doubtful=offset == total == 0)

    def entry(self, board: Board, item: Any) -> Entry | None:
        if item.get("visibility") == "INTERNAL":
            return None
        job = self._job(board, checked_id(item["id"]))
        return Entry(job, item, parse=False, needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        raw = web.get(f"{API}/{job.board.key}/postings/{job.external_id}", robots=False).json()
        if dig(raw, "active") is False:
            raise ScrapeError(Category.GONE, "SmartRecruiters says that the job is not active.")
        if dig(raw, "visibility") == "INTERNAL":
            raise ScrapeError(Category.UNLISTED, "The employer lists this job only internally.")
        return Payload(raw)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        parts = dig(raw, "jobAd", "sections") or {}
        ordered = [parts.get(name) for name in dict.fromkeys([*SECTIONS, *sorted(parts)])]
        where, pay = raw.get("location") or {}, raw.get("compensation")
        custom = [(dig(f, "fieldLabel"), dig(f, "valueLabel")) for f in each(raw, "customField")]
        return [
            Posting(
                title=raw.get("name"),
                description=sections(*((dig(p, "title"), dig(p, "text")) for p in ordered)),
                url=raw.get("postingUrl"),
                language=dig(raw, "language", "code"),
                company=dig(raw, "company", "name"),
                places=[_place(where)],
                work_mode=_work_mode(where),
                employment_type=EMPLOYMENT_TYPES.get(str(dig(raw, "typeOfEmployment", "id"))),
                seniority=SENIORITIES.get(str(dig(raw, "experienceLevel", "id"))),
                pay=Pay(*(dig(pay, name) for name in ("min", "max", "currency", "period"))),
                labels=[("Employment type", dig(raw, "typeOfEmployment", "label")), *custom],
                industry=dig(raw, "industry", "label"),
                department=dig(raw, "department", "label"),
                apply_url=raw.get("applyUrl"),
                posted_at=raw.get("releasedDate"),
            )
        ]

    def _page(self, board: Board, offset: int) -> Request:
        url = f"{API}/{board.key}/postings?limit=100&offset={offset}"
        return Request(url=url, state={"offset": offset})

    def _job(self, board: Board, job_id: str) -> JobRef:
        return job_ref(board, f"{board.url}/{job_id}", job_id)


def _place(where: Any) -> Place:
    name = ", ".join(filter(None, map(str.strip, str(dig(where, "fullLocation") or "").split(","))))
    parts = ("city", "region", "country", "postalCode", "latitude", "longitude")
    return Place(name, *(dig(where, part) for part in parts))


def _work_mode(where: Any) -> WorkMode | None:
    if dig(where, "hybrid") is True:
        return "hybrid"
    return "remote" if dig(where, "remote") is True else None


adapter = SmartRecruiters()

import re
from datetime import datetime
from typing import Any
from urllib.parse import SplitResult, urlencode

from scraping.adapters.base import Entry, Payload, job_ref
from scraping.adapters.keys import checked_id, is_key
from scraping.adapters.paging import Filters, Results, Search, SearchAdapter
from scraping.adapters.payloads import count, dig, each, sections
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import EmploymentType, Seniority, WorkMode
from scraping.countries import Countries
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.urls import bare_host, segments

API = "https://api.smartrecruiters.com/v1/companies"
PAGE = 100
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


class SmartRecruiters(SearchAdapter):
    family = "smartrecruiters"
    label = "SmartRecruiters"
    domains = ("smartrecruiters.com",)
    search_domains = ("jobs.smartrecruiters.com",)
    public_api = True
    issues_requisitions = True
    empty_is_doubtful = True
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

    def request(self, board: Board, filters: Filters, offset: int) -> Request:
        query = urlencode({"limit": PAGE, "offset": offset, **filters}, doseq=True, safe=":")
        return Request(url=f"{API}/{board.key}/postings?{query}")

    def recent_page(self, board: Board, since: datetime) -> Request:
        return self.search(board, Search({"releasedAfter": [f"{since:%Y-%m-%d}T00:00:00.000Z"]}))

    def results(self, response: Response) -> Results:
        data = response.json()
        return Results(response.job_list(dig(data, "content")), count(dig(data, "totalFound")))

    def narrow(self, found: Results, countries: Countries) -> list[Filters] | None:
        # It takes one country at a time, so a short listing is cheaper to read whole.
        if (found.total or 0) <= len(found.items) * len(countries.codes):
            return None
        return [{"country": [code.lower()]} for code in sorted(countries.codes)]

    def entry(self, board: Board, item: Any) -> Entry | None:
        if item.get("visibility") == "INTERNAL":
            return None
        job = self._job(board, checked_id(item["id"]))
        countries = [dig(item, "location", "country")]
        return Entry(job, item, parse=False, needs_detail=True, countries=countries)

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
                requisition=_requisition(raw),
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

    def _job(self, board: Board, job_id: str) -> JobRef:
        return job_ref(board, f"{board.url}/{job_id}", job_id)


def _requisition(raw: Any) -> str | None:
    """One job's postings share its id: those for other languages, and for other addresses."""
    spot = [dig(raw, "location", name) for name in ("latitude", "longitude")]
    return f"{raw['jobId']} {spot}" if raw.get("jobId") else None


def _place(where: Any) -> Place:
    name = ", ".join(filter(None, map(str.strip, str(dig(where, "fullLocation") or "").split(","))))
    parts = ("city", "region", "country", "postalCode", "latitude", "longitude")
    return Place(name, *(dig(where, part) for part in parts))


def _work_mode(where: Any) -> WorkMode | None:
    if dig(where, "hybrid") is True:
        return "hybrid"
    return "remote" if dig(where, "remote") is True else None


adapter = SmartRecruiters()

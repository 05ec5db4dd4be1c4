"""One XML feed for each language. All list the same jobs, with text only where it is translated."""

import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import SplitResult, urlsplit

from lxml import etree

from scraping.adapters.base import Entry, Page, Payload, job_ref
from scraping.adapters.feeds import FeedBoard, lenient_xml
from scraping.adapters.keys import checked_id, is_key
from scraping.adapters.payloads import dig, each, sections
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import EmploymentType, Experience, Seniority
from scraping.fetch.response import Response
from scraping.fetch.web import REDIRECTS, Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.pages.classify import classify
from scraping.pages.reader import JobPageAdapter
from scraping.urls import bare_host

HOST = re.compile(r"([^.]+)\.jobs\.personio\.(?:de|com)")
JOB = re.compile(r"/job/([0-9]{1,20})(?:[-/]|$)")
LANGUAGES = ("de", "en", "fr", "it")
RARE_LANGUAGES = ("es", "nl", "pt")  # asked for only while a job has no text
ABSENT = (*REDIRECTS, 404)  # an unknown tenant is sent to the vendor's own site
EMPLOYMENT_TYPES: dict[str, EmploymentType] = {
    "permanent": "permanent",
    "temporary": "temporary",
    "fixed_term": "temporary",
    "freelance": "contract",
    "intern": "internship",
}
SENIORITIES: dict[str, Seniority] = {"entry-level": "junior", "executive": "executive"}


class Personio(FeedBoard):
    family = "personio"
    label = "Personio"
    domains = search_domains = ("jobs.personio.de", "jobs.personio.com")
    public_api = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if not (host := HOST.fullmatch(bare_host(url))) or not is_key(host[1]):
            return None
        board = self.board(host[1], f"https://{host[1]}.jobs.personio.de")
        job = JOB.match(url.path)
        return _job(board, job[1], f"https://{host[0]}/job/{job[1]}") if job else board

    def load(self, board: Board, request: Request, web: Web) -> Response:
        for site in (board.url, f"https://{board.key}.jobs.personio.com"):
            response = web.send(Request(url=f"{site}/xml", allow=ABSENT), robots=False)
            if response.status not in ABSENT:
                listing = _in_all_languages(board, response, web)
                break
        else:  # some tenants switch the feed off
            response = web.send(Request(url=board.url, allow=(307,)))
            listing = {"jobs": _linked_jobs(response), "is_page": True}
        return replace(response, request=request, body=json.dumps(listing).encode())

    def discover(self, board: Board, response: Response) -> Page:
        listing = response.json()
        gap = Problem.model_validate(listing["gap"]) if "gap" in listing else None
        return Page(listing["jobs"], gap=gap, doubtful="is_page" in listing and not listing["jobs"])

    def entry(self, board: Board, item: Any) -> Entry:
        has_ad = "versions" in item
        job = _job(board, checked_id(item["id"]))
        return Entry(job, item, parse=has_ad and "wait" not in item, needs_detail=not has_ad)

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        found = super().fetch(job, web)
        is_a_link = isinstance(found, Payload) and found.raw.keys() == {"id"}
        return JobPageAdapter.fetch(self, job, web) if is_a_link else found

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "versions" not in raw:
            return super().parse(job, raw)
        written = [version for version in raw["versions"] if _text(version)]
        return [_posting(job, version) for version in written or raw["versions"][:1]]


def _in_all_languages(board: Board, default: Response, web: Web) -> dict[str, Any]:
    jobs: dict[str, dict[str, Any]] = {}

    def take(response: Response, language: str) -> None:
        root = lenient_xml(response)
        if root.tag != "workzag-jobs":
            raise response.unexpected("a feed without the job list")
        for position in map(_position, root.iterchildren("position")):
            job = jobs.setdefault(str(position["id"]), {"id": position["id"], "versions": []})
            if _text(position) not in map(_text, job["versions"]):
                job["versions"].append(position | {"language": language})

    take(default, "")
    for language in (*LANGUAGES, *RARE_LANGUAGES):
        if language in RARE_LANGUAGES and all(
            any(map(_text, j["versions"])) for j in jobs.values()
        ):
            break
        request = Request(url=f"{default.url}?language={language}", allow=(*ABSENT, 400))
        try:
            if (response := web.send(request, robots=False)).status == 200:
                take(response, language)
        except ScrapeError as error:
            # A stored job waits for a whole read, or its missing translations would be withdrawn.
            for job_id, job in jobs.items():
                if job_id.isdecimal() and _job(board, job_id).id in web.message.known:
                    job["wait"] = True
            return {"jobs": list(jobs.values()), "gap": error.problem.model_dump()}
    return {"jobs": list(jobs.values())}


def _position(element: etree._Element) -> dict[str, Any]:
    # `name` and `office` occur further down too.
    own: dict[str, Any] = {str(child.tag): (child.text or "").strip() for child in element}
    parts = element.iterfind("jobDescriptions/jobDescription")
    return own | {
        "id": own.get("id"),
        "jobDescriptions": [(p.findtext("name"), p.findtext("value", "").strip()) for p in parts],
        "additionalOffices": [office.text for office in element.iterfind("additionalOffices/*")],
        "salaryInformation": {str(e.tag): e.text for e in element.iterfind("salaryInformation/*")},
    }


def _linked_jobs(response: Response) -> list[dict[str, str]]:
    if response.status == 307 or not HOST.fullmatch(bare_host(urlsplit(response.url))):
        raise ScrapeError(Category.GONE, "Personio hosts no such careers site.")
    classify(response, "listing").check()
    links = (response.document.resolve(a.get("href", "")) for a in response.document.root.iter("a"))
    return [{"id": job[1]} for url in links if (job := JOB.match(urlsplit(url).path))]


def _text(position: dict[str, Any]) -> str:
    return sections(*position["jobDescriptions"])


def _posting(job: JobRef, position: dict[str, Any]) -> Posting:
    language, pay = position["language"], position["salaryInformation"]
    offices = [position.get("office"), *each(position, "additionalOffices")]
    return Posting(
        title=position.get("name"),
        description=_text(position),
        url=f"{job.identity_url}?language={language}" if language else None,
        language=language,
        company=position.get("subcompany"),
        places=[Place(office) for office in offices],
        employment_type=EMPLOYMENT_TYPES.get(position.get("employmentType", "")),
        seniority=SENIORITIES.get(position.get("seniority", "")),
        experience=_experience(position.get("yearsOfExperience", "")),
        pay=Pay(*(dig(pay, name) for name in ("min", "max", "currencyCode", "type"))),
        labels=[("Schedule", position.get("schedule"))],
        department=position.get("department"),
        posted_at=position.get("createdAt"),
    )


def _experience(band: str) -> Experience | None:
    match band.split("-"):
        case ["lt", years] if years.isdecimal():
            return {"min_years": 0, "max_years": int(years)}
        case ["gt", years] if years.isdecimal():
            return {"min_years": int(years)}
        case [low, high] if low.isdecimal() and high.isdecimal():
            return {"min_years": int(low), "max_years": int(high)}
    return None


def _job(board: Board, job_id: str, url: str = "") -> JobRef:
    return job_ref(board, f"{board.url}/job/{job_id}", job_id, url)


adapter = Personio()

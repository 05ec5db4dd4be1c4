import re
from typing import Any
from urllib.parse import SplitResult

from scraping.adapters.base import Entry, Page, Payload, job_ref
from scraping.adapters.keys import UUID
from scraping.adapters.payloads import count, dig, percentages, sections
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.pages.reader import JobPageAdapter
from scraping.urls import segments

SITE = "https://ohws.prospective.ch"
API = f"{SITE}/public/v1"
BRANDED = re.compile(
    r"/careercenter/([0-9]{1,12})/(?:assets/|[\w./-]{1,200}\.(?:css|js|png|svg|ico)\b)"
)
TEXTS = ("introduction", "tasks", "requirements", "benefits", "benefits_2", "company_profil")
# The application link often names the job in the employer's ATS, or is only its number.
ID_IN_THE_ATS = re.compile(r"(?:^|[?&](?:id|idOffre|career_job_req_id)=)(\d{3,20})(?:&|$)")
LABELS = {
    "pensum": "Pensum",
    "employment_type": "Employment type",
    "role": "Position type",
    "salary": "Salary",
}
NO_END = 9  # years: an ad without a deadline is given ten


class Prospective(JobPageAdapter):
    family = "prospective"
    label = "Prospective"
    domains = ("prospective.ch",)
    search_domains = ("ohws.prospective.ch",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        match segments(url):
            case ["public", _, "careercenter" | "medium", key, *_] if key.isascii() and count(key):
                return self._board(key)
            case ["public", _, "jobs" | "redirect", viewkey, *_] if UUID.fullmatch(viewkey):
                return _job(self.board("", SITE), viewkey)  # its URL names no employer
        return None

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        return [self._board(key) for key in dict.fromkeys(BRANDED.findall(html))]

    def embedded_id(self, url: SplitResult) -> str:
        match segments(url):
            case [_, _, viewkey] if UUID.fullmatch(viewkey):
                return viewkey.lower()
        return ""

    def first_page(self, board: Board) -> Request:
        return _page(board, 0)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        if not board.key:
            message = "A Prospective job's URL does not name its board. Add the careers page."
            raise ScrapeError(Category.NEEDS_SETUP, message)
        return super().load(board, request, web)

    def discover(self, board: Board, response: Response) -> Page:
        data = response.json()
        items, total = response.job_list(dig(data, "jobs")), count(dig(data, "total"))
        if total is None:
            raise response.unexpected("a job list without its total")
        offset = response.request.state["offset"] + len(items)
        later = [_page(board, offset)] if items and offset < total else []
        return Page(items, total, next=later, doubtful=offset == total == 0)

    def entry(self, board: Board, item: Any) -> Entry:
        if not UUID.fullmatch(item["viewkey"]):
            raise ValueError("it has no usable id")
        # Dotted names are flat keys, and each tenant fills others.
        stated = {name.removeprefix("sza_"): v for name, v in (item.get("szas") or {}).items()}
        facts = {name: value for name, value in stated.items() if not name.startswith("contact")}
        job = _job(board, item["viewkey"], dig(item, "links", "directlink"))
        return Entry(job, item | {"szas": facts}, needs_detail=not _text(facts))

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        return super().fetch(job.model_copy(update={"url": job.identity_url}), web)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "szas" not in raw:
            return super().parse(job, raw)
        facts, start, end = raw["szas"], raw.get("start_date"), raw.get("end_date")
        years = (count(str(end)[:4]) or 0) - (count(str(start)[:4]) or 0)
        filters = raw.get("attributes") if isinstance(raw.get("attributes"), dict) else {}
        return [
            Posting(
                title=raw.get("title") or facts.get("title"),
                description=_text(facts),
                teaser=not _text(facts),
                requisition=_requisition(facts),
                language=raw.get("language"),
                places=[_place(facts)],
                workload=percentages(facts.get("pensum.min"), facts.get("pensum.max")),
                labels=[
                    *((label, facts.get(name)) for name, label in LABELS.items()),
                    *(("", values) for values in filters.values() if ":" not in str(values)),
                ],
                industry=facts.get("industry"),
                department=facts.get("field_of_activity") or facts.get("department"),
                apply_url=facts.get("apply_link"),
                source_job_id=raw.get("id"),
                posted_at=start,
                updated_at=raw.get("last_modification_timestamp"),
                valid_through=end if years < NO_END else None,
            )
        ]

    def _board(self, key: str) -> Board:
        return self.board(key, f"{API}/careercenter/{key}")


def _page(board: Board, offset: int) -> Request:
    # `lang` sets the language of the filters' labels: ads of every language come.
    url = f"{API}/medium/{board.key}/jobs?lang=de&offset={offset}&limit=100"
    return Request(url=url, state={"offset": offset})


def _job(board: Board, viewkey: str, url: object = None) -> JobRef:
    return job_ref(board, f"{API}/jobs/{viewkey.lower()}", viewkey.lower(), url)


def _text(facts: dict[str, Any]) -> str:
    return sections(*((None, facts.get(name)) for name in TEXTS))


def _requisition(facts: dict[str, Any]) -> Any:
    """Not `hk_id`, which unrelated jobs share."""
    return facts.get("reference_code") or dig(ID_IN_THE_ATS.search(str(facts.get("apply_link"))), 1)


def _place(facts: dict[str, Any]) -> Place:
    for group in ("location", "workplace"):
        if facts.get(f"{group}.city"):
            parts = ("city", "region", "country", "zip")
            return Place(None, *(facts.get(f"{group}.{part}") for part in parts))
    name = facts.get("location") or facts.get("workplace")
    return Place(name, region=facts.get("location.region"), country=facts.get("location.country"))


adapter = Prospective()

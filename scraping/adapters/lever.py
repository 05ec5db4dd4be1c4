from typing import Any
from urllib.parse import SplitResult

from scraping.adapters.base import Adapter, Entry, Page, Payload, job_ref
from scraping.adapters.keys import UUID, checked_id, is_key
from scraping.adapters.payloads import dig, each, sections, work_mode
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.normalize.text import text_to_html
from scraping.urls import bare_host, segments

JSON = {"Accept": "application/json"}


class Lever(Adapter):
    family = "lever"
    label = "Lever"
    domains = ("lever.co",)
    search_domains = ("jobs.lever.co", "jobs.eu.lever.co")
    public_api = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        service, _, instance = bare_host(url).partition(".")
        match service, segments(url):
            case ("jobs", [key, *rest]) | ("api", ["v0", "postings", key, *rest]):
                if instance not in ("lever.co", "eu.lever.co") or not is_key(key):
                    return None
            case _:
                return None
        # The key is case-sensitive, and the EU instance is a world of its own.
        board = self.board(key, f"https://jobs.{instance}/{key}")
        return self._job(board, rest[0]) if rest and UUID.fullmatch(rest[0]) else board

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{_api(board)}?mode=json", headers=JSON)

    def discover(self, board: Board, response: Response) -> Page:
        return Page(response.job_list(response.json()))

    def entry(self, board: Board, item: Any) -> Entry:
        return Entry(self._job(board, checked_id(item["id"]), item.get("hostedUrl")), item)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        request = Request(url=f"{_api(job.board)}/{job.external_id}", headers=JSON, allow=(404,))
        response = web.send(request, robots=False)
        if response.status != 404:
            return Payload(response.json())
        # A confidential posting is unknown to the API while its page is live.
        web.get(job.identity_url)
        raise ScrapeError(Category.UNLISTED, "The employer has not listed this job publicly.")

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        primary = dig(raw, "categories", "location")
        others = each(raw, "categories", "allLocations")
        lists = [(dig(part, "text"), dig(part, "content")) for part in each(raw, "lists")]
        pay = raw.get("salaryRange")
        return [
            Posting(
                title=raw.get("text"),
                description=sections(
                    (None, _markup(raw, "description")),
                    *lists,
                    (None, _markup(raw, "salaryDescription")),
                    (None, _markup(raw, "additional")),
                ),
                url=raw.get("hostedUrl"),
                places=[Place(primary, country=raw.get("country")), *map(Place, others)],
                work_mode=work_mode(raw.get("workplaceType")),
                pay=Pay(*(dig(pay, name) for name in ("min", "max", "currency", "interval"))),
                labels=[("Employment type", dig(raw, "categories", "commitment"))],
                department=dig(raw, "categories", "department") or dig(raw, "categories", "team"),
                apply_url=raw.get("applyUrl"),
                posted_at=raw.get("createdAt"),
            )
        ]

    def _job(self, board: Board, job_id: str, url: object = None) -> JobRef:
        return job_ref(board, f"{board.url}/{job_id.lower()}", job_id.lower(), url)


def _api(board: Board) -> str:
    instance = "eu.lever.co" if board.url.startswith("https://jobs.eu.") else "lever.co"
    return f"https://api.{instance}/v0/postings/{board.key}"


def _markup(raw: Any, name: str) -> Any:
    return raw.get(name) or text_to_html(raw.get(f"{name}Plain"))


adapter = Lever()

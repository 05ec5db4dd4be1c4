from typing import Any
from urllib.parse import SplitResult

from scraping.adapters.base import Adapter, Entry, Page, Payload, job_ref
from scraping.adapters.keys import checked_id, is_key
from scraping.adapters.payloads import count, dig, each
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.urls import bare_host, parameter, segments

API = "https://boards-api.greenhouse.io/v1/boards"  # it serves EU boards too
WORK_MODE_ONLY = ("hybrid", "on-site", "onsite", "in-office")


class Greenhouse(Adapter):
    family = "greenhouse"
    label = "Greenhouse"
    domains = ("greenhouse.io",)
    search_domains = (
        "job-boards.greenhouse.io",
        "job-boards.eu.greenhouse.io",
        "boards.greenhouse.io",
    )
    public_api = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        rest: list[str] = []
        match bare_host(url).split(".")[0], segments(url):
            case "boards" | "job-boards", ["embed", *_]:
                key = parameter(url, "for")
            case "boards" | "job-boards", [key, *rest]:
                pass
            case "boards-api" | "api", ["v1", "boards", key, *rest]:
                pass
            case _:
                return None
        if not is_key(key):
            return None
        board = self.board(key.lower(), f"https://job-boards.greenhouse.io/{key.lower()}")
        job_id = rest[1] if len(rest) > 1 and rest[0] == "jobs" else self.embedded_id(url)
        return self._job(board, job_id) if _is_id(job_id) else board

    def embedded_id(self, url: SplitResult) -> str:
        # In the application form's URL, `token` is the job and not the board.
        job_id = parameter(url, "token" if url.path == "/embed/job_app" else "gh_jid")
        return job_id if _is_id(job_id) else ""

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{API}/{board.key}/jobs?content=true&pay_transparency=true")

    def discover(self, board: Board, response: Response) -> Page:
        data = response.json()
        return Page(response.job_list(dig(data, "jobs")), total=count(dig(data, "meta", "total")))

    def entry(self, board: Board, item: Any) -> Entry:
        return Entry(self._job(board, checked_id(item["id"]), item.get("absolute_url")), item)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        url = f"{API}/{job.board.key}/jobs/{job.external_id}?pay_transparency=true"
        return Payload(web.get(url, robots=False).json())

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        labels = [(dig(m, "name"), dig(m, "value")) for m in each(raw, "metadata")]
        names = [dig(raw, "location", "name")]
        if str(names[0] or "").strip().lower() in ("", *WORK_MODE_ONLY):
            labels.append(("Location", names[0]))
            names = [dig(o, "location") or dig(o, "name") for o in each(raw, "offices")]
        return [
            Posting(
                title=raw.get("title"),
                description=raw.get("content"),
                url=raw.get("absolute_url"),
                requisition=raw.get("internal_job_id"),
                language=raw.get("language"),
                company=raw.get("company_name"),
                places=[Place(name) for name in names],
                pay=_pay(dig(raw, "pay_input_ranges", 0)),
                labels=labels,
                department=dig(raw, "departments", 0, "name"),
                posted_at=raw.get("first_published"),
                updated_at=raw.get("updated_at"),
                valid_through=raw.get("application_deadline"),
            )
        ]

    def _job(self, board: Board, job_id: str, url: object = None) -> JobRef:
        return job_ref(board, f"{board.url}/jobs/{job_id}", job_id, url)


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) < 20


def _pay(stated: Any) -> Pay:
    low, high = (count(dig(stated, name)) or 0 for name in ("min_cents", "max_cents"))
    # The API has no period, but a range's title often names one: "Annual Salary".
    return Pay(low / 100, high / 100, dig(stated, "currency_type"), dig(stated, "title"))


adapter = Greenhouse()

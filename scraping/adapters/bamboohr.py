import re
from typing import Any
from urllib.parse import SplitResult, urlsplit

from scraping.adapters.base import Adapter, Entry, Page, Payload, job_ref
from scraping.adapters.keys import checked_id, subdomain
from scraping.adapters.optional import if_offered
from scraping.adapters.payloads import count, dig
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import WorkMode
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.urls import parameter, segments

WIDGET = re.compile(r"""data-domain=["']([\w-]+\.bamboohr\.com)""")
JOB_ID = re.compile(r"[0-9]{1,12}")
WORK_MODES: dict[str, WorkMode] = {"0": "onsite", "1": "remote", "2": "hybrid"}


class BambooHR(Adapter):
    family = "bamboohr"
    label = "BambooHR"
    domains = search_domains = ("bamboohr.com",)

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if not (key := subdomain(url, "bamboohr.com")):
            return None
        board = self.board(key, f"https://{key}.bamboohr.com/careers")
        match segments(url):
            case ["careers", job_id, *_] | ["hiring", "jobs", job_id]:
                pass
            case ["jobs", "view.php"]:
                job_id = parameter(url, "id")
            case [] | ["careers" | "jobs", *_] | ["js", "embed.js" | "jobs2.php"]:
                return board
            case _:  # a logo, or the employer's own HR pages
                return None
        return self._job(board, job_id) if JOB_ID.fullmatch(job_id) else board

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        found = (self.detect(urlsplit(f"https://{host}")) for host in WIDGET.findall(html))
        return [board for board in found if isinstance(board, Board)]

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{board.url}/list")

    def load(self, board: Board, request: Request, web: Web) -> Response:
        response = web.send(request.model_copy(update={"allow": (*request.allow, 302)}))
        if response.status == 302:  # to the vendor's home page, or to a login
            raise ScrapeError(Category.GONE, "BambooHR does not publish this page.")
        return response

    def discover(self, board: Board, response: Response) -> Page:
        data = response.json()
        return Page(response.job_list(dig(data, "result")), count(dig(data, "meta", "totalCount")))

    def entry(self, board: Board, item: Any) -> Entry:
        job, countries = self._job(board, checked_id(item["id"])), [_place(item).country]
        return Entry(job, item, parse=False, needs_detail=True, countries=countries)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        response = self.load(job.board, Request(url=f"{job.identity_url}/detail"), web)
        raw = response.json()["result"]["jobOpening"]
        if raw.get("jobOpeningStatus", "Open") != "Open":
            raise ScrapeError(Category.GONE, "BambooHR says that the job is not open.")
        return Payload(raw | {"company": _company(job.board, web)})

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        return [
            Posting(
                title=raw.get("jobOpeningName"),
                description=raw.get("description"),
                company=raw.get("company"),
                places=[_place(raw)],
                work_mode=WORK_MODES.get(str(raw.get("locationType"))),
                labels=[
                    ("Employment type", raw.get("employmentStatusLabel")),
                    ("Experience level", raw.get("minimumExperience")),
                    ("Compensation", raw.get("compensation")),
                ],
                department=raw.get("departmentLabel"),
                posted_at=raw.get("datePosted"),
            )
        ]

    def _job(self, board: Board, job_id: str) -> JobRef:
        return job_ref(board, f"{board.url}/{job_id}", job_id)


def _place(job: Any) -> Place:
    """An office is under `location`, any other place under `atsLocation`."""
    where = job.get("location" if dig(job, "location", "city") else "atsLocation")
    return Place(
        city=dig(where, "city"),
        region=dig(where, "state") or dig(where, "province"),
        country=dig(where, "addressCountry") or dig(where, "country"),
        postcode=dig(where, "postalCode"),
    )


def _company(board: Board, web: Web) -> Any:
    """Asked for once in a task."""
    url = f"{board.url}/company-info/"
    if url not in web.listings and not board.config.get("company"):
        response = if_offered(web, Request(url=url))
        is_data = response and response.body.lstrip().startswith(b"{")
        web.listings[url] = dig(response.json(), "result", "name") if response and is_data else None
    return web.listings.get(url)


adapter = BambooHR()

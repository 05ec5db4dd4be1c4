"""jobs.ch and jobup.ch, which share their ads. Their terms forbid unpermitted reading."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from scraping.adapters.base import Authority, Entry, Page, Payload, job_ref
from scraping.adapters.keys import UUID
from scraping.adapters.optional import if_offered
from scraping.adapters.payloads import count, dig, each, percentages
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import EmploymentType
from scraping.fetch.response import Response
from scraping.fetch.routes import fetch_page
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting
from scraping.pages.classify import classify
from scraping.pages.reader import JobPageAdapter, extract, read_posting
from scraping.urls import bare_host, plain_form, segments

ADS = {"jobs.ch": "de/stellenangebote", "jobup.ch": "fr/emplois"}
SEARCHES = ("stellenangebote", "offres-emplois", "vacancies", "emplois", "jobs")
EMPLOYERS = ("firmen", "entreprises", "enterprises", "companies", "societes")
EMPLOYER_ID = re.compile(rf"({UUID.pattern}|[0-9]{{1,12}})(?:-|$)")
STATE = re.compile(r"__(?:INIT|REACT_QUERY_STATE)__ ?= ?(?=\{)")
FACTS = (
    "employmentGrades",
    "employmentTypeIds",
    "externalUrl",
    "languageSkills",
    "publicationEndDate",
)
EMPLOYMENT_TYPES: dict[str, EmploymentType] = {
    "1": "temporary",
    "2": "contract",
    "3": "internship",
    "5": "permanent",
    "6": "apprenticeship",
}


class JobsCh(JobPageAdapter):
    family = "jobs-ch"
    label = "jobs.ch and jobup.ch"
    domains = tuple(ADS)
    authority = Authority.AGGREGATOR
    risk = "high"
    needs_permission = True
    lists_everything = False
    max_pages = 100

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if (host := bare_host(url)) not in ADS:
            return None
        match segments(url):
            case [_, _, "detail", job_id, *_] if UUID.fullmatch(job_id):
                return _job(self.board("", f"https://www.{host}"), job_id, url.geturl())
            case [_, kind, name, *_] if kind in EMPLOYERS and (found := EMPLOYER_ID.match(name)):
                folder = "de/firmen" if host == "jobs.ch" else "fr/societes"
                return self.board(
                    f"employer/{found[1]}", f"https://www.{host}/{folder}/{found[1]}/"
                )
            case [_, kind, *_] if kind in SEARCHES:
                query = urlencode([pair for pair in parse_qsl(url.query) if pair[0] != "page"])
                search = SplitResult("https", f"www.{host}", f"{url.path.rstrip('/')}/", query, "")
            case [] | [_]:
                search = urlsplit(f"https://www.{host}/{ADS[host]}/")
            case _:
                return None
        return self.board(plain_form(search), search.geturl())

    def rate_key(self, board: Board) -> str:
        return "jobs.ch"

    def first_page(self, board: Board) -> Request:
        return _api_page(board, 1) if _api_filter(board) is not None else _web_page(board, 1)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        if request.state == {"page": 1, "is_api": True} and "companyIds" not in request.url:
            return if_offered(web, request) or web.send(_web_page(board, 1))
        return web.send(request)

    def discover(self, board: Board, response: Response) -> Page:
        if is_api := response.request.state["is_api"]:
            counts = response.json()
            items = response.job_list(dig(counts, "documents"))
        else:
            classify(response, "listing").check()
            found = next(
                (dig(state, "vacancy", "results", "main") for state in _states(response)), None
            )
            items, counts = response.job_list(dig(found, "results")), dig(found, "meta")
        number = response.request.state["page"]
        has_more = items and number < (count(dig(counts, "numPages")) or 0)
        # A search changes while it is read, so its total is not held against it.
        later = (_api_page if is_api else _web_page)(board, number + 1)
        return Page(items, next=[later] if has_more else [])

    def entry(self, board: Board, item: Any) -> Entry:
        if not UUID.fullmatch(item["id"]):
            raise ValueError("it has no usable id")
        host = bare_host(urlsplit(board.url))
        job = _job(board, item["id"], f"https://www.{host}/{ADS[host]}/detail/{item['id']}/")
        signs = {name: item.get(name) for name in ("title", "place", "publicationDate")}
        return Entry(job, signs, parse=False, needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        response = fetch_page(web, Request(url=job.url), "job")
        if job.external_id not in response.url.lower():
            classify(response).check()
            raise ScrapeError(Category.GONE, "The ad now leads to a list of other jobs.")
        own = (
            r
            for state in _states(response)
            for r in _records(state)
            if r.get("id") == job.external_id
        )
        record = max(own, key=len, default={})
        stated = {name: record.get(name) for name in FACTS}
        if link := dig(record, "applicationOptions", "externalUrl"):
            stated["externalUrl"] = link
        # The facts beside the ad include the portal's own estimate of the pay.
        return Payload(extract(response) | {"stated": stated, "facts": []}, route=response.route)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        posting, stated = read_posting(raw), raw["stated"]
        grades, kinds = each(stated, "employmentGrades"), each(stated, "employmentTypeIds")
        posting.workload = percentages(dig(grades, 0), dig(grades, -1))
        posting.employment_type = EMPLOYMENT_TYPES.get(str(kinds[0])) if len(kinds) == 1 else None
        posting.languages_required = [dig(s, "language") for s in each(stated, "languageSkills")]
        posting.valid_through = posting.valid_through or stated["publicationEndDate"]
        posting.apply_url = stated["externalUrl"]
        return [posting]


def _api_filter(board: Board) -> dict[str, str] | None:
    """The search API has more jobs on a page, but only two of its filters are known."""
    if board.key.startswith("employer/"):
        return {"companyIds": board.key.partition("/")[2]}
    url = urlsplit(board.url)
    given = dict(parse_qsl(url.query))
    if len(segments(url)) > 2 or given.keys() - {"term"}:
        return None
    return {"query": given["term"]} if given else {}


def _api_page(board: Board, number: int) -> Request:
    query = urlencode({**(_api_filter(board) or {}), "page": number, "rows": 100})
    url = f"https://job-search-api.{bare_host(urlsplit(board.url))}/search?{query}"
    return Request(url=url, state={"page": number, "is_api": True})


def _web_page(board: Board, number: int) -> Request:
    later = f"{'&' if '?' in board.url else '?'}page={number}" if number > 1 else ""
    return Request(url=board.url + later, state={"page": number, "is_api": False})


def _job(board: Board, job_id: str, url: str) -> JobRef:
    identity = f"https://www.jobs.ch/{ADS['jobs.ch']}/detail/{job_id.lower()}/"
    return job_ref(board, identity, job_id.lower(), url)


def _states(response: Response) -> Iterator[Any]:
    """The data that the page hands to its scripts. It is JSON, but for `undefined`."""
    markup = re.sub(r"(?<=[:,\[ ])undefined(?=[,}\]])", "null", response.document.html)
    for start in STATE.finditer(markup):
        with suppress(ValueError):
            yield json.JSONDecoder().raw_decode(markup, start.end())[0]


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _records(part)


adapter = JobsCh()

"""The older portal, `career{N}.successfactors.eu`. One XML feed holds all of a company's ads."""

import re
from typing import Any
from urllib.parse import SplitResult, urlencode, urlsplit

from scraping.adapters.base import Adapter, Entry, Page, job_ref
from scraping.adapters.keys import checked_id, is_key
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.normalize.posting import Place, Posting
from scraping.normalize.text import clean_line
from scraping.pages.document import decode
from scraping.urls import bare_host, parameter

HOST = re.compile(r"career[\w-]*\.(successfactors|sapsf)\.(com|eu)")
# The feed is often not well-formed: it has nameless tags and bare ampersands.
ELEMENT = re.compile(r"<([\w-]+)>\s*(?:<!\[CDATA\[(.*?)(?:\]\]>|\Z)|([^<]*))", re.DOTALL)
SLASHED = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")
TEXT, POSTED = "Job-Description", "Posted-Date"
# Each company chooses and names its fields.
NAMES = {
    "place": r"(job |work |geographic |primary )?locations?|standort|(arbeits|einsatz)?ort"
    r"|lieu( de travail)?|luogo( di lavoro)?",
    "city": "city|stadt|ville|città",
    "region": "state|region|kanton|canton|bundesland",
    "country": r"(country|land|pays|paese)\b.*",
    "company": "company ?(name)?|legal entity|unternehmen|gesellschaft|société",
    "department": "department|(job )?(function|category)|abteilung|(fach)?bereich|département",
}


class Portal(Adapter):
    family = "successfactors"
    label = "SuccessFactors"
    domains = ("successfactors.com", "successfactors.eu", "sapsf.com", "sapsf.eu")

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        host, company = (
            bare_host(url),
            parameter(url, "company") or parameter(url, "career_company"),
        )
        if not (HOST.fullmatch(host) and is_key(company)):
            return None
        board = self.board(f"{host}/{company}", f"https://{host}/career?company={company}")
        job_id = parameter(url, "career_job_req_id") or parameter(url, "jobId")
        return _job(board, job_id) if is_key(job_id) else board

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{board.url}&career_ns=job_listing_summary&resultType=XML")

    def discover(self, board: Board, response: Response) -> Page:
        feed = decode(response.body, response.headers.get("Content-Type", ""))
        if "<Job-Listing" not in feed and "<html" in feed.lower():
            raise ScrapeError(Category.GONE, "SuccessFactors has no job feed for this company.")
        if not re.search(r"</Job-Listing>|<Job-Listing\s*/>", feed[-200:]):
            raise response.unexpected("a cut feed")
        jobs = _jobs_in(feed)
        dates = [(job, found) for job in jobs if (found := SLASHED.fullmatch(job.get(POSTED, "")))]
        if any(int(date[2]) > 12 for _, date in dates):  # so the month comes first in all of them
            for job, date in dates:
                job[POSTED] = f"{date[3]}-{date[1]}-{date[2]}"
        return Page(jobs)

    def entry(self, board: Board, item: Any) -> Entry:
        return Entry(_job(board, checked_id(item["ReqId"])), item)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        found = {
            kind: next((raw[n] for n in sorted(raw) if re.fullmatch(names, n, re.IGNORECASE)), None)
            for kind, names in NAMES.items()
        }
        return [
            Posting(
                title=raw.get("JobTitle"),
                description=raw.get(TEXT),
                company=found["company"],
                places=[Place(*(found[part] for part in ("place", "city", "region", "country")))],
                labels=[
                    (name, raw[name]) for name in sorted(raw) if name not in ("JobTitle", TEXT)
                ],
                department=found["department"],
                posted_at=raw.get(POSTED),
            )
        ]


def is_portal(board: Board) -> bool:
    return bool(HOST.fullmatch(bare_host(urlsplit(board.url))))


def _job(board: Board, job_id: str) -> JobRef:
    query = urlencode({"career_ns": "job_listing", "career_job_req_id": job_id})
    return job_ref(board, f"{board.url}&{query}", job_id)


def _jobs_in(feed: str) -> list[dict[str, str]]:
    """Each job's elements by name, and its `<label>` and `<value>` pairs by label."""
    jobs: list[dict[str, str]] = []
    label = ""
    for tag, verbatim, escaped in ELEMENT.findall(feed):
        text = (verbatim or escaped).strip()
        if tag == "Job":
            jobs.append({})
        elif tag == "label":
            label = clean_line(text)
        elif jobs and text:
            jobs[-1].setdefault(label if tag == "value" else tag, text)
    return jobs

"""The older portal, `career{N}.successfactors.eu`. One XML feed a locale holds all its ads."""

import re
from operator import methodcaller
from typing import Any
from urllib.parse import SplitResult, urlencode, urlsplit

from scraping.adapters.base import Adapter, Entry, Page, job_ref
from scraping.adapters.keys import checked_id, is_key
from scraping.adapters.locales import OUR_KEYS, Feeds, Record, as_listing, gap_in, postings
from scraping.adapters.optional import if_offered
from scraping.adapters.payloads import dig
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.normalize.text import clean_line
from scraping.pages.document import decode
from scraping.urls import bare_host, parameter

HOST = re.compile(r"career[\w-]*\.(successfactors|sapsf)\.(com|eu)")
# The feed is often not well-formed: it has nameless tags and bare ampersands.
ELEMENT = re.compile(r"<([\w-]+)>\s*(?:<!\[CDATA\[(.*?)(?:\]\]>|\Z)|([^<]*))", re.DOTALL)
SLASHED = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")
TEXT, POSTED = "Job-Description", "Posted-Date"
# Nothing names a company's locales, so these are tried.
LOCALES = ["de-DE", "fr-FR", "it-IT", "en-US", "en-GB"]
# Each company chooses and names its fields.
NAMES = {
    "place": r"(job |work |geographic |primary |(internal )?posting )?locations?|standort"
    r"|(arbeits|einsatz)?ort|lieu( de travail)?|luogo( di lavoro)?",
    "other places": "(additional|other) locations?|weitere standorte",
    "city": "city|stadt|ville|città",
    "region": "state|region|kanton|canton|bundesland",
    "country": r"(country|land|pays|paese)\b.*",
    "company": "company ?(name)?|legal entity|unternehmen|gesellschaft|société",
    "department": "department|(job )?(function|category)|(work|business|activity|functional) area"
    "|abteilung|(fach|tätigkeits)?bereich|département|domaine d.activité",
}


class Portal(Adapter):
    family = "successfactors"
    label = "SuccessFactors"
    domains = ("successfactors.com", "successfactors.eu", "sapsf.com", "sapsf.eu")

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        host = bare_host(url)
        company = parameter(url, "company") or parameter(url, "career_company")
        if not (HOST.fullmatch(host) and is_key(company)):
            return None
        board = self.board(f"{host}/{company}", f"https://{host}/career?company={company}")
        job_id = parameter(url, "career_job_req_id") or parameter(url, "jobId")
        return _job(board, job_id) if is_key(job_id) else board

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{board.url}&career_ns=job_listing_summary&resultType=XML")

    def load(self, board: Board, request: Request, web: Web) -> Response:
        def in_locale(locale: str) -> list[Record]:
            url = f"{self.first_page(board).url}&rcm_site_locale={_locale(locale)}"
            found = if_offered(web, Request(url=url, allow=(400,)))
            return _read_feed(found) if found and found.status != 400 else []

        response = web.get(request.url)
        id_of, text_of = methodcaller("get", "ReqId"), methodcaller("get", TEXT)
        feeds = Feeds(board, web, id_of, text_of, LOCALES.copy, in_locale)
        return as_listing(response, request, *feeds.join(_read_feed(response)))

    def discover(self, board: Board, response: Response) -> Page:
        listing = response.json()
        return Page(listing["jobs"], gap=gap_in(listing))

    def entry(self, board: Board, item: Any) -> Entry:
        return Entry(_job(board, checked_id(item["ReqId"])), item)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        # Each locale writes dates in its own order, so one date serves them all.
        return postings(raw, lambda version: _posting(job, version, raw.get(POSTED)))


def _posting(job: JobRef, raw: Record, posted: Any) -> Posting:
    names = sorted(raw.keys() - {"JobTitle", TEXT, *OUR_KEYS})
    found = {
        kind: next((raw[n] for n in names if re.fullmatch(pattern, n, re.IGNORECASE)), None)
        for kind, pattern in NAMES.items()
    }
    return Posting(
        title=raw.get("JobTitle"),
        description=raw.get(TEXT),
        url=f"{job.url}&rcm_site_locale={_locale(raw['locale'])}" if "locale" in raw else None,
        company=found["company"],
        places=_places(found),
        labels=[(name, raw[name]) for name in names],
        department=dig(_values(found["department"]), 0),
        posted_at=posted,
    )


def _values(field: str | None) -> list[str]:
    """A field of several choices has them joined by bars."""
    return field.split("|") if field else []


def _places(found: dict[str, str | None]) -> list[Place]:
    parts = [_values(found[part]) for part in ("place", "city", "region", "country")]
    others = list(map(Place, _values(found["other places"])))
    if all(len(values) < 2 for values in parts):
        return [Place(*(dig(values, 0) for values in parts)), *others]
    names, cities, regions, countries = parts
    country = countries[0] if len(countries) == 1 else None  # else nothing pairs them up
    listed = cities or names or regions or countries
    return [*(Place(name, country=country) for name in listed), *others]


def _locale(name: str) -> str:
    return next((known for known in LOCALES if known.startswith(name)), name).replace("-", "_")


def _read_feed(response: Response) -> list[Record]:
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
    return jobs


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
        elif jobs and text and (name := label if tag == "value" else tag) not in OUR_KEYS:
            jobs[-1].setdefault(name, text)
    return jobs

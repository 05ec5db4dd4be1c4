import json
import re
from operator import methodcaller
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from scraping.adapters.base import Entry, Payload, job_ref
from scraping.adapters.keys import checked_id
from scraping.adapters.locales import Record, Records, postings
from scraping.adapters.paging import Facet, Filters, Results, SearchAdapter, facet_value
from scraping.adapters.payloads import count, dig, each
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.pages.reader import extract, read_posting
from scraping.pages.translations import alternates
from scraping.urls import origin, plain_form, site, web_link

LISTING = "/search-results"
IN_PATH = re.compile(r"/([a-z]{2}|global)/([a-z]{2})(?=/|$)")
MARKER = re.compile(r"\bphApp(?:\.\w+)?\s*=")
PAGE_DATA = re.compile(r"phApp\.ddo\s*=\s*(?=\{)")
SEARCH = {
    "ddoKey": "refineSearch",
    "pageName": "search-results",
    "siteType": "external",
    "deviceType": "desktop",
    "size": 100,
    "jobs": True,
    "counts": True,
    "keywords": "",
    "global": True,
    "jdsource": "facets",
    "all_fields": ["country"],
    "locationData": {},
}
LABELS = {
    "type": "Job type",
    "employmentType": "Employment type",
    "remote": "Workplace",
    "remoteType": "Workplace",
    "jobLevel": "Job level",
    "salary": "Salary",
}
# A record also holds scores and suggestions, which change when the job does not.
LASTING = """jobId reqId title description descriptionTeaser locale companyName employingEntity
    location city state country postalCode multi_location multi_location_array category applyUrl
    postedDate postingEndDate""".split()


class Phenom(SearchAdapter):
    """It runs on the employer's domain. A board's key is `{host}/{locale}`."""

    family = "phenom"
    label = "Phenom"
    risk = "medium"
    issues_requisitions = True

    def detect_on_any_host(self, url: SplitResult) -> Board | None:
        found = IN_PATH.match(url.path)
        if not found or url.path.rstrip("/") != found[0] + LISTING:
            return None
        return self._site(origin(url.geturl()) + found[0], f"{found[2]}_{found[1]}")

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        if not (marker := "phApp" in html and MARKER.search(html)):
            return []
        settings = html[marker.start() :]
        in_path = IN_PATH.match(urlsplit(url).path)
        base = web_link(_setting(settings, "baseUrl")).rstrip("/")
        if not base or site(base) != site(url):
            base = origin(url) + (in_path[0] if in_path else "")
        locale = _setting(settings, "locale").lower()
        if not re.fullmatch(r"[a-z]+_[a-z]+", locale):
            locale = f"{in_path[2]}_{in_path[1]}" if in_path else "en_global"
        return [self._site(base, locale)]

    def request(self, board: Board, filters: Filters, offset: int) -> Request:
        locale = board.key.partition("/")[2]
        choice = {"lang": locale, "country": locale.partition("_")[2], "selected_fields": filters}
        return Request(url=f"{origin(board.url)}/widgets", body=SEARCH | choice | {"from": offset})

    def load(self, board: Board, request: Request, web: Web) -> Response:
        """Some sites want the cookie and the token that their search page gives any visitor."""
        if board.url not in web.listings:
            response = web.send(request.model_copy(update={"allow": (301, 302, 303, 403)}))
            if 300 < response.status < 400:
                raise ScrapeError(Category.GONE, "The site no longer runs on Phenom.")
            if response.status != 403 and b'"tokenAvailable"' not in response.body[:200]:
                return response
            web.listings[board.url] = _setting(web.get(board.url).document.html, "csrfToken")
        headers = {"x-csrf-token": quote(web.listings[board.url])}
        return web.send(request.model_copy(update={"headers": headers}))

    def results(self, response: Response) -> Results:
        found = dig(response.json(), "refineSearch")
        facets = [
            Facet(
                "country",
                [v for n, jobs in facet["value"].items() for v in facet_value(n, n, jobs)],
            )
            for facet in each(found, "data", "aggregations")
            if dig(facet, "field") == "country" and isinstance(dig(facet, "value"), dict)
        ]
        items = response.job_list(dig(found, "data", "jobs"))
        return Results(items, count(dig(found, "totalHits")), facets)

    def entry(self, board: Board, item: Any) -> Entry:
        job_id = checked_id(item["jobId"])
        url = f"{board.url.removesuffix(LISTING)}/job/{job_id}"
        job = job_ref(board, plain_form(urlsplit(url)), job_id, url)
        return Entry(job, _lasting(item), needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        response = web.get(job.url)
        if not (record := _record(response)):
            return Payload({"page": extract(response)})
        # `languages` can only choose among these, since a locale's path cannot be guessed.
        pages = {_language(url): url for url in alternates(response)}

        def read(locale: str) -> Record:
            found = _record(web.get(pages[locale[:2]])) if locale[:2] in pages else {}
            is_this_job = found and found.get("jobId") == record.get("jobId")
            return found | {"shown_at": pages[locale[:2]]} if is_this_job else {}

        text_of = methodcaller("get", "description")
        return Payload(Records(job.board, web, text_of, pages.keys, read).join(record))

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "page" in raw:
            return [read_posting(raw["page"])]
        return postings(raw, _posting)

    def _site(self, base: str, locale: str) -> Board:
        return self.board(f"{urlsplit(base).hostname}/{locale}", base + LISTING)


def _record(response: Response) -> Record:
    """Empty if the page holds no data for its scripts."""
    html = response.document.html
    start = PAGE_DATA.search(html)
    detail = start and json.JSONDecoder().raw_decode(html, start.end())[0].get("jobDetail")
    if record := dig(detail, "data", "job"):
        return _lasting(record) | {"url": response.document.link("canonical")}
    if dig(detail, "status") == 200:
        raise ScrapeError(Category.GONE, "Phenom no longer has this job.")
    return {}


def _language(url: str) -> str:
    found = IN_PATH.match(urlsplit(url).path)
    return found[2] if found else ""


def _posting(raw: Record) -> Posting:
    others = each(raw, "multi_location_array") or each(raw, "multi_location")
    return Posting(
        title=raw.get("title"),
        description=raw.get("description") or raw.get("descriptionTeaser"),
        teaser=not raw.get("description"),
        url=raw.get("shown_at"),
        aliases=[raw.get("url")],
        requisition=raw.get("jobId"),  # each locale of a site may be a source of its own
        language=raw.get("locale"),
        company=raw.get("companyName") or raw.get("employingEntity"),
        places=[_place(where) for where in (raw, *others)],
        labels=[(label, raw.get(name)) for name, label in LABELS.items()],
        department=raw.get("category"),
        apply_url=raw.get("applyUrl"),
        source_job_id=raw.get("reqId"),
        posted_at=raw.get("postedDate"),
        valid_through=raw.get("postingEndDate"),
    )


def _setting(html: str, name: str) -> str:
    found = re.search(rf'"{name}"\s*:\s*"([^"]*)"', html)
    return found[1].replace("\\/", "/") if found else ""


def _lasting(record: Any) -> dict[str, Any]:
    return {name: record[name] for name in (*LASTING, *LABELS) if record.get(name)}


def _place(where: Any) -> Place:
    if not dig(where, "city"):
        return Place(dig(where, "location") or where, country=dig(where, "country"))
    return Place(None, *(dig(where, part) for part in ("city", "state", "country", "postalCode")))


adapter = Phenom()

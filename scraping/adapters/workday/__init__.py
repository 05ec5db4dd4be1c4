import re
from collections.abc import Iterator
from functools import partial
from operator import methodcaller
from typing import Any
from urllib.parse import SplitResult, urlsplit

from scraping.adapters.base import Entry, Payload
from scraping.adapters.keys import LOCALE
from scraping.adapters.locales import Records, likely_languages, postings
from scraping.adapters.optional import NOT_OFFERED
from scraping.adapters.paging import Facet, Filters, Results, SearchAdapter, any_of, facet_value
from scraping.adapters.payloads import count, dig, each
from scraping.adapters.workday import addresses
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.countries import Countries
from scraping.fetch.response import Response
from scraping.fetch.statuses import status_error
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.pages.jobposting import find_posting
from scraping.pages.reader import extract, read_posting
from scraping.urls import origin, segments, web_link

EXCLUSIVE_FACETS = ("jobFamilyGroup", "jobFamily", "workerSubType", "timeType")
# The rest, such as "Posted 3 Days Ago", changes when the job does not.
LASTING = """title externalPath locationsText jobDescription externalUrl location country
    additionalLocations timeType remoteType jobReqId startDate endDate""".split()
ENDED = re.compile(rb'"errorCode"\s*:\s*"S2[12]"')
JSON = {"Accept": "application/json"}


class Workday(SearchAdapter):
    family = addresses.FAMILY
    label = "Workday"
    domains = search_domains = ("myworkdayjobs.com", "myworkdaysite.com")
    window = 2000

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        return addresses.detect(url)

    def rate_key(self, board: Board) -> str:
        """The tenants of one data centre share its limit."""
        return f"{board.key.partition('/')[0].rpartition('.')[2]}.myworkdayjobs.com"

    def request(self, board: Board, filters: Filters, offset: int) -> Request:
        body = {"appliedFacets": filters, "limit": 20, "offset": offset, "searchText": ""}
        return Request(url=f"{addresses.api_of(board)}/jobs", body=body, headers=JSON)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        return addresses.send(board, request, web)

    def results(self, response: Response) -> Results:
        data = response.json()
        items, total = response.job_list(dig(data, "jobPostings")), count(dig(data, "total"))
        if response.request.body["offset"]:
            return Results(items, None)  # later pages say 0
        return Results(items, total, list(_facets(each(data, "facets"))))

    def narrow(self, found: Results, countries: Countries) -> list[Filters] | None:
        by_country = super().narrow(found, countries)
        sites = next((facet for facet in found.facets if facet.name == "locations"), None)
        if by_country is not None or not sites or sites.jobs < (found.total or 0):
            return by_country
        return any_of(sites, [v for v in sites.values if not countries.exclude_place(v.label)])

    def entry(self, board: Board, item: Any) -> Entry | None:
        if item.keys() == {"bulletFields"}:  # a row without a posting, which the total counts
            return None
        if not (job := addresses.job_at(board, segments(urlsplit(item["externalPath"])))):
            raise ValueError("it has no usable path")
        return Entry(job, _lasting(item), parse=False, needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        if "posting" in (record := _record(job, web)):  # read from its page
            return Payload(record)
        text, offered = methodcaller("get", "jobDescription"), partial(_locales, job, web, record)
        return Payload(
            Records(job.board, web, text, offered, partial(_record, job, web)).join(record)
        )

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        found = postings(raw, _posting)
        return [posting for posting in found if posting.source_job_id == found[0].source_job_id]


def _locales(job: JobRef, web: Web, record: dict[str, Any]) -> list[str]:
    """One of the site's own for each language that the job may have been translated into."""
    if not (languages := likely_languages(_posting(record))):
        return []
    if (url := f"{addresses.api_of(job.board)}/approot") not in web.listings:
        try:
            settings = addresses.send(job.board, Request(url=url, headers=JSON), web).json()
        except ScrapeError as error:
            if error.category not in NOT_OFFERED:
                raise
            settings = None
        web.listings[url] = [str(dig(n, "languageCode")) for n in each(settings, "languages")]
    locales = {code[:2]: code.replace("_", "-") for code in reversed(web.listings[url])}
    return [locales[code] for code in languages if LOCALE.fullmatch(locales.get(code, ""))]


def _record(job: JobRef, web: Web, language: str = "") -> dict[str, Any]:
    headers = JSON | ({"Accept-Language": language} if language else {})
    request = Request(url=addresses.record_of(job), headers=headers, allow=(403, 404))
    response = addresses.send(job.board, request, web)
    ended = ScrapeError(Category.GONE, "Workday no longer posts this job.")
    if response.status != 200 and ENDED.search(response.body):
        raise ended
    if response.status == 403:
        raise status_error(response.url, response.status)
    if response.status == 404 and language:
        raise ended
    if response.status == 404:  # but not in Workday's words, so the page may know better
        page = web.get(job.url)
        if not page.document.view(find_posting):  # the page of an ended job stays, empty
            raise ended
        return extract(page)
    data = response.json()
    if data["jobPostingInfo"].get("posted") is False:
        raise ended
    return _lasting(data["jobPostingInfo"]) | {"company": dig(data, "hiringOrganization", "name")}


def _posting(raw: Any) -> Posting:
    if "posting" in raw:
        return read_posting(raw)
    return Posting(
        title=raw.get("title"),
        description=raw.get("jobDescription"),
        url=_in_locale(web_link(raw.get("externalUrl")), raw.get("locale")),
        company=raw.get("company"),
        places=[
            Place(raw.get("location"), country=dig(raw, "country", "descriptor")),
            *map(Place, each(raw, "additionalLocations")),
        ],
        # Tenants use `remoteType` for what they like, the workload among it.
        labels=[("Employment type", raw.get("timeType")), ("", raw.get("remoteType"))],
        source_job_id=raw.get("jobReqId"),
        posted_at=raw.get("startDate"),
        valid_through=raw.get("endDate"),
    )


def _in_locale(url: str, locale: str | None) -> str:
    if not (url and locale):
        return url
    first, *rest = urlsplit(url).path.lstrip("/").split("/")
    return "/".join([origin(url), locale, *([] if LOCALE.fullmatch(first) else [first]), *rest])


def _facets(listed: list[Any]) -> Iterator[Facet]:
    for facet in listed:
        name, values = str(dig(facet, "facetParameter")), each(facet, "values")
        yield from _facets([value for value in values if dig(value, "facetParameter")])
        parts = [[dig(value, part) for part in ("id", "descriptor", "count")] for value in values]
        if sound := [value for part in parts for value in facet_value(*part)]:
            yield Facet(name, sound, name in EXCLUSIVE_FACETS)


def _lasting(record: Any) -> dict[str, Any]:
    return {name: record[name] for name in LASTING if name in record}


adapter = Workday()

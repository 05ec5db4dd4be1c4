import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from scraping.adapters.base import Entry, Payload, count, dig, each, job_ref
from scraping.adapters.keys import is_key
from scraping.adapters.paging import Facet, Filters, Results, SearchAdapter, any_of, facet_value
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.countries import Countries
from scraping.fetch.response import Response
from scraping.fetch.statuses import status_error
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.pages.jobposting import find_posting
from scraping.pages.reader import extract, read_posting
from scraping.urls import bare_host, origin, segments

HOST = re.compile(r"(?:([\w-]+)\.)?(wd\d+)\.myworkday(?:jobs|site)\.com")
LOCALE = re.compile(r"[a-z]{2}-[a-z]{2}|de|en|es|fr|it|nl|pt", re.IGNORECASE)
APPLYING = re.compile(r"/apply(/.*)?$|/$")
JOB_FOLDER = re.compile(r"/(?:job|details)/")
EXCLUSIVE_FACETS = ("jobFamilyGroup", "jobFamily", "workerSubType", "timeType")
VOLATILE = ("postedOn", "timeLeftToApply")  # "Posted 3 Days Ago" is no change to a job
ENDED = re.compile(rb'"errorCode"\s*:\s*"S2[12]"')
JSON = {"Accept": "application/json"}


class Workday(SearchAdapter):
    family = "workday"
    label = "Workday"
    domains = search_domains = ("myworkdayjobs.com", "myworkdaysite.com")
    window = 2000

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if not (host := HOST.fullmatch(bare_host(url))):
            return None
        path = segments(url)
        match path[1:] if path and LOCALE.fullmatch(path[0]) else path:
            case ["wday", "cxs", tenant, site, *rest] | ["recruiting", tenant, site, *rest]:
                pass
            case [site, *rest] if host[1] and site != "wday":
                tenant = host[1]
            case _:
                return None
        if not (is_key(tenant) and is_key(site)) or "." in site:
            return None
        prefix = "" if host[1] else f"/recruiting/{tenant.lower()}"
        key = f"{host[1] or tenant.lower().replace('_', '-')}.{host[2]}/{site.lower()}"
        board = self.board(key, f"https://{host[0]}{prefix}/{site.lower()}")
        found_at = origin(url.geturl()) + APPLYING.sub("", url.path)
        return self._job(board, rest, "" if "cxs" in path else found_at) or board

    def rate_key(self, board: Board) -> str:
        """Each data centre throttles by itself."""
        return f"{board.key.partition('/')[0].rpartition('.')[2]}.myworkdayjobs.com"

    def request(self, board: Board, filters: Filters, offset: int) -> Request:
        body = {"appliedFacets": filters, "limit": 20, "offset": offset, "searchText": ""}
        return Request(url=f"{_api(board)}/jobs", body=body, headers=JSON)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        return _send(board, request, web)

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
        if item.keys() == {"bulletFields"}:  # what is left of a posting that has just ended
            return None
        if not (job := self._job(board, segments(urlsplit(item["externalPath"])))):
            raise ValueError("it has no usable path")
        return Entry(job, _lasting(item), parse=False, needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        path = "/job/" + JOB_FOLDER.split(job.url, maxsplit=1)[1]
        request = Request(url=_api(job.board) + path, headers=JSON, allow=(403, 404))
        response = _send(job.board, request, web)
        if ENDED.search(response.body[:1000]):
            raise ScrapeError(Category.GONE, "Workday says that the job is no longer posted.")
        if response.status == 404:  # but not in Workday's words, so the page may know better
            return _from_page(job, web)
        if response.status == 403:
            raise status_error(response.url, response.status)
        data = response.json()
        if data["jobPostingInfo"].get("posted") is False:
            raise ScrapeError(Category.GONE, "Workday says that the job is no longer posted.")
        company = dig(data, "hiringOrganization", "name")
        return Payload(_lasting(data["jobPostingInfo"]) | {"company": company})

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "posting" in raw:
            return [read_posting(raw)]
        country = dig(raw, "country", "descriptor")
        return [
            Posting(
                title=raw.get("title"),
                description=raw.get("jobDescription"),
                url=raw.get("externalUrl"),
                company=raw.get("company"),
                places=[
                    Place(raw.get("location"), country=country),
                    *map(Place, each(raw, "additionalLocations")),
                ],
                # Tenants use `remoteType` for what they like, the workload among it.
                labels=[("Employment type", raw.get("timeType")), ("", raw.get("remoteType"))],
                source_job_id=raw.get("jobReqId"),
                posted_at=raw.get("startDate"),
                valid_through=raw.get("endDate"),
            )
        ]

    def _job(self, board: Board, path: list[str], url: str = "") -> JobRef | None:
        """`job/{place}/{title}_{id}`: the place and the title may change, the id does not."""
        if "apply" in path:
            path = path[: path.index("apply")]
        if len(path) < 2 or path[0] not in ("job", "details"):
            return None
        if not (job_id := path[-1].partition("_")[2] if "_" in path[-1] else path[-1]):
            return None
        identity = f"https://{board.key.replace('/', '.myworkdayjobs.com/')}/job/_"
        url = url or "/".join([board.url, "job", *(quote(part, safe="") for part in path[1:])])
        return job_ref(board, identity + quote(job_id, safe=""), job_id, url)


def _api(board: Board) -> str:
    match segments(urlsplit(board.url)):
        case ["recruiting", tenant, site]:
            return f"{origin(board.url)}/wday/cxs/{tenant}/{site}"
    tenant, site = board.key.partition(".")[0], board.key.partition("/")[2]
    return f"{origin(board.url)}/wday/cxs/{tenant}/{site}"


def _send(board: Board, request: Request, web: Web) -> Response:
    """A hyphen in the host may stand for an underscore in the tenant. The task learns which."""
    api = _api(board)
    start, tenant, site = api.rsplit("/", 2)
    spellings = [api, f"{start}/{tenant.replace('-', '_')}/{site}"]
    for spelling in dict.fromkeys(web.listings.get(api, spellings)):
        url, allow = spelling + request.url.removeprefix(api), (*request.allow, 303, 422)
        response = web.send(request.model_copy(update={"url": url, "allow": allow}))
        if response.status == 303:  # it passes, and following it would turn a POST into a GET
            raise response.unexpected("a redirect")
        if response.status != 422:
            web.listings[api] = [spelling]
            return response
    raise ScrapeError(Category.GONE, "Workday knows no such tenant in this data centre.")


def _from_page(job: JobRef, web: Web) -> Payload:
    response = web.get(job.url)
    if not response.document.view(find_posting):  # the page of an ended job stays, empty
        raise ScrapeError(Category.GONE, "Workday no longer shows this job.")
    return Payload(extract(response), route=response.route)


def _facets(listed: list[Any]) -> Iterator[Facet]:
    for facet in listed:
        name, values = str(dig(facet, "facetParameter")), each(facet, "values")
        yield from _facets([value for value in values if dig(value, "facetParameter")])
        parts = [[dig(value, part) for part in ("id", "descriptor", "count")] for value in values]
        if sound := [value for part in parts for value in facet_value(*part)]:
            yield Facet(name, sound, name in EXCLUSIVE_FACETS)


def _lasting(record: Any) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name not in VOLATILE}


adapter = Workday()

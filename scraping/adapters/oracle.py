import re
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from scraping.adapters.base import Entry, Payload, job_ref
from scraping.adapters.keys import checked_id, is_key
from scraping.adapters.locales import Records, likely_languages, postings
from scraping.adapters.paging import Facet, Filters, Results, Search, SearchAdapter, facet_value
from scraping.adapters.payloads import count, dig, each, sections, work_mode
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.countries import Countries, country_code
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.urls import bare_host, origin, segments

API = "/hcmRestApi/resources/latest"
BRANDED_HOST = re.compile(r"""data-apibaseurl=["']https://([\w.-]+)""")
BRANDED_SITE = re.compile(r"""data-sitenumber=["']([\w-]+)""")
SITE_IN_API = re.compile(r"siteNumber(?:=|%3D)([\w-]+)")
LOCATIONS = "selectedLocationsFacet"
FACETS = {
    "categoriesFacet": "selectedCategoriesFacet",
    "organizationsFacet": "selectedOrganizationsFacet",
    "titlesFacet": "selectedTitlesFacet",
    "locationsFacet": LOCATIONS,
}
# Beside these, a listing holds ranks and flags that change by the hour.
LASTING = """Id Title PostedDate PostingEndDate PrimaryLocation PrimaryLocationCountry
    WorkplaceTypeCode ShortDescriptionStr""".split()
OWN_TEXTS = ("ExternalDescriptionStr", "ExternalResponsibilitiesStr", "ExternalQualificationsStr")
TEXTS = (*OWN_TEXTS, "OrganizationDescriptionStr", "CorporateDescriptionStr")
LABELS = {
    "JobSchedule": "Schedule",
    "ContractType": "Contract type",
    "WorkerType": "Worker type",
    "JobType": "Job type",
    "JobLevel": "Job level",
    "WorkplaceType": "Workplace",
}


class Oracle(SearchAdapter):
    family = "oracle"
    label = "Oracle HCM"
    domains = ("oraclecloud.com", "oraclecloud.eu", *(f"oraclecloud{n}.com" for n in range(100)))
    search_domains = ("oraclecloud.com",)
    risk = "medium"  # the endpoints answer anyone, but Oracle labels them as for internal use
    window = 10_000
    empty_is_doubtful = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        rest: list[str] = []
        match segments(url):
            case ["hcmUI", "CandidateExperience", _, "sites", site, *rest]:
                pass
            case ["hcmRestApi", *_] if found := SITE_IN_API.search(url.query):
                site = found[1]
            case _:
                return None
        if ".fa." not in (host := bare_host(url)) or not is_key(site):
            return None
        board = self.board(f"{host}/{site}", _site_url(host, site))
        match rest:
            case ["job", job_id, *_] | [_, "job" | "preview", job_id, *_] if is_key(job_id):
                return self._job(board, job_id)
        return board

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        host, site = BRANDED_HOST.search(html), BRANDED_SITE.search(html)
        found = host and site and self.detect(urlsplit(_site_url(host[1], site[1])))
        return [found] if isinstance(found, Board) else []

    def rate_key(self, board: Board) -> str:
        """Each customer has an installation of its own."""
        return bare_host(urlsplit(board.url))

    def request(self, board: Board, filters: Filters, offset: int) -> Request:
        facets = "NONE" if offset else "CATEGORIES;ORGANIZATIONS;TITLES;LOCATIONS"
        finder = {"facetsList": facets, "limit": "200", "offset": str(offset)}
        finder |= {name: ";".join(ids) for name, ids in filters.items()}
        terms = "".join(f",{name}={quote(value, safe='')}" for name, value in finder.items())
        return Request(
            url=f"{origin(board.url)}{API}/recruitingCEJobRequisitions?onlyData=true"
            "&expand=requisitionList.workLocation,requisitionList.secondaryLocations"
            f"&finder=findReqs;siteNumber={_site(board)}{terms},sortBy=POSTING_DATES_DESC",
            allow=(302,),  # it passes, and its empty answer is asked for again
        )

    def recent_page(self, board: Board, since: datetime) -> Request:
        return self.search(board, Search({"selectedPostingDatesFacet": ["7"]}))  # days

    def results(self, response: Response) -> Results:
        found = dig(response.json(), "items", 0)
        facets = [
            Facet(
                name, [v for value in each(found, listed) for v in _value(value)], name != LOCATIONS
            )
            for listed, name in FACETS.items()
        ]
        items = response.job_list(dig(found, "requisitionList"))
        return Results(items, count(dig(found, "TotalJobsCount")), facets)

    def narrow(self, found: Results, countries: Countries) -> list[Filters] | None:
        # The facet may show only the largest places, so a country that it lacks may have jobs.
        places = next(facet.values for facet in found.facets if facet.name == LOCATIONS)
        ids = {country_code(place.label): place.id for place in reversed(places)}
        if not countries.codes <= ids.keys():
            return None
        return [{LOCATIONS: sorted(ids[code] for code in countries.codes)}]

    def entry(self, board: Board, item: Any) -> Entry:
        others = [
            {name: dig(place, name) for name in ("Name", "CountryCode")}
            for place in each(item, "secondaryLocations")
        ]
        countries = [item.get("PrimaryLocationCountry"), *(o["CountryCode"] for o in others)]
        row = {name: item.get(name) for name in LASTING} | {"secondaryLocations": others}
        job, has_teaser = self._job(board, checked_id(item["Id"])), bool(row["ShortDescriptionStr"])
        return Entry(job, {"row": row}, parse=has_teaser, needs_detail=True, countries=countries)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        record = _record(job, web)
        offered = partial(likely_languages, _posting(job, record))
        records = Records(job.board, web, _own_text, offered, partial(_record, job, web))
        return Payload(records.join(record))

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "row" in raw:
            return [replace(_posting(job, raw["row"]), teaser=True)]
        return postings(raw, partial(_posting, job))

    def _job(self, board: Board, job_id: str) -> JobRef:
        return job_ref(board, f"{board.url}/job/{job_id}", job_id)


def _record(job: JobRef, web: Web, language: str = "") -> dict[str, Any]:
    url = (
        f"{origin(job.board.url)}{API}/recruitingCEJobRequisitionDetails?expand=all"
        f"&onlyData=true&finder=ById;Id=%22{job.external_id}%22,siteNumber={_site(job.board)}"
    )
    headers = {"Ora-Irc-Language": language[:2]} if language else {}
    response = web.send(Request(url=url, headers=headers, allow=(302,)))
    if not (found := response.job_list(dig(response.json(), "items"))):
        raise ScrapeError(Category.GONE, "Oracle no longer has this job.")
    if str(found[0]["Id"]) != job.external_id:
        raise ValueError("it is another job")
    return {name: value for name, value in found[0].items() if "Flag" not in name}


def _own_text(raw: Any) -> str:
    """Without the employer's standing texts, which are translated for every job."""
    return sections(*((None, raw.get(name)) for name in OWN_TEXTS))


def _posting(job: JobRef, raw: Any) -> Posting:
    texts = [*map(raw.get, TEXTS)]
    if not _own_text(raw):
        texts.insert(0, raw.get("ShortDescriptionStr"))
    language = raw.get("locale", "en")[:2]
    others = each(raw, "secondaryLocations")
    custom = [(dig(f, "Prompt"), dig(f, "Value")) for f in each(raw, "requisitionFlexFields")]
    return Posting(
        title=raw.get("Title"),
        description=sections(*((None, text) for text in dict.fromkeys(texts))),
        url=job.identity_url.replace("/en/sites/", f"/{language}/sites/", 1),
        language=raw.get("ContentLocale"),
        company=raw.get("LegalEmployer"),
        places=[
            _primary_place(raw),
            *(Place(dig(other, "Name"), country=dig(other, "CountryCode")) for other in others),
        ],
        work_mode=work_mode(str(raw.get("WorkplaceTypeCode")).removeprefix("ORA_")),
        skills=[dig(skill, "Skill") for skill in each(raw, "skills")],
        labels=[*((label, raw.get(name)) for name, label in LABELS.items()), *custom],
        department=raw.get("Department") or raw.get("Category") or raw.get("JobFunction"),
        posted_at=raw.get("ExternalPostedStartDate") or raw.get("PostedDate"),
        valid_through=raw.get("ExternalPostedEndDate"),
    )


def _primary_place(raw: Any) -> Place:
    """Many employers name only a country there, and the town in the job's one work address."""
    name, country = raw.get("PrimaryLocation"), raw.get("PrimaryLocationCountry")
    match each(raw, "workLocation"):
        case [{"TownOrCity": str(town)} as address] if town and country:
            is_there = country_code(name) == country == (address.get("Country") or country)
            if is_there and raw.get("WorkplaceTypeCode") != "ORA_REMOTE":
                return Place(city=town, country=country, postcode=address.get("PostalCode"))
    return Place(name, country=country)


def _site_url(host: str, site: str) -> str:
    return f"https://{host}/hcmUI/CandidateExperience/en/sites/{site}"


def _site(board: Board) -> str:
    return board.key.partition("/")[2]


def _value(listed: Any) -> list[Any]:
    return facet_value(dig(listed, "Id"), dig(listed, "Name"), dig(listed, "TotalCount"))


adapter = Oracle()

"""job-room.ch, the public employment service's board. It asks not to be read without permission."""

import json
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult, parse_qs, urlencode, urlsplit

from scraping.adapters.base import Adapter, Authority, Entry, Page, Payload, job_ref
from scraping.adapters.keys import UUID
from scraping.adapters.payloads import count, dig, each, percentages
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import Experience
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.urls import segments

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

SEARCH = "https://www.job-room.ch/job-search"
API = "https://www.job-room.ch/jobadservice/api/jobAdvertisements"
PAGE = 100
WINDOW = 10_000  # no search serves more
CANTONS = "AG AI AR BE BL BS FR GE GL GR JU LU NE NW OW SG SH SO SZ TG TI UR VD VS ZG ZH".split()
ABROAD = {"communalCodes": ["9999"]}
FILTERS = ("cantonCodes", "companyName", "keywords")  # as parameters of the source's URL
EXPERIENCE: dict[str, Experience] = {
    "LESS_THAN_1_YEAR": {"min_years": 0, "max_years": 1},
    "MORE_THAN_1_YEAR": {"min_years": 1},
    "MORE_THAN_3_YEARS": {"min_years": 3},
}


class JobRoom(Adapter):
    family = "job-room"
    label = "job-room.ch"
    domains = ("job-room.ch",)
    authority = Authority.AGGREGATOR
    risk = "high"
    needs_permission = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if job_id := next(filter(UUID.fullmatch, segments(url)), None):
            return _job(self.board("", SEARCH), job_id)
        query = urlencode(_filters(url), doseq=True)
        return self.board(query or "all", f"{SEARCH}?{query}" if query else SEARCH)

    def first_page(self, board: Board) -> Request:
        return _request(_filters(urlsplit(board.url)), is_part=False)

    def load(self, board: Board, request: Request, web: Web) -> Response:
        """The total comes in a header, and a change to it is a change to the page."""
        response = super().load(board, request, web)
        total = count(response.headers.get("X-Total-Count"))
        listing = {"total": total, "jobs": response.job_list(response.json())}
        return replace(response, body=json.dumps(listing).encode())

    def discover(self, board: Board, response: Response) -> Page:
        listing, state = response.json(), response.request.state
        items, total, filters = listing["jobs"], listing["total"], state["filters"]
        page = Page(items, part_total=total) if state["is_part"] else Page(items, total)
        seen = (state["page"] + 1) * PAGE
        if total and total > WINDOW and ABROAD.keys() <= filters.keys():
            return Page([])  # the filter was ignored: these are all the jobs again
        if total and total > WINDOW and (parts := _parts(filters)):
            page.part_total, page.next = None, [_request(part) for part in parts]
        elif len(items) == PAGE and seen < min(total or WINDOW, WINDOW):
            page.next = [_request(**state | {"page": state["page"] + 1})]
        elif len(items) == PAGE and seen == WINDOW and total != WINDOW:
            message = (
                f"job-room.ch lists at most {WINDOW} jobs of the search {json.dumps(filters)}."
            )
            page.gap = Problem(category=Category.INCOMPLETE, message=message)
        return page

    def entry(self, board: Board, item: Any) -> Entry | None:
        ad = item["jobAdvertisement"]
        if not UUID.fullmatch(ad["id"]):
            raise ValueError("it has no usable id")
        if not _is_public(ad):
            return None
        is_cut = "keywords=" in board.url  # to the words around the hit
        return Entry(_job(board, ad["id"]), _kept(ad) | {"is_cut": is_cut}, needs_detail=is_cut)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        ad = web.get(f"{API}/{job.external_id}").json()
        if ad.get("status") in ("ARCHIVED", "CANCELLED", "REJECTED"):
            raise ScrapeError(Category.GONE, "job-room.ch no longer publishes this job.")
        if not _is_public(ad):
            raise ScrapeError(Category.UNLISTED, "Only registered job seekers may see this job.")
        return Payload(_kept(ad))

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        return [_posting(raw, text) for text in raw["jobDescriptions"]]


def _filters(url: SplitResult) -> dict[str, Any]:
    given = parse_qs(url.query)
    filters: dict[str, Any] = {name: sorted(given[name]) for name in FILTERS if name in given}
    if codes := filters.get("cantonCodes"):  # in lower case they match nothing
        filters["cantonCodes"] = sorted(set(",".join(codes).upper().replace(" ", "").split(",")))
    if names := filters.get("companyName"):
        filters["companyName"] = names[0]
    return filters


def _parts(filters: dict[str, Any]) -> list[dict[str, Any]]:
    cantons = filters.get("cantonCodes", CANTONS)
    if len(cantons) > 1:
        abroad = [] if "cantonCodes" in filters else [filters | ABROAD]
        return [*(filters | {"cantonCodes": [canton]} for canton in cantons), *abroad]
    return [] if "permanent" in filters else [filters | {"permanent": p} for p in (True, False)]


def _request(filters: dict[str, Any], page: int = 0, is_part: bool = True) -> Request:
    return Request(
        url=f"{API}/_search?page={page}&size={PAGE}&sort=date_desc",
        body=filters,
        chain=json.dumps(filters, sort_keys=True),
        state={"filters": filters, "page": page, "is_part": is_part},
    )


def _job(board: Board, job_id: str) -> JobRef:
    return job_ref(board, f"{SEARCH}/{job_id.lower()}", job_id.lower())


def _is_public(ad: Any) -> bool:
    is_shown = dig(ad, "publication", "publicDisplay") is not False
    return is_shown and ad.get("status") in (None, "PUBLISHED_PUBLIC")


def _kept(ad: Any) -> dict[str, Any]:
    """By allow list: the rest holds people's names and phone numbers."""
    content, is_anonymous = ad["jobContent"], dig(ad, "publication", "companyAnonymous")
    parts = ("jobDescriptions", "employment", "location", "occupations", "languageSkills")
    return {name: content.get(name) for name in parts} | {
        "company": None if is_anonymous else dig(content, "company", "name"),
        "applyUrl": content.get("externalUrl") or dig(content, "applyChannel", "formUrl"),
        "publication": ad.get("publication"),
        "updatedTime": ad.get("updatedTime"),
    }


def _posting(ad: Any, text: Any) -> Posting:
    terms, where = ad["employment"] or {}, ad["location"]
    address = [dig(where, name) for name in ("city", "cantonCode", "countryIsoCode", "postalCode")]
    point = [dig(where, "coordinates", name) for name in ("lat", "lon")]
    contracts: dict[Any, str] = {True: "permanent", False: "temporary"}
    return Posting(
        title=text["title"].replace("<em>", "").replace("</em>", ""),
        description=_markdown().render(text.get("description") or ""),
        teaser=ad.get("is_cut", False),
        language=text.get("languageIsoCode"),
        company=ad["company"],
        places=[Place(None, *address, *point)],
        workload=percentages(*(terms.get(f"workloadPercentage{end}") for end in ("Min", "Max"))),
        experience=EXPERIENCE.get(dig(ad, "occupations", 0, "workExperience")),
        languages_required=[dig(skill, "languageIsoCode") for skill in each(ad, "languageSkills")],
        # As a label, so that "Praktikum" in the title says more.
        labels=[("Contract", contracts.get(terms.get("permanent")))],
        apply_url=ad["applyUrl"],
        posted_at=dig(ad, "publication", "startDate"),
        updated_at=ad["updatedTime"],
        valid_through=dig(ad, "publication", "endDate"),
    )


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"breaks": True})


adapter = JobRoom()

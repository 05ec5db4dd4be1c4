import re
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

from lxml import etree

from scraping.adapters.base import Adapter, Entry, Page, Payload, job_ref
from scraping.adapters.keys import subdomain
from scraping.adapters.payloads import dig, each, sections
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.contract.vocabulary import EmploymentType, Seniority, WorkMode
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Pay, Place, Posting
from scraping.urls import bare_host, origin, plain_form, segments

OWN_JOB = r"""href=["'](?:{})?(?:/l/\w+)?/o/"""
HOSTED = re.compile(r"//([\w-]+\.recruitee\.com)")
EMPLOYMENT_TYPES: dict[str, EmploymentType] = {
    "fulltime_permanent": "permanent",
    "parttime_permanent": "permanent",
    "fulltime_fixed_term": "temporary",
    "parttime_fixed_term": "temporary",
    "temporary": "temporary",
    "seasonal": "temporary",
    "contract": "contract",
    "freelance": "contract",
    "internship": "internship",
    "apprenticeship": "apprenticeship",
}
SENIORITIES: dict[str, Seniority] = {
    "entry_level": "junior",
    "mid_level": "mid",
    "executive": "executive",
    "senior_executive": "executive",
}
# The feed for job boards has its own names for the same things.
BOARD_FEED_NAMES = {
    "reference": "id",
    "company": "company_name",
    "description_requirements": "description",
    "contract_type": "employment_type_code",
    "url": "careers_url",
}


class Recruitee(Adapter):
    family = "recruitee"
    label = "Recruitee"
    domains = search_domains = ("recruitee.com",)
    public_api = True

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        if not (key := subdomain(url, "recruitee.com")):
            return None
        board = self.board(key, f"https://{key}.recruitee.com")
        slug = _slug(url)
        return job_ref(board, _job_url(board, slug), "") if slug else board

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        """A custom domain serves the same API. The vendor's address is better, if it is named."""
        site = origin(url)
        if "recruiteecdn.com" not in html or not re.search(OWN_JOB.format(re.escape(site)), html):
            return []
        addresses = [site, *(f"https://{host}" for host in HOSTED.findall(html))]
        if any(self.detect(urlsplit(address)) for address in addresses):
            return []
        return [self.board(bare_host(urlsplit(site)), site)]

    def first_page(self, board: Board) -> Request:
        return Request(url=f"{board.url}/api/offers/")

    def load(self, board: Board, request: Request, web: Web) -> Response:
        response = web.send(_with_token(request, web, allow=(401,)), robots=False)
        if response.status == 401:  # as it is without a token from 10 February 2027
            response = web.get(f"{board.url}/api/feeds/offers.xml", robots=False)
        if "careers_not_hosted" in response.url:
            raise ScrapeError(Category.GONE, "Recruitee hosts no such careers site.")
        return response

    def discover(self, board: Board, response: Response) -> Page:
        if not response.request.url.endswith(".xml"):
            return Page(response.job_list(dig(response.json(), "offers")))
        root = response.xml()
        if root.tag not in ("offers", "jobs"):
            raise response.unexpected("a feed without the job list")
        return Page([_from_xml(offer) for offer in root.iterchildren("offer", "job")])

    def entry(self, board: Board, item: Any) -> Entry | None:
        if item.get("status") not in (None, "published"):
            return None
        if not (slug := item.get("slug") or _slug(urlsplit(item["careers_url"]))):
            raise ValueError("it has no slug")
        job = job_ref(board, _job_url(board, slug), item.get("id") or "", item.get("careers_url"))
        return Entry(job, item)

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        offer_id = job.external_id or job.identity_url.rpartition("/")[2]
        request = Request(url=f"{job.board.url}/api/offers/{quote(offer_id, safe='%')}")
        response = web.send(_with_token(request, web, allow=(401, 404)), robots=False)
        if response.status != 200:
            return super().fetch(job, web)
        if not (entry := self.entry(job.board, response.json()["offer"])):
            raise ScrapeError(Category.UNLISTED, "The employer has not published this job.")
        return Payload(entry.raw, entry.job)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        translations = raw.get("translations")
        versions = translations.items() if isinstance(translations, dict) else ()
        written = [(code, text) for code, text in versions if dig(text, "description")]
        # The offer itself is one of its translations; a language that comes twice counts once.
        own = next((code for code, t in written if t["description"] == raw.get("description")), "")
        others = [(code, text) for code, text in written if code != own]
        return [_posting(raw, code, text) for code, text in [(own, raw), *others]]


def _posting(offer: Any, language: str, text: Any) -> Posting:
    places = each(offer, "locations") or [offer | {"name": offer.get("location")}]
    primary_first = sorted(places, key=lambda place: dig(place, "city") != offer.get("city"))
    parts = ("name", "city", "state", "country_code", "postal_code")
    pay = offer.get("salary")
    return Posting(
        title=text.get("title") or offer.get("title"),
        description=sections(*((None, text.get(n)) for n in ("description", "requirements"))),
        url=offer.get("careers_url"),
        language=language,
        lacks_translations="translations" not in offer,  # as in the XML feed
        company=offer.get("company_name"),
        places=[Place(*(dig(place, part) for part in parts)) for place in primary_first],
        work_mode=_work_mode(offer),
        employment_type=EMPLOYMENT_TYPES.get(str(offer.get("employment_type_code"))),
        seniority=SENIORITIES.get(str(offer.get("experience_code"))),
        pay=Pay(*(dig(pay, name) for name in ("min", "max", "currency", "period"))),
        labels=[("Employment type", offer.get("employment_type_code"))],
        department=offer.get("department"),
        apply_url=offer.get("careers_apply_url") or offer.get("apply_url"),
        posted_at=offer.get("published_at"),
        updated_at=offer.get("updated_at"),
        valid_through=offer.get("close_at"),
    )


def _work_mode(offer: Any) -> WorkMode | None:
    remote, hybrid, on_site = (
        offer.get(f) in (True, "true") for f in ("remote", "hybrid", "on_site")
    )
    if hybrid or (remote and on_site):
        return "hybrid"
    return "remote" if remote else "onsite" if on_site else None


def _with_token(request: Request, web: Web, allow: tuple[int, ...]) -> Request:
    token = {"X-Careers-Sites-Token": web.message.token} if web.message.token else {}
    update = {"headers": request.headers | token, "allow": request.allow + allow}
    return request.model_copy(update=update)


def _from_xml(element: etree._Element) -> Any:
    """The feed's offer, in the shape that the JSON API gives it."""
    if element.tag == "locations":
        return [_from_xml(child) for child in element]
    if len(element):
        return {BOARD_FEED_NAMES.get(str(c.tag), str(c.tag)): _from_xml(c) for c in element}
    return (element.text or "").strip() or None


def _slug(url: SplitResult) -> str:
    match segments(url):
        case ["o", slug, *_] | ["l", _, "o", slug, *_]:
            return slug
    return ""


def _job_url(board: Board, slug: str) -> str:
    return plain_form(urlsplit(f"{board.url}/o/{quote(slug.lower(), safe='')}"))


adapter = Recruitee()

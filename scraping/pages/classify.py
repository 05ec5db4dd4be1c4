"""The one judge of every fetched page, whatever fetched it."""

import re
from enum import StrEnum
from itertools import islice
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from scraping.contract.errors import Category, ScrapeError
from scraping.fetch.response import Response
from scraping.pages.ad_signs import CORE, SHORTEST_AD, parts_of_an_ad, shows_an_ad
from scraping.pages.boards import job_feeds, own_frame, vendors_job
from scraping.pages.closure import closure_notice
from scraping.pages.content import content
from scraping.pages.document import Document, line_of, names_of
from scraping.pages.jobposting import find_posting
from scraping.pages.leads import JOBS
from scraping.pages.paths import Hint, hint, is_home
from scraping.pages.sites import Employer
from scraping.pages.survey import WAITING, Survey
from scraping.pages.words import Words, has_title_mark, title_strength

Purpose = Literal["listing", "job", "other"]


class Kind(StrEnum):
    OK = "ok"
    CLOSED = "closed"
    GONE = "gone"
    THIN = "thin"
    NEEDS_RENDERING = "needs_rendering"
    RATE_LIMITED = "rate_limited"
    BLOCKED = "blocked"
    LOGIN = "login"
    ERROR = "error"


CATEGORIES = {
    Kind.CLOSED: Category.GONE,
    Kind.GONE: Category.GONE,
    Kind.THIN: Category.BAD_RESPONSE,
    Kind.NEEDS_RENDERING: Category.NEEDS_SETUP,
    Kind.RATE_LIMITED: Category.RATE_LIMITED,
    Kind.BLOCKED: Category.BLOCKED,
    Kind.LOGIN: Category.BLOCKED,
    Kind.ERROR: Category.SERVER_ERROR,
}
STATUSES = {
    401: Kind.LOGIN,
    403: Kind.BLOCKED,
    404: Kind.GONE,
    407: Kind.BLOCKED,
    410: Kind.GONE,
    429: Kind.RATE_LIMITED,
    451: Kind.BLOCKED,
    999: Kind.BLOCKED,
}
SHORT = 1200  # characters: no interstitial says more
BARE = 200
SEARCHED_FOR_NOTICES = 50_000
# Only challenge pages have these. The scripts that the same vendors put on every page do not count.
CHALLENGE = re.compile(
    r"_cf_chl_opt|cf-browser-verification|px-captcha|captcha-delivery\.com|sec-if-cpt-container"
    r"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|window\.gokuProps|anubis_challenge|/sgcaptcha/"
)
SLOT = re.compile(r"job|stellen|vacanc|opening|position(?:s|-list)|(?<![\w-])(?:app|root)(?![\w-])")
TROUBLE = Words("wall", "slow down", "not found", "broken")
LOGIN = Words("login")


class Judgement(NamedTuple):
    kind: Kind
    reason: str = ""

    def check(self) -> None:
        """Raise unless the page is fine."""
        if self.kind != Kind.OK:
            raise ScrapeError(CATEGORIES[self.kind], self.reason)


FINE = Judgement(Kind.OK)
TROUBLES = {
    "slow down": (Kind.RATE_LIMITED, "asked for fewer requests"),
    "wall": (Kind.BLOCKED, "sent a bot check instead of the page"),
    "not found": (Kind.GONE, "says that the page does not exist"),
    "broken": (Kind.ERROR, "sent an error page"),
}


def classify(response: Response, purpose: Purpose = "other") -> Judgement:
    """`status` and `url` must be the target's own, and the URL the one after redirects."""
    host, status = urlsplit(response.url).hostname, response.status
    if status >= 400:
        is_wall = status not in STATUSES and _is_wall(response)
        kind = Kind.BLOCKED if is_wall else STATUSES.get(status, Kind.ERROR)
        return Judgement(kind, f"{host} answered HTTP {status}.")
    if status == 304 or not is_html(response):
        return FINE
    document = response.document
    if purpose == "job":
        if notice := document.view(_notice):
            return Judgement(Kind.CLOSED, f"Its page says: {notice}")
        if document.view(find_posting):
            return FINE
    kind, what = _instead(response, purpose) or _lack(response, purpose) or (Kind.OK, "")
    return Judgement(kind, f"{host} {what}.") if what else FINE


def is_html(response: Response) -> bool:
    """By its bytes, since content types are often wrong. An empty body counts."""
    head = response.body[:2000].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if head.startswith((b"%pdf-", b"jvberi0", b"{", b"[", b"\x1f\x8b", b"pk\x03")):
        return False
    if re.search(rb"<(?:!doctype html|html|body)\b", head):
        return True
    if head.startswith(b"<?xml") or re.search(rb"<(?:urlset|sitemapindex|rss|feed)\b", head):
        return False
    if not head or head.startswith(b"<"):
        return True
    return "html" in response.headers.get("Content-Type", "html").lower()


def _notice(document: Document) -> str:
    return closure_notice(document.text[:SEARCHED_FOR_NOTICES])


def _is_wall(response: Response) -> bool:
    document = response.document
    return bool(CHALLENGE.search(document.html)) or "wall" in TROUBLE.kinds(document.title)


def _instead(response: Response, purpose: Purpose) -> tuple[Kind, str] | None:
    """What the site sent in place of the page. Evidence of an ad or of jobs comes first."""
    document = response.document
    headings = [document.title, *(line_of(h) for h in document.shown.iter("h1"))][:4]
    if purpose == "job" and document.view(shows_an_ad):
        own = document.view(content)
        if has_title_mark(own.title) or parts_of_an_ad(own.text) & CORE:
            return None
        if title_strength(own.title) and not TROUBLE.within(own.title):
            return None
    said = {kind for line in headings if not has_title_mark(line) for kind in TROUBLE.kinds(line)}
    if any(re.fullmatch(r"404\b\W*(?:[|–-] .*)?", line) for line in headings):
        said.add("not found")
    own_text = document.view(content).text if len(document.text) < 20 * SHORT else document.text
    is_short = len(own_text) < SHORT
    is_lone = is_short and not leads_to_jobs(document)
    if is_lone:
        said |= TROUBLE.kinds(own_text)
        said |= (
            {"wall"} if len(document.text) < SHORT and CHALLENGE.search(document.html) else set()
        )
    for name, trouble in TROUBLES.items():
        if name in said and (is_short or name == "not found"):
            return trouble
    was_moved = _path(response.url) != _path(response.request.url)
    asks_password = any(i.get("type") == "password" for i in document.shown.iter("input"))
    is_named_login = any(map(LOGIN.within, headings))
    is_sent_to_login = was_moved and LOGIN.within(urlsplit(response.url).path)
    if is_sent_to_login or (
        is_lone and (is_named_login or (asks_password and len(own_text) < BARE))
    ):
        return Kind.LOGIN, "asks for a login"
    if purpose == "job" and was_moved and _is_above(response.url, response.request.url):
        return Kind.GONE, "leads from the job to a general page"
    return None


def _lack(response: Response, purpose: Purpose) -> tuple[Kind, str] | None:
    """A page with nothing in it, or with only the place where a script would put something."""
    document = response.document
    is_long = len(document.text) > 20 * SHORT and not document.text.startswith("{")
    own_text = document.text if is_long else document.view(content).text
    has_links = any(a.get("href") for a in document.body.iter("a"))
    is_blank = len(own_text) < SHORTEST_AD and (purpose == "job" or not has_links)
    is_waiting = len(own_text) < BARE and (WAITING.within(own_text) or "{{" in own_text)
    has_gap = purpose == "listing" and not is_home(document.url) and _has_an_empty_slot(document)
    has_gap = has_gap and response.route == "http"  # once its scripts have run, it is just empty
    is_shell = document.runs_scripts and (is_blank or is_waiting or has_gap)
    if not (is_shell or not (document.text or has_links)) or _offers_something(response, purpose):
        return None
    if is_shell:
        return Kind.NEEDS_RENDERING, "draws this page with scripts, so it takes a browser"
    return Kind.THIN, "sent an empty page"


def _has_an_empty_slot(document: Document) -> bool:
    slots = (
        e for e in document.body.iter("div", "section", "ul", "tbody") if SLOT.search(names_of(e))
    )
    texts = (line_of(slot, 60) for slot in islice(slots, 50))
    return any(not text or WAITING.within(text) for text in texts)


def _offers_something(response: Response, purpose: Purpose) -> bool:
    document = response.document
    if purpose == "job":
        has_job = vendors_job(response.request.url, document) or own_frame(document)
        return bool(has_job or document.view(shows_an_ad))
    if purpose == "other":
        return False
    survey = Survey(document, Employer([response.request.url, document.url]), response.fetched_at)
    return bool(
        survey.has_jobs
        or survey.jobs.foreign
        or survey.boards
        or job_feeds(document)
        or survey.says_it_has_no_jobs
        or any(lead.promise >= JOBS and not lead.in_menu for lead in survey.leads)
        or (survey.leads and not survey.is_careers_page)
    )


def leads_to_jobs(document: Document) -> bool:
    links = (document.resolve(a.get("href", "")) for a in document.body.iter("a"))
    return any(url and hint(url) >= Hint.JOB and _path(url) != _path(document.url) for url in links)


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/").lower()


def _is_above(landed: str, asked: str) -> bool:
    is_general = is_home(landed) or _path(asked).startswith(f"{_path(landed)}/")
    return hint(landed) < Hint.JOB and (is_general or hint(landed) <= Hint.AGAINST)

"""Fetch the pages of a site that nothing is known of beforehand."""

from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from scraping import adapters
from scraping.adapters.base import Payload
from scraping.anonymous import anonymous_job, anonymous_url
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.routes import fetch_page
from scraping.fetch.web import Web
from scraping.pages.boards import is_vendors, own_frame, vendors_job
from scraping.pages.classify import Purpose, classify, is_html
from scraping.pages.inline import inline_ads, is_inline
from scraping.pages.jobposting import title_of
from scraping.pages.paths import Hint, hint
from scraping.pages.reader import apply_links, extract
from scraping.pages.translations import alternates
from scraping.pages.walk import NO_PAGE, Step
from scraping.pages.words import plain, url_words
from scraping.urls import plain_form, site

NO_SITE = (Category.CONNECTION, Category.GONE)


def load_listing(request: Request, web: Web) -> Response:
    try:
        return fetch_or_board(request, web, "listing")
    except ScrapeError as error:
        if Step.of(request).is_a_guess and error.category in (Category.GONE, Category.ROBOTS):
            return Response(request, request.url, 404, b"")
        if request.state or error.category not in NO_SITE or not (www := _with_www(request.url)):
            raise
        with suppress(ScrapeError):
            response = fetch_or_board(request.model_copy(update={"url": www}), web, "listing")
            response.request = request
            return response
        raise


def _with_www(url: str) -> str:
    """Many a company's site answers only under that name."""
    is_bare = url == f"https://{site(url)}/"
    return f"https://www.{site(url)}/" if is_bare else ""


def load_job(job: JobRef, web: Web) -> Payload | JobRef:
    if is_inline(job.url):
        return _load_inline(job, web)
    response = fetch_or_board(Request(url=job.url), web, "job")
    # A harmless link may lead to a personal one, which has to work without its token too.
    harmless = (response.url, anonymous_url(job.url))
    if web.message.is_import and anonymous_url(response.url) not in harmless:
        return anonymous_job(response.url)
    return read_job(job, response, web)


def read_job(job: JobRef, response: Response, web: Web) -> Payload | JobRef:
    if at_vendor := _vendors_job(job, response):
        return at_vendor
    if response.status == NO_PAGE:
        raise ScrapeError(Category.GONE, "The page leads from the job to a board.")
    try:
        raw = extract(response, is_trusted=False)
    except ScrapeError as error:
        may_be_framed = error.category == Category.NOT_A_JOB and is_html(response)
        if not (may_be_framed and (inner := own_frame(response.document))):
            raise
        raw = extract(fetch_page(web, Request(url=inner), "job"), is_trusted=False)
    if is_html(response):
        raw |= _vendors_form(response)
    if others := alternates(response):
        raw["alternates"] = list(map(anonymous_url, others))
    title = raw.get("title") or title_of(raw["posting"])
    return Payload(raw, _true_job(job, response, title), response.route)


def fetch_or_board(request: Request, web: Web, purpose: Purpose) -> Response:
    """A redirect to a known family's site tells all that is needed, whatever is served there."""
    try:
        return fetch_page(web, request, purpose)
    except ScrapeError as error:
        was_moved = web.last_url != request.url and error.category != Category.NOT_PERMITTED
        if was_moved and adapters.detect(web.last_url):
            return Response(request, web.last_url, NO_PAGE, b"")
        raise


def _load_inline(job: JobRef, web: Web) -> Payload:
    address, _, fragment = job.url.partition("#")
    if address not in web.listings:
        response = fetch_page(web, Request(url=address), "listing")
        classify(response, "listing").check()
        web.listings[address] = inline_ads(response.document, response.fetched_at), response.route
    ads, route = web.listings[address]
    if fragment not in ads:
        raise ScrapeError(Category.GONE, "The page no longer holds this ad.")
    return Payload(ads[fragment], route=route)


def _vendors_job(job: JobRef, response: Response) -> JobRef | None:
    """A job that an ATS has is read there, where it is also known whether it is public."""
    found = adapters.detect(response.url)
    if not isinstance(found, JobRef) and is_html(response):
        found = vendors_job(job.url, response.document)
    return found if isinstance(found, JobRef) and is_vendors(found) else None


def _vendors_form(response: Response) -> dict[str, Any]:
    """Forms elsewhere often carry a session. One at an ATS ties the ad to its board."""
    jobs = (adapters.detect(url) for url in apply_links(response.document))
    urls = {job.identity_url for job in jobs if isinstance(job, JobRef)}
    return {"apply_url": urls.pop()} if len(urls) == 1 else {}


def _true_job(job: JobRef, response: Response, title: str) -> JobRef | None:
    """The job under its page's lasting address, so that two ways to one page give one ad."""
    asked, address = urlsplit(job.url), response.url
    if not set(parse_qsl(urlsplit(address).query)) <= set(parse_qsl(asked.query)):
        address = job.url  # the site has added a session, or the like
    canonical = response.document.link("canonical") if is_html(response) else ""
    if canonical and _is_same_page(canonical, address, title):
        address = canonical
    if plain_form(urlsplit(address)) == job.identity_url:
        return None
    true = adapters.locate(address)
    is_routed = "#" in plain_form(asked)
    if is_routed or true.board.family != adapters.PAGE or site(address) != site(job.board.url):
        return None
    if hint(address) < min(hint(job.url), Hint.JOB):
        return None
    return JobRef(board=job.board, identity_url=true.identity_url, url=job.url)


def _is_same_page(canonical: str, address: str, title: str) -> bool:
    """Many sites name one canonical URL for all their jobs, so its path must name this one."""
    theirs, ours = urlsplit(canonical), urlsplit(address)
    in_path = set(url_words(theirs.path).split())
    is_named = any(word in in_path for word in plain(title).split() if len(word) > 3)
    has_own_id = hint(ours._replace(path="").geturl()) == Hint.JOB_ID
    return theirs.path.rstrip("/") == ours.path.rstrip("/") and is_named and not has_own_id

"""Read the résumé at a link. It never passes through a task, a cache or the evidence store."""

from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.hashing import digest
from scraping.contract.messages import CacheEntry, Kind, Message, Request
from scraping.fetch import pdf
from scraping.fetch.conditional import conditional, validators
from scraping.fetch.providers import CloudTurn, Providers
from scraping.fetch.render_text import render_text
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.text import INVISIBLE
from scraping.pages.classify import classify, is_html
from scraping.pages.document import decode
from scraping.share_links import direct_download

SHORTEST_PAGE = 100  # characters
# A renderer may get past these. It is never used to get round a refusal or a missing page.
WORTH_RENDERING = (Category.BLOCKED, Category.NEEDS_SETUP, Category.BAD_RESPONSE)


@dataclass
class FetchedResume:
    text: str
    is_pdf: bool
    route: str
    version: CacheEntry  # by which the next read can tell that nothing has changed


def read_resume(
    url: str,
    providers: Providers,
    known: FetchedResume | None = None,
    *,
    cloud: CloudTurn | None = None,
) -> FetchedResume:
    """Raises ScrapeError. Only with `cloud` may the link be shown to the Firecrawl cloud."""
    shared_file = direct_download(url)
    try:
        return _download(shared_file or url, providers, known, is_shared_file=bool(shared_file))
    except ScrapeError as error:
        is_file = shared_file or urlsplit(url).path.lower().endswith(".pdf")
        if is_file or isinstance(error, pdf.PdfError) or error.category not in WORTH_RENDERING:
            raise
        try:
            return _page(render_text(providers, url, cloud=cloud), "firecrawl")
        except ScrapeError as second:
            raise ScrapeError(error.category, f"{error} {second}") from None


def _download(
    url: str, providers: Providers, known: FetchedResume | None, *, is_shared_file: bool
) -> FetchedResume:
    web = Web(providers, Message(kind=Kind.FETCH_DETAIL, spacing=0))
    request = conditional(Request(url=url), known.version if known else None)
    # File services forbid crawling their downloads. This is one file, at its owner's request.
    response = web.send(request, robots=not is_shared_file, max_bytes=pdf.MAX_BYTES)
    if known and response.status == 304:
        return known
    version = validators(response, digest(response.body))
    if known and known.version.body_hash == version.body_hash:
        return replace(known, version=version)
    if pdf.is_pdf(response.body):
        return FetchedResume(pdf.pdf_text(response.body), True, response.route, version)
    if is_shared_file and is_html(response):
        why = "The link leads to a page, not to the file. Share it with anyone who has the link."
        raise ScrapeError(Category.BLOCKED, why)
    return replace(_page(_text_of(response), response.route), version=version)


def _text_of(response: Response) -> str:
    content_type = response.headers.get("Content-Type", "").lower()
    if content_type.startswith(("text/plain", "text/markdown")) and not is_html(response):
        text = decode(response.body, content_type)
        if "\x00" not in text:
            return INVISIBLE.sub("", "\n".join(text.splitlines())).strip()
    elif is_html(response):
        classify(response).check()
        return response.document.text
    why = "This is not a PDF, a web page or plain text. Save a Word file as PDF."
    raise ScrapeError(Category.NOT_A_JOB, why)


def _page(text: str, route: str) -> FetchedResume:
    if len(text) < SHORTEST_PAGE:
        raise ScrapeError(Category.NOT_A_JOB, "The page has too little text to be a résumé.")
    if len(text) > pdf.MAX_CHARACTERS:
        raise ScrapeError(Category.TOO_LARGE, "The page has too much text to be a résumé.")
    return FetchedResume(text, False, route, CacheEntry())

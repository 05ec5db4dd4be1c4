"""The boards and jobs of known families that a page links to or embeds."""

import html
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.messages import Board, JobRef
from scraping.pages.document import Document
from scraping.pages.paths import Hint, hint
from scraping.pages.sites import Employer
from scraping.pages.words import CAREERS, url_words
from scraping.urls import origin, plain_form, web_link

MAX_BOARDS = 20
FEED_TYPE = re.compile(r"(?:rss|atom)\+xml|feed\+json", re.IGNORECASE)
COMMENTS = re.compile(r"[ck]omment", re.IGNORECASE)
# Wherever it stands: in a link, a frame, a script's source or a widget's settings.
ANY_URL = re.compile(r"//[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}(?:[/?][^\s\"'<>\\`)]{0,1000})?")


def mentioned(document: Document) -> list[Board | JobRef]:
    markup = document.html.replace("\\/", "/").replace("\\u002F", "/").replace("\\u0026", "&")
    written = (
        html.unescape(url.replace("&quot;", " ").split()[0]) for url in ANY_URL.findall(markup)
    )
    urls = dict.fromkeys([document.url, *(f"https:{url}" for url in written)])
    known = (web_link(url) for url in urls if adapters.for_host(urlsplit(url)))
    return [found for url in known if url and (found := adapters.detect(url))]


def marked(document: Document) -> list[Board]:
    """Boards that a family knows by its markers: custom domains, and widgets."""
    families = adapters.registry().values()
    return [b for family in families for b in family.detect_in_page(document.url, document.html)]


def boards(document: Document) -> list[Board]:
    """A page that is a board itself names others only as the place where one applies."""
    if own := [b for b in document.view(marked) if b.url.startswith(f"{origin(document.url)}/")]:
        return distinct_boards(own)
    return distinct_boards([*document.view(marked), *document.view(mentioned)])


def job_feeds(document: Document) -> list[Board]:
    """Those that the page's head names. Most are the site's news, or the comments on a page."""
    found = []
    for link in document.root.iter("link"):
        is_feed = "alternate" in link.get("rel", "") and FEED_TYPE.search(link.get("type", ""))
        if is_feed and (url := document.resolve(link.get("href", ""))):
            name = f"{link.get('title', '')} {url_words(urlsplit(url).path)}"
            if CAREERS.within(name) and not COMMENTS.search(name):
                found.append(adapters.get("rss").board(plain_form(urlsplit(url)), url))
    return found


def distinct_boards(found: Iterable[Board | JobRef]) -> list[Board]:
    every = (one.board if isinstance(one, JobRef) else one for one in found)
    # A link to a job portal, as in many footers, does not say where the employer's list is.
    own = (b for b in every if b.key and adapters.get(b.family).authority != Authority.AGGREGATOR)
    return list({board.url: board for board in own}.values())[:MAX_BOARDS]


def is_vendors(job: JobRef) -> bool:
    return adapters.get(job.board.family).authority == Authority.ATS


def embedded_job(url: str, document: Document) -> JobRef | None:
    """The job behind `?gh_jid=` and its like, if the page tells whose board it is on."""
    for family, job_id in adapters.embedded_ids(url).items():
        if found := document.view(_jobs_by_id).get((family, job_id)):
            return found
        own = [board for board in document.view(boards) if board.family == family]
        at_board = adapters.detect(f"{own[0].url}?{urlsplit(url).query}") if len(own) == 1 else None
        if isinstance(at_board, JobRef):
            return at_board
    return None


def vendors_job(asked: str, document: Document) -> JobRef | None:
    """The job of an ATS that a page only wraps, frames, or names as its original."""
    urls = [document.link("canonical"), *frames(document)]
    found = [embedded_job(asked, document), *map(adapters.detect, urls)]
    jobs = {job.id: job for job in found if isinstance(job, JobRef) and is_vendors(job)}
    return next(iter(jobs.values())) if len(jobs) == 1 else None


def own_frame(document: Document) -> str:
    """The one frame in which a page may be showing its ad."""
    employer = Employer([document.url])
    inner = {url for url in frames(document) if employer.owns(url) or hint(url) >= Hint.JOB}
    return inner.pop() if len(inner) == 1 and not adapters.detect(min(inner)) else ""


def frames(document: Document) -> list[str]:
    sources = (f.get("data-src") or f.get("src", "") for f in document.root.iter("iframe", "frame"))
    return [url for url in map(document.resolve, sources) if url]


def _jobs_by_id(document: Document) -> dict[tuple[str, str], JobRef]:
    jobs = (found for found in document.view(mentioned) if isinstance(found, JobRef))
    return {(job.board.family, job.external_id): job for job in jobs}

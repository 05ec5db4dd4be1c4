"""The links by which a visitor gets from a page to the employer's list of jobs."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from scraping import adapters
from scraping.pages.boards import frames
from scraping.pages.document import Document
from scraping.pages.links import Link
from scraping.pages.paths import FOLDERS, Hint, is_home, is_pdf_link, slug
from scraping.pages.sites import Employer, is_network
from scraping.pages.words import CAREERS, ERRAND, JOB_LIST, Words, is_about_jobs, url_words
from scraping.urls import bare_host, segments

# How much a lead promises.
FRAME, THE_LIST, JOBS, CAREERS_PAGE, DETOUR = 5, 4, 3, 2, 1
LONGEST_LABEL = 7  # words
ABOUT = Words("about")


class Lead(NamedTuple):
    promise: int
    url: str
    in_menu: bool = False
    is_named: bool = True  # else only its URL promises anything


def leads(document: Document, links: list[Link], employer: Employer) -> list[Lead]:
    """The best first. Boards of known families are not among them: they become suggestions."""
    found = [Lead(FRAME, url) for url in _refreshes(document)]
    for url in frames(document):
        is_own = employer.owns(url) and not is_home(document.url)
        if (is_own or _promise_of_url(url)) and not is_network(url):
            found.append(Lead(FRAME, url))
    ranked = []
    for link in links:
        said, shown = promise_of_label(link), _promise_of_url(link.url)
        if not (said or shown):
            continue
        is_own = employer.owns(link.url)
        if is_own or (said >= CAREERS_PAGE and not is_network(link.url)):
            ranked.append((max(said, shown), is_own, said + shown, -len(link.url), link))
    ranked.sort(key=lambda lead: lead[:4], reverse=True)
    found += [
        Lead(promise, link.url, link.in_menu, promise_of_label(link) > 0)
        for promise, *_, link in ranked
        if promise and link.hint != Hint.NEVER and not is_pdf_link(link.url)
    ]
    return [lead for lead in found if not adapters.detect(lead.url)]


def promise_of_label(link: Link) -> int:
    labels = [label for label in link.labels[:6] if label.count(" ") < LONGEST_LABEL]
    return max((_promise(label) for label in labels), default=0)


def _promise_of_url(address: str) -> int:
    url = urlsplit(address)
    if any(FOLDERS.kinds(url_words(part)) == {"other folder"} for part in segments(url)[:-1]):
        return 0
    subdomain = url_words(bare_host(url).partition(".")[0])
    if is_home(address):  # of a portal, or of the site in one of its languages
        return _promise(subdomain) or (DETOUR if segments(url) else 0)
    name = slug(address)
    return _promise(name) if name.count(" ") < 4 else 0


def _promise(words: str) -> int:
    if ERRAND.within(words):
        return 0
    if not (CAREERS.within(words) and is_about_jobs(words)):
        return DETOUR if ABOUT.exactly(words) else 0
    if JOB_LIST.within(words):
        return THE_LIST
    return JOBS if "job folder" in FOLDERS.kinds(words) else CAREERS_PAGE


def _refreshes(document: Document) -> list[str]:
    tags = (m for m in document.root.iter("meta") if m.get("http-equiv", "").lower() == "refresh")
    targets = (re.search(r"""url\s*=\s*['"]?([^'"]+)""", m.get("content", ""), re.I) for m in tags)
    return [url for target in targets if target and (url := document.resolve(target[1]))]

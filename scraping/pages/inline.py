"""Ads that stand in full on the careers page, with no page of their own."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from itertools import pairwise
from typing import Any
from urllib.parse import quote, urlsplit

from scraping.normalize.text import element_text
from scraping.pages.ad_signs import CORE, is_an_ad, parts_of_an_ad
from scraping.pages.content import facts, is_furniture
from scraping.pages.document import Document, Element, line_of, without
from scraping.pages.jobposting import lasting, title_of, url_of
from scraping.pages.structured import postings
from scraping.pages.words import Words, could_be_a_title, has_title_mark, plain, title_strength
from scraping.urls import plain_form

MARK = "ad="
TITLE_TAGS = ("h1", "h2", "h3", "h4", "h5", "summary", "button", "dt", "strong", "b", "a")
TITLE_NAME = re.compile(r"title|titel|head(?:er|ing|line)|toggler", re.IGNORECASE)
MAX_KINDS = 4
NO_TITLE = Words("tasks", "profile", "offer", "errand")


def inline_ads(document: Document, fetched_at: datetime) -> dict[str, dict[str, Any]]:
    """Each ad's raw payload, by the fragment that stands for it."""
    ads: dict[str, dict[str, Any]] = {}
    uses: Counter[str] = Counter()
    for title, raw in _stated(document, fetched_at) or _written(document):
        name = quote(plain(title).replace(" ", "-")[:120] or title[:40])
        uses[name] += 1
        fragment = MARK + name + (f"~{uses[name]}" if uses[name] > 1 else "")
        ads[fragment] = raw | {"language": document.language}
    return ads


def is_inline(url: str) -> bool:
    return urlsplit(url).fragment.startswith(MARK)


def _stated(document: Document, fetched_at: datetime) -> list[tuple[str, dict[str, Any]]]:
    here = plain_form(urlsplit(document.url))
    found = []
    for method, data in document.view(postings):
        url = url_of(data, document).partition("#")[0]
        is_here = not url or plain_form(urlsplit(url)) == here
        if is_here and title_of(data) and data.get("description"):
            found.append((title_of(data), {"method": method, "posting": lasting(data, fetched_at)}))
    # The same ad may be stated both ways.
    return [ad for ad in found if ad[1]["method"] == found[0][1]["method"]]


def _written(document: Document) -> list[tuple[str, dict[str, Any]]]:
    """The ads of one page have headings of one kind. The kind that gives most ads is taken."""
    body = without(document.body, is_furniture)
    headings: dict[object, set[str]] = defaultdict(set)
    for element in filter(_is_heading, body.iter(*TITLE_TAGS, "div", "span", "p")):
        is_title = could_be_a_title(text := line_of(element))
        if is_title and (has_title_mark(text) or not NO_TITLE.within(text)):
            headings[element.tag, element.get("class", "").partition(" ")[0]].add(text)
            headings[element.tag].add(text)
    lines = element_text(body).splitlines() if headings else []
    named = {kind: set(filter(title_strength, titles)) for kind, titles in headings.items()}
    kinds = sorted(filter(named.get, named), key=lambda kind: -len(named[kind]))[:MAX_KINDS]
    ways = [_sections(lines, named[kind]) for kind in kinds]
    # A heading that names no occupation is a title if it stands among titles, each over a whole ad.
    mixed = (_sections(lines, headings[kind]) for kind in kinds if headings[kind] != named[kind])
    ways += filter(_are_whole, mixed)
    return max(ways, key=len, default=[])


def _is_heading(element: Element) -> bool:
    if element.tag == "a":
        return element.get("href", "#").startswith("#")
    return element.tag in TITLE_TAGS or bool(TITLE_NAME.search(element.get("class", "")))


def _are_whole(ads: list[tuple[str, dict[str, Any]]]) -> bool:
    is_named = any(title_strength(title) for title, _ in ads)
    return is_named and all(parts_of_an_ad(raw["text"]) >= CORE for _, raw in ads)


def _sections(lines: list[str], titles: set[str]) -> list[tuple[str, dict[str, Any]]]:
    starts = [at for at, line in enumerate(lines) if line.removeprefix("- ") in titles]
    ads = []
    for start, end in pairwise([*starts, len(lines)]):
        title, own = lines[start].removeprefix("- "), lines[start + 1 : end]
        text = "\n".join(own)
        parts = parts_of_an_ad(text)
        if is_an_ad(title, text) and (parts & CORE or (has_title_mark(title) and len(parts) > 1)):
            ads.append((title, {"title": title, "text": text, "facts": facts(own)}))
    return ads

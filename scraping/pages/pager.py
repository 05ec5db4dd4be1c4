"""The way to a listing's next page, and signs of jobs that no link leads to."""

import re
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

from scraping.pages.document import Document, Element, names_of
from scraping.pages.links import Link, labels_of, target_of
from scraping.pages.paths import PAGE_IN_PATH, PAGE_PARAMETER
from scraping.pages.words import Words, plain, title_strength
from scraping.urls import bare_host

NEXT, LAST, COUNTED = Words("next"), Words("last"), Words("counted")
LOAD_MORE, SHOW_MORE = Words("load more"), Words("show more")
ARROWS = ("›", ">", "→", "❯")
DOUBLE_ARROWS = ("»", ">>")  # the next page on some sites, and the last on others
PAGER_NAME = re.compile(r"pag(?:er|ing|inat)")
NEXT_NAME = re.compile(r"(?<![a-z])next(?![a-z])")
NUMBER = re.compile(r"(?:\D{0,20}\b(?:page|seite|pagina) ?)?\[?\d+(?: ?[-–] ?\d+)?\]?", re.I)
COUNT = re.compile(r"\b(\d{1,3}(?:[',.’]\d{3})?) (?:(?:open|offenen?|freien?) )?([^\W\d]+)", re.I)


def next_page(document: Document, links: list[Link], number: int) -> str:
    """`links` are those that lead to no job, and `number` counts the pages read, this one too."""
    here = urlsplit(document.url)
    near = [link for link in links if bare_host(urlsplit(link.url)) == bare_host(here)]
    near = [link for link in near if not all(map(_is_disabled, link.elements))]
    position = _position(document.url)
    later = [link for link in near if _listing(link.url) == _listing(document.url)]
    later = sorted(
        (x for x in later if _position(x.url) > position), key=lambda x: _position(x.url)
    )
    numbered = [link for link in later if any(map(NUMBER.fullmatch, link.labels))]
    ways = (
        (x.url for x in near if any("next" in e.get("rel", "").split() for e in x.elements)),
        (url for url in [document.link("next")] if url and _position(url) > position),
        (x.url for x in near if any(map(NEXT.exactly, x.labels)) and _is_paged(x)),
        (x.url for x in later if any(map(LOAD_MORE.within, x.labels))),
        (x.url for x in numbered),
        (x.url for x in near if str(number + 1) in x.labels and any(map(_in_pager, x.elements))),
        (x.url for x in near if _points_on(x, ARROWS) and _is_paged(x)),
        (x.url for x in near if _points_on(x, DOUBLE_ARROWS) and _is_paged(x)),
        (x.url for x in near if any(map(NEXT.exactly, x.labels)) and not x.in_menu),
        (x.url for x in later if any(map(_in_pager, x.elements))),
    )
    return next((url for way in ways for url in way), "")


def is_paging(link: Link) -> bool:
    says_so = any(kind.exactly(label) for kind in (NEXT, LAST, LOAD_MORE) for label in link.labels)
    is_numbered = any(
        NUMBER.fullmatch(label) or not any(map(str.isalpha, label)) for label in link.labels[:1]
    )
    return (says_so or is_numbered) and _is_paged(link) and not title_strength(link.title)


def needs_a_click(document: Document, number: int) -> bool:
    """A "load more", "next" or next page's number that only a script can follow."""
    following = str(number + 1)
    for element in document.shown.iter("a", "button", "input"):
        href = target_of(element)
        if _is_disabled(element) or (document.resolve(href) and not href.startswith("#")):
            continue
        labels = [*labels_of(element), element.get("value", "")]
        if any(map(LOAD_MORE.within, labels)):
            return True
        if any(map(SHOW_MORE.exactly, labels)) and re.search("load|job", names_of(element)):
            return True
        is_next = any(NEXT.exactly(label) or label in (*ARROWS, following) for label in labels)
        is_scripted = element.tag != "a" or element.get("href") is not None
        if (
            is_next
            and is_scripted
            and (_in_pager(element) or "__doPostBack" in element.get("href", ""))
        ):
            return True
    return False


def stated_total(document: Document) -> int:
    """The greatest count of jobs that the page shows on a line of its own."""
    counts = (
        match
        for line in document.text.splitlines()
        if len(line) < 60 and len(plain(line).split()) < 10
        for match in COUNT.finditer(line)
    )
    return max((int(re.sub(r"\D", "", m[1])) for m in counts if COUNTED.exactly(m[2])), default=0)


def _position(address: str) -> int:
    url = urlsplit(address)
    if in_path := PAGE_IN_PATH.search(url.path):
        return int(in_path[1])
    numbers = (value for key, value in parse_qsl(url.query) if _is_page_parameter(key))
    return next((int(value) for value in numbers if re.fullmatch("[0-9]{1,6}", value)), 0)


def _is_page_parameter(key: str) -> bool:
    return bool(PAGE_PARAMETER.fullmatch(key)) and not re.search("per_?-?page", key, re.I)


def _listing(address: str) -> str:
    return PAGE_IN_PATH.sub("", urlsplit(address).path).rstrip("/")


def _is_paged(link: Link) -> bool:
    return _position(link.url) > 0 or any(map(_in_pager, link.elements))


def _points_on(link: Link, arrows: tuple[str, ...]) -> bool:
    is_named = any(NEXT_NAME.search(names_of(element)) for element in link.elements)
    says_so = is_named or any(label in arrows for label in link.labels)
    return says_so and not any(map(LAST.within, link.labels))


def _in_pager(element: Element) -> bool:
    nearest = (element, *islice(element.iterancestors(), 4))
    return any(
        PAGER_NAME.search(f"{names_of(e)} {e.get('aria-label', '').lower()}") for e in nearest
    )


def _is_disabled(element: Element) -> bool:
    return any(
        "disabled" in e.attrib or e.get("aria-disabled") == "true" or "disabled" in names_of(e)
        for e in (element, *islice(element.iterancestors(), 1))
    )

"""A web page, parsed once for all that reads it."""

import re
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urljoin

from lxml import etree

from scraping.contract.errors import Category, ScrapeError
from scraping.normalize.text import clean_line, element_text
from scraping.urls import web_link

Element = etree._Element
T = TypeVar("T")

MAX_BYTES = 10 * 2**20
MAX_DEPTH = 1000
MAX_BANNER = 300  # elements
IS_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")
PAGE_END = re.compile(r"</(?i:html|body)\s*>")
NEVER_TEXT = ("script", "style", "noscript", "template", "svg", "select", "textarea", "title")
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
HIDING_CLASSES = frozenset(
    "hide hidden d-none is-hidden u-hidden invisible sr-only visually-hidden visuallyhidden"
    " screen-reader-text w-condition-invisible w-form-done w-form-fail modal ng-hide".split()
)
CONSENT = re.compile(
    r"cookie|consent|onetrust|usercentrics|didomi|iubenda|tarteaucitron|cmplz|cmpbox|cc-window|gdpr"
)
# A script decides whether these show, and it has not run.
CONDITIONS = frozenset("hidden v-if v-else v-else-if v-show x-show x-cloak ng-if ng-show".split())


class Document:
    def __init__(self, url: str, html: str) -> None:
        if len(html) > MAX_BYTES:
            raise ScrapeError(Category.TOO_LARGE, f"The page is over {MAX_BYTES // 2**20} MB.")
        self.url, self.html = url, html
        self.root = _parse(html)
        self._views: dict[Callable[..., Any], Any] = {}

    def view(self, read: Callable[["Document"], T]) -> T:
        """`read(self)`, worked out once: the classifier and the adapter ask the same things."""
        if read not in self._views:
            self._views[read] = read(self)
        found: T = self._views[read]
        return found

    @cached_property
    def title(self) -> str:
        titles = (t for t in self.root.iter("title") if next(t.iterancestors("svg"), None) is None)
        return clean_line(next((title.text for title in titles), ""))

    @cached_property
    def language(self) -> str:
        return self.root.get("lang", "")

    def meta(self, name: str) -> str:
        tags = (m for m in self.root.iter("meta") if name in (m.get("property"), m.get("name")))
        return clean_line(next((tag.get("content") for tag in tags), ""))

    def link(self, relation: str) -> str:
        tags = (t for t in self.root.iter("link") if relation in t.get("rel", "").lower().split())
        return self.resolve(next((tag.get("href", "") for tag in tags), ""))

    def resolve(self, reference: str) -> str:
        """The http(s) URL that a link on this page leads to, or nothing."""
        return _joined(self._base, reference) if reference.strip() else ""

    @cached_property
    def runs_scripts(self) -> bool:
        return any("json" not in script.get("type", "") for script in self.root.iter("script"))

    @cached_property
    def body(self) -> Element:
        """A copy without code, metadata and cookie banners. Closed tabs are still in it."""
        body = deepcopy(self.root)
        etree.strip_elements(body, *NEVER_TEXT, with_tail=False)
        # Where a page has no <body> tag, the parser leaves <main> and the like in its head.
        etree.strip_tags(body, "head")
        for banner in list(filter(_is_cookie_banner, body.iter("div", "section", "aside"))):
            banner.clear(keep_tail=True)
        return body

    @cached_property
    def shown(self) -> Element:
        """Only what a visitor sees at first. Pages carry notices for every case, hidden."""
        return without(self.body, is_hidden)

    @cached_property
    def text(self) -> str:
        return element_text(self.shown)

    @cached_property
    def _base(self) -> str:
        stated = next((tag.get("href", "") for tag in self.root.iter("base")), "")
        return _joined(self.url, stated) or self.url


def decode(body: bytes, content_type: str) -> str:
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type, body)[1]


def is_hidden(element: Element) -> bool:
    if not (stated := dict(element.items())) or element.tag in ("html", "body", "main"):
        return element.tag == "dialog"
    return (
        not CONDITIONS.isdisjoint(stated)
        or not HIDING_CLASSES.isdisjoint(stated.get("class", "").split())
        or ("style" in stated and bool(HIDING_STYLE.search(stated["style"])))
        or stated.get("aria-hidden") == "true"
    )


def without(tree: Element, is_unwanted: Callable[[Element], bool]) -> Element:
    """A copy of the tree. The test is put to the original's elements, outside unwanted ones."""
    copy = deepcopy(tree)
    parents = [(tree, copy)]
    while parents:
        for original, twin in zip(*parents.pop(), strict=True):
            if is_unwanted(original):
                twin.tag = "unwanted"
            elif len(original):
                parents.append((original, twin))
    etree.strip_elements(copy, "unwanted", with_tail=False)
    return copy


def names_of(element: Element) -> str:
    """What the page's author calls an element."""
    return f"{element.get('id', '')} {element.get('class', '')} {element.get('role', '')}".lower()


def line_of(element: Element, limit: int = 400) -> str:
    """The start of an element's text, on one line."""
    parts, size = [], 0
    for event, node in etree.iterwalk(element, events=("start", "end")):
        text = node.text if event == "start" else None if node is element else node.tail
        gap = "" if node.tag in INLINE else " "
        parts.append(gap + (text or ""))
        size += len((text or "").strip()) + 1
        if size > limit * 2:
            break
    return clean_line("".join(parts))[:limit]


INLINE = frozenset("a abbr b em font i mark span strong sub sup u wbr".split())


def _is_cookie_banner(element: Element) -> bool:
    """A page's wrapper may bear such a name too, for as long as the visitor has not chosen."""
    if not (element.keys() and CONSENT.search(names_of(element))):
        return False
    parts = islice(element.iter(), MAX_BANNER)
    is_wrapper = any(part.tag in ("main", "h1", "nav", "article", "footer") for part in parts)
    return not is_wrapper and not _is_alone(element) and "cookie" in line_of(element).lower()


def _is_alone(element: Element) -> bool:
    levels = (element, *islice(element.iterancestors(), 5))
    beside = (next(e.itersiblings(preceding=side), None) for e in levels for side in (True, False))
    return all(sibling is None for sibling in beside)


def _parse(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
    )
    # The parser would stop at a stray end of the page, and a browser does not.
    markup = PAGE_END.sub("", html).replace("\x00", "").encode(errors="ignore")
    root = etree.fromstring(markup, parser) if markup.strip() else None
    if root is None:
        return etree.Element("html")
    if IS_TOO_DEEP(root):
        raise ScrapeError(Category.TOO_LARGE, f"The page is nested over {MAX_DEPTH} deep.")
    return root


def _joined(base: str, reference: str) -> str:
    try:
        return web_link(urljoin(base, reference.strip()))
    except ValueError:
        return ""

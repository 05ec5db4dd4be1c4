"""The links of a page, each with what is said on it and where it stands."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from scraping.contract.errors import Category, ScrapeError
from scraping.normalize.text import clean_line
from scraping.pages.document import Document, Element, line_of, names_of
from scraping.pages.paths import Hint, hint
from scraping.pages.words import GENERIC, could_be_a_title, has_title_mark, title_strength
from scraping.urls import plain_form

MAX_LINKS = 100_000
ROW_LEVELS = 5
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
JUMP = re.compile(r"#[^/!=]*")  # to a place on the same page, and not to a route
SCRIPTED = re.compile(r"""(?:location(?:\.href)?\s*=|(?:open|assign)\()\s*['"]([^'"]+)""")
MENU = re.compile(
    r"(?<![\w-])(?:main-|site-|mega-?)?(?:nav|navbar|navigation|menu|footer)(?![\w-])"
)


@dataclass
class Link:
    """All that a page says of one URL."""

    url: str
    labels: list[str] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    in_menu: bool = True  # it stands nowhere but in the site's menus and footer
    context: str = ""  # the heading of its row, where the link itself says only "More"

    @cached_property
    def key(self) -> str:
        return plain_form(urlsplit(self.url))

    @cached_property
    def hint(self) -> Hint:
        return hint(self.url)

    @cached_property
    def title(self) -> str:
        """Provisional: an ad takes its title from its own page."""
        titles = [text for text in (*self.labels[:6], self.context) if could_be_a_title(text)]
        return max(titles, key=title_strength, default="")

    @property
    def pattern(self) -> tuple[str, ...]:
        """The links of one list have the same."""
        element = self.elements[0]
        tags = (str(above.tag) for above in islice(element.iterancestors(), ROW_LEVELS))
        return *tags, element.get("class", ""), urlsplit(self.url).netloc


def links(document: Document) -> list[Link]:
    menus = _menus(document.body)
    found: dict[str, Link] = {}
    holders: dict[Element, str] = {}  # the one link beneath an element; "" if there are several
    for element in document.body.iter():
        target = target_of(element)
        if JUMP.fullmatch(target) or not (url := document.resolve(target)):
            continue
        link = found.setdefault((new := Link(url)).key, new)
        if len(found) > MAX_LINKS:
            raise ScrapeError(Category.TOO_LARGE, f"The page has over {MAX_LINKS} links.")
        is_first_outside = link.in_menu and element not in menus
        link.elements.insert(0 if is_first_outside else len(link.elements), element)
        link.in_menu &= element in menus
        link.labels += [label for label in labels_of(element) if label not in link.labels[:6]]
        for above in islice(element.iterancestors(), ROW_LEVELS):
            holders[above] = link.key if holders.get(above, link.key) == link.key else ""
    for link in found.values():
        if not link.in_menu and all(map(GENERIC.exactly, link.labels)):
            link.context = _context(link, holders)
    return list(found.values())


def target_of(element: Element) -> str:
    """Rows and cards are often made clickable by a script."""
    if not element.keys():
        return ""
    href = element.get("href", "").strip() if element.tag in ("a", "area") else ""
    if href and href != "#" and not href.lower().startswith("javascript:"):
        return href
    scripted = SCRIPTED.search(f"{element.get('onclick', '')} {href}")
    return scripted[1] if scripted else element.get("data-href", "")


def labels_of(element: Element) -> list[str]:
    inside = list(islice(element.iterdescendants(), 30))
    parts = [line_of(part) for part in inside if part.tag in HEADINGS][:1] or [line_of(element)]
    if len(inside) > 1:  # a card, whose title is one of its first lines
        parts += islice(filter(None, (clean_line(part.text) for part in inside)), 2)
    parts += [element.get("aria-label", ""), element.get("title", "")]
    if not parts[0]:
        parts += [part.get("alt", "") for part in inside if part.tag == "img"]
    return list(dict.fromkeys(filter(None, map(clean_line, parts))))


def _menus(body: Element) -> set[Element]:
    inside: set[Element] = set()
    for element in body.iterdescendants():
        if element.getparent() in inside or _is_menu(element):
            inside.add(element)
        if element.tag == "main":  # whatever its wrapper is called
            inside.discard(element)
    return inside


def _is_menu(element: Element) -> bool:
    if element.tag in ("header", "footer"):  # a job's card may have both
        nearest = islice(element.iterancestors(), ROW_LEVELS)
        return not any(above.tag in ("article", "li", "section", "main") for above in nearest)
    if element.tag == "body" or not element.keys():
        return element.tag == "nav"
    return element.tag == "nav" or bool(MENU.search(names_of(element)))


def _context(link: Link, holders: dict[Element, str]) -> str:
    row = link.elements[0]
    for above in islice(row.iterancestors(), ROW_LEVELS):
        if holders[above] == link.key or above.tag in ("li", "tr"):
            row = above
        if above.tag in ("li", "tr"):
            break
    inside = list(islice(row.iter(), 30))
    lines = [line_of(part) for part in inside if part.tag in HEADINGS]
    lines += [clean_line(part.text) for part in inside]
    before = list(islice(row.itersiblings(preceding=True), 3))
    lines += [line_of(part) for part in before if part.tag in HEADINGS]
    lines += filter(has_title_mark, map(line_of, before[:1]))
    return next(filter(could_be_a_title, lines), "")

"""Which words on a page are the title of its job."""

import re
from itertools import islice
from urllib.parse import urlsplit

from scraping.pages.document import Document, Element, line_of, names_of
from scraping.pages.words import (
    AD_PARTS,
    APPLY,
    ERRAND,
    MAX_TITLE,
    SEEKING,
    could_be_a_title,
    plain,
    title_strength,
    url_words,
)

MAX_HEADINGS = 60
RANKS = {"h1": 3, "h2": 1, "h3": 0, "h4": 0}
TITLE_NAME = re.compile(r"(job|position|vacancy|stellen?|posting)[-_]*(title|titel|headline)")
TITLE_BREAK = re.compile(r" [|–—·•»:-]+(?: |$)|(?<!\d): ")
OPEN_END = re.compile(r"(?::|\b(?:eine?|einen|als|an?|une?|una)(?:\W\w{1,2}\)?)?)$")
ABOUT = re.compile(r"(?:about|uber|a propos|meet|chi siamo) ")
COMPANY = re.compile(r"(?:\S+ ){1,4}(?:AG|GmbH|SA|S\.A\.|Sàrl|Sagl|SE|KG|Ltd\.?|Inc\.?|S\.p\.A\.)")


def own_title(document: Document) -> tuple[Element | None, str]:
    """The heading that the tab's title, the URL and its own wording speak for most."""
    stated = [name[: 2 * MAX_TITLE] for name in (document.meta("og:title"), document.title) if name]
    in_tab = f" {plain(' '.join(stated))} "
    url = urlsplit(document.url)
    in_url = set(url_words(url.path).split())
    site_names = {plain(document.meta("og:site_name")), *(url.hostname or "").split(".")} - {""}

    first_h1 = list(islice(document.body.iter("h1"), 1))

    def is_title(text: str) -> bool:
        words = plain(text)
        if site_names & {words, words.replace(" ", "-"), words.replace(" ", "")}:
            return False
        is_other = any(kind.within(text) for kind in (AD_PARTS, ERRAND, APPLY))
        return could_be_a_title(text) and (
            title_strength(text) > 0
            or not (is_other or COMPANY.fullmatch(text) or ABOUT.match(words))
        )

    def merit(text: str) -> int:
        words = plain(text).split()
        is_in_url = sum(word in in_url for word in words) > len(words) / 2
        return 2 * title_strength(text) + 2 * is_in_url - 3 * (len(words) > 20)

    def is_heading(element: Element) -> bool:
        if element.tag in RANKS or (element.get("class") and TITLE_NAME.search(names_of(element))):
            return True
        own = " ".join((element.text or "").split())
        if element.tag in ("b", "strong") and not first_h1 and _is_a_line(element):
            return title_strength(own) > 0
        return len(own) > 10 and any(name.startswith(own) for name in stated)

    if any(ERRAND.exactly(line_of(h1)) and line_of(h1) in document.title for h1 in first_h1):
        return None, ""  # an open application, or a privacy notice for applicants
    candidates: list[tuple[int, Element | None, str]] = []
    for element in islice(filter(is_heading, document.body.iter()), MAX_HEADINGS):
        if is_title(text := line_of(element)) and not _leads_away(element, document):
            rank = RANKS.get(str(element.tag), 0) + 2 * bool(TITLE_NAME.search(names_of(element)))
            rank += (5 if element.tag == "h1" and title_strength(text) else 3) * (
                f" {plain(text)} " in in_tab
            )
            rank += 3 * _is_announced(element)
            candidates.append((rank + merit(text), element, text))
    parts = [part.strip() for name in stated for part in _parts(name)]
    candidates += [(1 + merit(part), None, part) for part in parts if is_title(part)]
    _, heading, title = max(candidates, key=lambda found: found[0], default=(0, None, ""))
    return heading, title


def _is_a_line(element: Element) -> bool:
    parent = element.getparent()
    return not ((element.tail or "").strip() or parent is None or (parent.text or "").strip())


def _is_announced(heading: Element) -> bool:
    """By a sentence that it ends: "We are looking for a"."""
    before = "".join(line_of(part) for part in islice(heading.itersiblings(preceding=True), 1))
    is_open = len(before) < 300 and OPEN_END.search(before)
    return bool(is_open) and SEEKING.within(re.split(r"[!?]|(?<!\d)\.", before)[-1])


def _parts(name: str) -> list[str]:
    return TITLE_BREAK.split(re.sub(r"(?<=[\d%]) ([–-]) (?=\d+ ?%)", r"\1", name))


def _leads_away(heading: Element, document: Document) -> bool:
    if next(heading.iterancestors("nav", "footer"), None) is not None:
        return True
    links = (a.get("href", "") for a in (*heading.iterancestors("a"), *heading.iter("a")))
    here = document.url.partition("#")[0].rstrip("/")
    return any(
        document.resolve(href).partition("#")[0].rstrip("/") not in ("", here) for href in links
    )

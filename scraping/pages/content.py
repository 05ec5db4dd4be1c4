"""A page's own heading, text and labelled facts, without the site around them."""

import re
from dataclasses import dataclass
from itertools import pairwise

from scraping.normalize.text import element_text
from scraping.pages.document import Document, Element, is_hidden, line_of, names_of, without
from scraping.pages.title import own_title
from scraping.pages.words import AD_PARTS, GENERIC, Words

MOST = 0.85  # of the text: the share that makes an element the page's main part
MAX_FACT = 120
SURROUNDINGS = re.compile(
    r"cookie|consent|onetrust|breadcrumb|newsletter|navigation|contentinfo|dialog|skip-?(link|to)"
    r"|(?<![a-z])(nav|navbar|menu|footer|share|sharing|social|related|similar|modal|popup)(?![a-z])"
)
SIMILAR = Words("similar")
FACT = Words("fact", "department", "perk")
PERK = Words("perk")
ANSWER = Words("answer")


@dataclass
class Content:
    title: str
    text: str


def content(document: Document) -> Content:
    weights, kept = document.view(_weights), document.view(_around_the_heading)
    surroundings, half = document.view(_surroundings), weights[document.body] / 2

    def is_beside(element: Element) -> bool:
        is_aside = element.tag in ("aside", "header") and weights[element] <= half
        return (is_aside and element not in kept) or element in surroundings

    lines = _own_lines(element_text(without(_main_part(document.body, weights, kept), is_beside)))
    around = document.view(_lines_around)
    if sum(map(len, lines)) < sum(map(len, around)) / 3:  # trimming has taken the ad itself
        lines = around
    title = document.view(own_title)[1]
    text = "\n".join(line for line in lines if line != title and not GENERIC.exactly(line))
    return Content(title, text)


def own_facts(document: Document) -> list[tuple[str, str]]:
    return facts(document.view(_lines_around))


def facts(lines: list[str]) -> list[tuple[str, str]]:
    """Such as "Pensum: 80%", on one line or on two. Of each name only the first counts."""
    found: dict[str, str] = {}
    for line, following in pairwise([*(line.removeprefix("- ") for line in lines), ""]):
        name, _, value = line.partition(":")
        if len(name) < 30 and FACT.exactly(name):
            if ":" not in line and PERK.exactly(name) and not ANSWER.exactly(following):
                continue
            value = value.strip() or following
            if 0 < len(value) <= MAX_FACT and not FACT.exactly(value.partition(":")[0]):
                found.setdefault(name.strip(), value)
    return list(found.items())


def is_furniture(element: Element) -> bool:
    """By its tag alone, so that what a form or a closed tab holds is kept."""
    return element.tag in ("nav", "footer", "dialog", "label")


def _lines_around(document: Document) -> list[str]:
    """With what stands beside the main part, which is where many pages have their facts."""
    surroundings = document.view(_surroundings)
    return _own_lines(element_text(without(document.body, surroundings.__contains__)))


def _surroundings(document: Document) -> set[Element]:
    weights = document.view(_weights)
    half = weights[document.body] / 2
    found = {
        element
        for element, weight in weights.items()
        if is_furniture(element) or (weight <= half and _is_surrounding(element, weights))
    }
    return found and found - document.view(_around_the_heading)


def _around_the_heading(document: Document) -> set[Element]:
    heading = document.view(own_title)[0]
    return {heading, *heading.iterancestors()} if heading is not None else set()


def _weights(document: Document) -> dict[Element, int]:
    """How much text each element holds, outside links."""
    weights = {element: len((element.text or "").strip()) for element in document.body.iter()}
    for element in reversed(weights):
        if (parent := element.getparent()) is not None:
            own = 0 if element.tag == "a" else weights[element]
            weights[parent] += own + len((element.tail or "").strip())
    return weights


def _is_surrounding(element: Element, weights: dict[Element, int]) -> bool:
    if element.tag in ("form", "button"):
        return (
            element.tag != "button" or weights[element] < 8 or not AD_PARTS.within(line_of(element))
        )
    if element.tag in ("ul", "ol") and not weights[element]:
        return True  # nothing but links
    if is_hidden(element):  # a closed tab has paragraphs, and a message in waiting is short
        return weights[element] < 200 and element.find(".//li") is None
    return bool(element.keys()) and bool(SURROUNDINGS.search(names_of(element)))


def _main_part(body: Element, weights: dict[Element, int], kept: set[Element]) -> Element:
    marked = (e for e in body.iter() if e.tag == "main" or e.get("role") == "main")
    part = max(marked, key=weights.__getitem__, default=body)
    if weights[part] < weights[body] / 5:
        part = body
    has_heading = part in kept
    while len(part):
        child = max(part, key=weights.__getitem__)
        if weights[child] <= MOST * weights[part] or (has_heading and child not in kept):
            break
        part = child
    return part


def _own_lines(text: str) -> list[str]:
    """Up to where other jobs are advertised. Data that a script keeps in the page is left out."""
    lines, size = [], 0
    for line in text.splitlines():
        if size > 200 and len(line) < 60 and SIMILAR.exactly(line):
            break
        if not line.startswith(('{"', '[{"')):
            lines.append(line)
            size += len(line)
    return lines

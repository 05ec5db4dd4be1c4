"""The languages that the candidate must know, as ISO 639-1 codes."""

import re
from collections.abc import Iterator
from itertools import chain, filterfalse, pairwise
from typing import Any

from scraping.contract.vocabulary import Claim
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage, Sentence
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import Hit, Hits, Terms
from scraping.normalize.text import clean_line

LABELS = Terms("language_needs", "label")
CONTEXT = Terms("language_needs", without=("label",))
CODE = re.compile(r"([a-z]{2})(?:[-_][a-z]{2})?")
LAST_GAP = re.compile(r",? (?:and|or|und|oder|et|ou|e|o) ")
ANOTHER_MATTER = re.compile(r"\([^)]*[a-z]{4}[^)]*$|\b(?:required|must|zwingend|exige|\.)")
OPTIONAL_HEADING = re.compile(r"nice.to.have|bonus|preferred|plus|von vorteil|wunschenswert|atout")


def stated_languages(values: list[Any]) -> list[str]:
    codes: list[str] = []
    for value in map(clean_line, values):
        code = CODE.fullmatch(value.lower())
        codes += [code[1]] if code else [hit.kind for hit in cues.LANGUAGES.find(Passage(value))]
    return list(dict.fromkeys(codes))


def read_languages(ad: Ad) -> Claim[list[str]] | None:
    first: dict[str, Passage] = {}  # the line that first asks for each
    open_cues = (hit.start for hit in ad.hits(cues.LANGUAGES) if hit.kind not in first)
    prose = filterfalse(_is_listed_as_optional, ad.body.sentences(open_cues))
    for line in chain([ad.title], (label.line for label in ad.labelled(LABELS)), prose):
        for code in _codes(line):
            first.setdefault(code, line)
    return next(iter(first.values())).claim(list(first)) if first else None


@remembered
def _codes(line: Passage) -> list[str]:
    return list(_required(line))


def _required(line: Passage) -> Iterator[str]:
    if not (names := cues.LANGUAGES.find(line)):
        return
    context = CONTEXT.find(line)
    if not context.of("command") or context.of("other"):
        return
    for name in names:
        if line.text[name.start : name.end] == "Italien" and name.start:
            continue  # the country in German; the language in French has a small letter
        if not _is_a_nationality(name, context) and _is_required(name, names, context):
            yield name.kind


def _is_a_nationality(name: Hit, context: Hits) -> bool:
    """As in "the German market" and "le droit français"."""
    noun = context.before(name.start, "thing before", within=0)
    if noun and context.between(noun, name) == " ":
        return True
    return bool(context.after(name.end, "thing", within=0, clause=True))


def _is_required(name: Hit, names: Hits, context: Hits) -> bool:
    last = _last_of_its_list(name, names)
    if not _is_optional(last, names, context):
        return not (_is_optional(name, names, context) or _is_one_of(last, names, context))
    # In "fluent English, German or French is a plus", the list starts after the comma.
    return last is not name and bool(context.before(name.start, "command", within=2, clause=True))


def _last_of_its_list(name: Hit, names: Hits) -> Hit:
    """Spanish, for each in "German, Italian or Spanish"."""
    has_commas = False
    for one, following in pairwise(names):
        gap = names.between(one, following)
        if gap != ", " and one.start >= name.start:
            return following if has_commas and LAST_GAP.fullmatch(gap) else name
        has_commas = gap == ", "
    return name


def _is_optional(name: Hit, names: Hits, context: Hits) -> bool:
    left = context.before(name.start, "optional", within=5, clause=True)
    if left and ")" not in context.between(left, name):
        return True
    right = context.after(name.end, "optional", within=14, clause=True)
    if not right:
        return False
    # "German and ideally French", "English Nice to have: German"
    following = next((other for other in names if other.start >= right.end), None)
    leads_on = following and context.between(right, following) in (" ", ": ")
    if leads_on and not re.search(r"[(:]|\b(?:is|ist|est) ", context.between(name, right)):
        return False
    is_complete = context.says(name).endswith("kenntnisse") and any(
        name.end < other.start < right.start and not context.says(other).endswith("kenntnisse")
        for other in names
    )  # "gute Deutschkenntnisse und Französisch von Vorteil"
    return not (is_complete or ANOTHER_MATTER.search(context.between(name, right)))


def _is_one_of(name: Hit, names: Hits, context: Hits) -> bool:
    """Of "German or French", neither is required."""
    choice = context.around(name, "choice", within=1)
    if not choice:
        return False
    kinds = {other.kind for other in names} - {name.kind}
    return bool(names.around(choice, *kinds, within=1, clause=False))


def _is_listed_as_optional(line: Sentence) -> bool:
    if not line.text.startswith("-"):
        return False
    above = line.whole.folded[max(0, line.start - 800) : line.start]
    heading = next((row for row in reversed(above.split("\n")) if row and row[0] != "-"), "")
    return len(heading) < 50 and bool(OPTIONAL_HEADING.search(heading))

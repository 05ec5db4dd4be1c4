"""The kind of contract that is offered."""

import re
from collections.abc import Iterable, Iterator
from typing import cast, get_args

from scraping.contract.vocabulary import Claim, EmploymentType
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.terms import Hit, Hits, Terms

TYPES = get_args(EmploymentType)
MENTIONS = (*TYPES, *(f"maybe {kind}" for kind in TYPES))
ANY_CUE = Terms("employment_type", *MENTIONS, "leave", "term")
CUES = Terms("employment_type", *MENTIONS, "ignore")
LIMITS = Terms("employment_type", "leave", "stand in", "term")
LABELS = Terms("employment_type", "label")
CONTEXT = Terms("employment_type", "offer", "prospect", "elsewhere", "no")
CARERS = Terms("employment_type", "carer")

# Words with an everyday meaning too, which count in prose only as the answer in "Type: contract".
EVERYDAY = re.compile(
    r"contract|contracting|regular|fixe|perm|temp|intern|ausbildung|independante?|seasonal|saisonal"
)
DURATION = re.compile(
    r"[ (,]*(?:de|di|von|of|fur|for|d'une duree de|della durata di)? ?"
    r"(?:\d\d?|six|three|sechs|drei|trois|quatre|sei|tre)\b[\w -]{0,8}?(?:month|monat|mois|mesi)"
)
LENGTH = re.compile(
    r"\b(?:\d\d?|one|two|three|four|six|nine|twelve|ein\w*|zwei|drei|vier|sechs|neun|zwolf|une?|deux"
    r"|trois|quatre|douze|due|tre|sei|nove|dodici)[ -]?(?:months?|years?|monat\w*|jahre?n?|mois|ans?|mesi|ann[io])\b"
)
CONJUNCTION = re.compile(r"\b(?:und|and|et|e|sowie)\b")
# Only these outrank another type in the same ad: an internship is also for a fixed term.
NARROWER = ("apprenticeship", "internship", "contract")


def read_employment_type(ad: Ad) -> Claim[EmploymentType] | None:
    labels = ((kind, label.line) for label in ad.labelled(LABELS) for kind in _named(label.value))
    title = ((kind, ad.title) for kind in _in_title(ad.title))
    sentences = list(ANY_CUE.sentences(ad.body))
    prose = ((kind, line) for line in sentences for kind in _offered(line))
    limited = (("temporary", line) for line in sentences if _is_limited(line))
    return _settled(title) or _settled(labels) or _settled(prose) or _settled(limited)


def _settled(found: Iterable[tuple[str, Passage]]) -> Claim[EmploymentType] | None:
    lines: dict[str, Passage] = {}
    for kind, line in found:
        lines.setdefault(kind, line)
    if any(kind in lines for kind in NARROWER):
        lines.pop("temporary", None)
    if len(lines) != 1:
        return None
    kind, line = lines.popitem()
    return line.claim(cast(EmploymentType, kind))


def _named(value: Passage) -> Iterator[str]:
    hits = CUES.find(value)
    for hit in hits:
        # In "Permanent contract" and "Contract, fixed term" the word names no type.
        if len(hits) == 1 or value.folded[hit.start : hit.end] != "contract":
            yield hit.kind.removeprefix("maybe ")


def _in_title(title: Passage) -> Iterator[str]:
    if not (hits := CUES.find(title)):
        return
    context, carers = CONTEXT.find(title), CARERS.find(title)
    for hit in hits:
        word = title.folded[hit.start : hit.end]
        before, after = title.folded[: hit.start], title.folded[hit.end :]
        is_set_apart = re.search(r"[(,|/:–-] ?(?:\d+.months? )?$|\d.months? $", before) or re.match(
            r" ?[:|-] ", after
        )
        if word in ("contract", "contracting", "regular", "fixe") and not is_set_apart:
            continue
        if word in ("lehre", "ausbildung", "apprentissage") and before and not is_set_apart:
            continue
        is_cared_for = carers.before(hit.start, "carer", within=3, clause=True)
        is_a_person = word not in ("intern", "freelance") and not before.endswith(("en ", "als "))
        if is_cared_for and is_a_person and hit.kind.startswith("maybe") and not is_set_apart:
            continue
        if not context.before(hit.start, "prospect", "no", within=3):
            yield hit.kind.removeprefix("maybe ")


def _offered(line: Passage) -> Iterator[str]:
    if not (cues := CUES.find(line)):
        return
    context = CONTEXT.find(line)
    for hit in cues:
        if hit.kind.startswith("maybe") and not _is_on_offer(hit, context):
            continue
        if context.before(hit.start, "no", within=3, clause=True):
            if line.folded[hit.start : hit.end] == "befristet":
                yield "permanent"
            continue
        if _is_a_prospect(hit, context):
            continue
        verb = context.before(hit.start, "elsewhere", "offer", within=4, clause=True)
        is_apart = verb and CONJUNCTION.search(line.folded, verb.end, hit.start)
        if not verb or verb.kind == "offer" or (is_apart and len(cues) == 1):
            yield hit.kind.removeprefix("maybe ")


def _is_limited(line: Passage) -> bool:
    hits = LIMITS.find(line)
    if any(hits.before(leave.start, "stand in", within=5) for leave in hits.of("leave")):
        return not re.search(r"\b(?:we|insurance|benefits?|paid)\b", line.folded)
    return any(
        hits.before(length.end() + 9, "term", within=5) and not CONTEXT.find(line).of("elsewhere")
        for length in LENGTH.finditer(line.folded)
    )


def _is_on_offer(hit: Hit, context: Hits) -> bool:
    line = context.passage
    word = line.folded[hit.start : hit.end]
    offer = context.before(hit.start, "offer", within=3, clause=True)
    if offer and line.folded[offer.end : hit.start].strip() == ":":
        return word != "ausbildung"
    if EVERYDAY.fullmatch(word) or context.around(hit, "elsewhere", within=4):
        return False
    if line.count_words() <= 2 and not line.text.startswith("-"):
        return word not in ("stage", "lehre", "apprentissage")
    if hit.kind in ("maybe permanent", "maybe temporary"):
        return bool(offer) and bool(re.match(r"$|[.,;]", line.folded[hit.end :]))
    if word == "stage" and not re.search(
        r"\b(?:un|uno|lo|le|en|in) $|^\W*$", line.folded[: hit.start]
    ):
        return False
    return bool(offer or DURATION.match(line.folded, hit.end))


def _is_a_prospect(hit: Hit, context: Hits) -> bool:
    folded = context.passage.folded
    if not hit.kind.endswith("permanent"):
        return bool(context.before(hit.start, "prospect", within=2, clause=True))
    left = context.before(hit.start, "prospect", within=7)
    if left and not CONJUNCTION.search(folded, left.end, hit.start):
        return True
    right = context.after(hit.end, "prospect", within=5, clause=True)
    return right is not None and not re.search(
        r"\b(?:mit|with|avec|con|und|and|et|e)\b", folded[hit.end : right.start]
    )

"""The job's level. Prose names other people's levels too, so the title comes first."""

import re
from itertools import pairwise
from typing import cast, get_args

from scraping.contract.vocabulary import Claim, Seniority
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import Hit, Terms

LEVELS = get_args(Seniority)  # from the lowest
NAMES = Terms("seniority", *LEVELS, "ignore")
AIDES = Terms("seniority", "aide")
LABELS = Terms("seniority", "label")
CHIEF_OFFICER = re.compile(r"\bchief (?:[\w&-]+ ){1,4}officer|\bchief executive")
EITHER = re.compile(r"[ .]*(?:[/,&-]|(?:-?level )?(?:or|to|oder|bis|ou|a|o))[ -]*")
DENIAL = re.compile(r"\b(?:not|no|keine?|pas|non|beyond|from|junior.(?:to|or))\b")


def read_seniority(ad: Ad) -> Claim[Seniority] | None:
    if levels := _levels(ad.title):
        return ad.title.claim(levels[0]) if len(levels) == 1 else None
    for label in ad.labelled(LABELS):
        if len(levels := _levels(label.value)) == 1:
            return label.line.claim(levels[0])
    for sentence in ad.sentences(cues.SENIORITY):
        for hit in cues.SENIORITY.find(sentence):
            if not DENIAL.search(sentence.folded, 0, hit.start):
                return sentence.claim(cast(Seniority, hit.kind.removeprefix("this ")))
    return None


@remembered
def _levels(line: Passage) -> list[Seniority]:
    """One level, or the two that the line leaves open: "Junior/Senior", "(Senior)"."""
    aide = next(iter(AIDES.find(line)), None)
    hits = NAMES.find(line)
    if chief := CHIEF_OFFICER.search(line.folded):
        hits.append(Hit(*chief.span(), "executive"))
    served = [hit for hit in hits if aide and _is_served(hit, aide, line)]
    named = [hit for hit in hits if hit not in served]
    levels = sorted({cast(Seniority, hit.kind) for hit in named}, key=LEVELS.index)
    for first, second in pairwise(named):
        is_either = EITHER.fullmatch(line.folded, first.end, second.start)
        if is_either and first.kind != second.kind and "executive" not in levels:
            return levels
    if levels == ["senior"] and line.folded.startswith(("(senior)", "(sr")):
        return ["mid", "senior"]
    return levels[:1] if "junior" in levels else levels[-1:]


def _is_served(hit: Hit, aide: Hit, line: Passage) -> bool:
    if hit.start < aide.start:  # "CEO Assistant", but "Lead Dental Assistant"
        return hit.kind == "executive" or "'s " in line.folded[hit.end : aide.start]
    return hit.kind in ("lead", "executive") or line.count_words(hit.end) > 0 < line.count_words(
        aide.end, hit.start
    )

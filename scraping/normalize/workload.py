"""The share of a full-time job, in percent."""

import re
from collections.abc import Iterator
from itertools import chain, filterfalse
from typing import cast

from scraping.contract.vocabulary import Claim, Workload
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.ranges import ends, open_end
from scraping.normalize.terms import Hit, Hits, Terms

PERCENT = r"(?: ?%|[ -]?(?:stellen)?prozent| ?per ?cent(?:o|\b)| ?pour ?cent)"
TO = r" ?(?:-|/|bis(?: zu| max\.)?|to|a|al(?:l')?|und|and|et|e(?: il| l')?|oder|or|ou(?: a)?|o) ?"
SHARE = re.compile(
    rf"(?<!\d)(?<!\d[.,'])(?:(?P<low>\d\d){PERCENT}?\)?(?:{TO}\d\d{PERCENT}?)??"
    rf"(?: ?\(-| ?-\)|{TO}) ?)?(?P<high>\d\d|100)(?:[.,]0)?{PERCENT}"
)
WITHOUT_SIGN = re.compile(
    r"(?:pensum|workload|prozente):? (?P<low>\d0) ?- ?(?P<high>\d0|100)\b(?! ?(?:%|h|st))"
)
# What may follow a workload. Any other word says what the share is spent on: "60% engineering".
NO_SUBJECT = re.compile(
    r" ?(?:$|[^a-z ]|(?:ab|per|als|oder|und|fur|mit (?:der|option|flexib\w+|fixen)|an|bei|zu|zur|zum|nach|ist|sind|moglich|tatig|des|a"
    r"|pour|et|avec|ou|selon|est|con|e|o|dal|presso|from|starting|with|and|or|for|at|is|as|to)\b)"
)
FTE = re.compile(r"(?<![\d.,])(?:(0[.,]\d\d?) ?- ?)?(0[.,]\d\d?|1[.,]0) ?(?:fte|ept|etp|vza)\b")

CUES = Terms("workload", "cue")
LABELS = Terms("workload", "label")
CONTEXT = Terms("workload", "workload", "job", "seeking", "other", "share")
BASIS = Terms("workload", "basis", "figure")
FULL_OR_PART = Terms("workload", "full time", "part time")
NOT_THE_JOB = Terms("workload", "not the job")


def read_workload(ad: Ad) -> Claim[Workload] | None:
    headings = [ad.title, *(label.line for label in ad.labelled(LABELS))]
    prose = (s.under_heading() if len(s.text) < 20 else s for s in CUES.sentences(ad.body, "%"))
    for line in chain(headings, prose):
        for workload in _shares(line, is_heading=line in headings):
            return line.claim(workload)
    return _full_time(ad, headings)


def _shares(line: Passage, is_heading: bool) -> Iterator[Workload]:
    if not any(mark in line.folded for mark in ("0", "5", "%")):
        return
    for match in SHARE.finditer(line.folded):
        low, high = int(match["low"] or match["high"]), int(match["high"])
        if 10 <= low <= high and _is_workload(match, CONTEXT.find(line), is_heading):
            only = open_end(line, match.start(), match.end())
            yield cast(Workload, ends(low, high if match["low"] else None, only))
    if (bare := WITHOUT_SIGN.search(line.folded)) and int(bare["low"]) < int(bare["high"]):
        yield {"min": int(bare["low"]), "max": int(bare["high"])}
    if fte := FTE.search(line.folded):
        low, high = (round(float(n.replace(",", ".")) * 100) for n in (fte[1] or fte[2], fte[2]))
        if 10 <= low <= high:
            yield {"min": low, "max": high}


def _is_workload(match: re.Match[str], hits: Hits, is_heading: bool) -> bool:
    line, (start, end) = hits.passage, match.span()
    if match[0].startswith("100") and _is_basis(line, start):
        return False
    if line.folded[:start].endswith((" by ", " um ")):
        return False
    right = hits.after(end, "workload", "job", "other", "share", within=2, clause=True)
    if right and re.search(r"[()/|:\d]|dès", line.text[end : right.end]):
        right = None
    is_next = right is not None and not line.count_words(end, right.start)
    left = hits.before(start, "workload", "job", "other")
    is_named = bool(left and left.kind == "workload" and line.count_words(left.end, start) <= 6)
    if "stellen" in match[0] or (right and is_next and right.kind == "workload"):
        return True
    if right and is_next and right.kind == "job":
        return not (left and left.kind == "other" and hits.before(start, "other", within=2))
    if is_heading and match["low"] and match["high"] == "100":
        return True
    if right and (right.kind == "other" or (right.kind == "share" and is_next)):
        return is_named and not is_next and hits.before(start, "workload", within=2) is not None
    if is_heading:
        return (
            not hits.before(start, "other", within=2, clause=True)
            or is_named
            or (_is_part_of_a_title(line, hits, start))
        )
    if left and is_named:
        return not re.search(r"%|\bdavon|\bdont|\bdi cui|of which", line.folded[left.end : start])
    other = hits.around(Hit(start, end, ""), "other", within=6)
    if other and "%" not in line.folded[min(end, other.end) : max(start, other.start)].replace(
        match[0], ""
    ):
        return False
    if hits.before(start, "seeking", within=12) and line.folded.startswith((" in ", " im "), end):
        return True
    if not NO_SUBJECT.match(line.folded, end) or int(match["high"]) % 5:
        return False
    if hits.before(start, "job", within=3, clause=True) or hits.before(start, "seeking", within=12):
        return True
    stands_alone = line.count_words() - line.count_words(start, end) <= 3
    return bool(match["low"]) and (stands_alone or match["high"] == "100")


def _is_part_of_a_title(line: Passage, hits: Hits, start: int) -> bool:
    """ "Verkäufer Aussendienst 100%" is a job at 100%, and "(Homeoffice 40%)" is not."""
    other = hits.before(start, "other")
    if not other or re.search(r"[()|/]", line.folded[other.end : start]):
        return True
    return not re.search(r"[(,|/-] ?$|(?:mit|with|avec|con) $", line.folded[: other.start])


def _is_basis(line: Passage, start: int) -> bool:
    hits = BASIS.find(line)
    has_figure = hits.of("figure") or "€" in line.text
    in_brackets = line.text[start - 1 : start] == "(" and re.search(r"\d{3}", line.text[:start])
    return bool(has_figure and (in_brackets or hits.before(start, "basis", within=4)))


def _full_time(ad: Ad, headings: list[Passage]) -> Claim[Workload] | None:
    """Full time is 100%, unless the ad also speaks of part time."""
    in_body = FULL_OR_PART.find(ad.body)
    in_headings = [hits for line in headings if (hits := FULL_OR_PART.find(line))]
    if any(hits.of("part time") for hits in (in_body, *in_headings)):
        return None
    prose = ad.body.sentences(hit.start for hit in in_body)
    lines = chain((hits.passage for hits in in_headings), filterfalse(NOT_THE_JOB.find, prose))
    line = next(lines, None)
    return line.claim(Workload(min=100, max=100)) if line else None

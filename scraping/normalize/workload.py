"""The share of a full-time job, in percent."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import cast

from scraping.contract.vocabulary import Claim, Workload
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.passage import DIGIT, Passage
from scraping.normalize.ranges import ends, open_end
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import Hit, Hits, Terms, any_of

LEAST = 10
PERCENT = r"(?: ?%(?:-?ige[nrs]?)?|[ -]?(?:stellen)?prozent| ?per ?cent(?:o|\b)| ?pour ?cent)"
TO = rf" ?{any_of('workload', 'to')} ?"
SHARE = re.compile(
    rf"(?<!\d)(?<!\d[.,'])(?:(?P<low>\d\d){PERCENT}?(?:\)|-(?= bis))?"
    rf"(?:(?:{TO}|, )\d\d{PERCENT}?){{0,3}}?"
    rf"(?: ?\(-| ?-\)|{TO}) ?)?(?P<high>\d\d|100)(?:[.,]0)?{PERCENT}"
)
UP_TO_FULL_TIME = re.compile(rf"(?<!\d)([2-9]0){PERCENT} {any_of('workload', 'to full time')}")
WITHOUT_SIGN = re.compile(
    r"(?:pensum|workload|prozente|ungsgrad)(?: \(%\))?:? "
    r"(?:(\d0) ?- ?)?([5-9]0|100)(?=$|[.,;] |\.$)"
)
FTE = re.compile(r"(?<![\d.,])(?:(0[.,]\d\d?) ?- ?)?(0[.,]\d\d?|1[.,]0) ?(?:fte|ept|etp|vza)\b")
OF_NOTHING_ELSE = re.compile(rf" ?(?:$|[^a-z ]|{any_of('workload', 'next')}\b)")
ANOTHER_SHARE = re.compile(rf"%|\b{any_of('workload', 'of which')}\b")
FULL_TIME = rf"(?:full-time|{any_of('workload', 'full time')})"
# "Vollzeit, unbefristet, Gehalt nach Tarif": the other items say nothing about it.
LISTED_FULL_TIME = re.compile(rf"(?:^|^- |, ){FULL_TIME}\b[^,]{{0,30}}, ")
BESIDES = re.compile(rf"{FULL_TIME}(?: \w+)?(?:,| {any_of('workload', 'besides')} )")

LABELS = Terms("workload", "label")
CONTEXT = Terms("workload", "workload", "job", "seeking", "other", "share")
BASIS = Terms("workload", "basis", "figure")
NOT_THE_JOB = Terms("workload", "not the job", "pay")


def read_workload(ad: Ad) -> Claim[Workload] | None:
    headings = [ad.title, *(label.line for label in ad.labelled(LABELS))]
    prose = (line.under_heading(shorter_than=20) for line in ad.sentences(cues.WORKLOAD, "%"))
    for index, line in enumerate(chain(headings, prose)):
        if workload := _first_share(line, index < len(headings)):
            return line.claim(workload)
    return _full_time(ad, headings)


@remembered
def _first_share(line: Passage, is_heading: bool) -> Workload | None:
    return next(_shares(line, is_heading), None) if DIGIT.search(line.text) else None


def _shares(line: Passage, is_heading: bool) -> Iterator[Workload]:
    if least := UP_TO_FULL_TIME.search(line.folded):
        yield {"min": int(least[1]), "max": 100}
    for match in SHARE.finditer(line.folded):
        low, high = int(match["low"] or match["high"]), int(match["high"])
        share = Hit(*match.span(), "range" if match["low"] else "figure")
        if LEAST <= low <= high and _is_workload(share, high, CONTEXT.find(line), is_heading):
            only = open_end(line, share.start, share.end)
            yield cast(Workload, ends(low, high if match["low"] else None, only))
    if bare := WITHOUT_SIGN.search(line.folded):
        low, high = sorted((int(bare[1] or bare[2]), int(bare[2])))
        yield {"min": low, "max": high}
    if fte := FTE.search(line.folded):
        low, high = (round(float(n.replace(",", ".")) * 100) for n in (fte[1] or fte[2], fte[2]))
        if LEAST <= low <= high:
            yield {"min": low, "max": high}


def _is_workload(share: Hit, high: int, hits: Hits, is_heading: bool) -> bool:
    line = hits.passage
    is_a_change = line.folded.endswith((" by ", " um "), 0, share.start)
    if is_a_change or (hits.says(share).startswith("100") and _is_a_basis(share, line)):
        return False
    if "stellen" in hits.says(share) or (is_heading and share.kind == "range" and high == 100):
        return True
    if (verdict := _by_the_next_words(share, hits)) is not None:
        return verdict
    left = hits.before(share.start, "workload", "job", "other", within=6)
    if left and left.kind == "workload":
        return not ANOTHER_SHARE.search(hits.between(left, share))
    return _fits_a_title(share, hits) if is_heading else _fits_a_sentence(share, high, hits)


def _by_the_next_words(share: Hit, hits: Hits) -> bool | None:
    """Yes for "60%-Stelle", no for "60% Homeoffice", and none if they do not tell."""
    line = hits.passage
    right = hits.after(share.end, "workload", "job", "other", "share", within=2, clause=True)
    if not right or re.search(r"[()/|:\d]|dès", line.text[share.end : right.end]):
        return None
    if line.count_words(share.end, right.start):
        is_named = hits.before(share.start, "workload", within=2)
        return bool(is_named) if right.kind == "other" else None
    if right.kind == "job":
        is_both = right._replace(kind="other") in hits  # a "Baustelle" is no "Stelle"
        return not (is_both or hits.before(share.start, "other", within=2))
    if right.kind == "share":  # "Teilzeit (65% der Arbeitszeit)"
        name = hits.before(share.start, "workload", within=0)
        return name is not None and hits.between(name, share) == " (" and not hits.of("other")
    return right.kind == "workload"


def _fits_a_title(share: Hit, hits: Hits) -> bool:
    """There, "Verkäufer Aussendienst 100%" is a job at 100%, and "(Homeoffice 40%)" is not."""
    other = hits.before(share.start, "other", within=2, clause=True)
    if not other or re.search(r"[()|/]", hits.between(other, share)):
        return True
    return not re.search(r"(?:[(,|/-]|mit|with|avec|con) ?$", hits.passage.folded[: other.start])


def _fits_a_sentence(share: Hit, high: int, hits: Hits) -> bool:
    line = hits.passage
    other = hits.around(share, "other", within=6)
    if high % 5 or (other and "%" not in hits.between(other, share)):
        return False
    is_sought = hits.before(share.start, "seeking", within=12)
    if not OF_NOTHING_ELSE.match(line.folded, share.end):
        return bool(is_sought) and line.folded.startswith((" in ", " im "), share.end)
    if is_sought or hits.before(share.start, "job", within=3, clause=True):
        return True
    term = None if line.count_words(0, share.start) else hits.after(share.end, "job", within=0)
    if term and hits.between(share, term) == ", ":  # "80%, permanent"
        return True
    stands_alone = line.count_words() - line.count_words(share.start, share.end) <= 3
    return share.kind == "range" and (stands_alone or high == 100)


def _is_a_basis(share: Hit, line: Passage) -> bool:
    """In "CHF 90'000 at 100%" it is what the pay is reckoned for."""
    hits, before = BASIS.find(line), line.text[: share.start]
    in_brackets = before.endswith("(") and re.search(r"\d{3}", before)
    has_figure = hits.of("figure") or "€" in line.text
    return bool(has_figure and (in_brackets or hits.before(share.start, "basis", within=4)))


def _full_time(ad: Ad, headings: list[Passage]) -> Claim[Workload] | None:
    """Full time is 100%, unless the ad also speaks of part time."""
    in_body = ad.hits(cues.FULL_OR_PART_TIME)
    in_headings = [hits for line in headings if (hits := cues.FULL_OR_PART_TIME.find(line))]
    if any(hits.of("part time") for hits in (in_body, *in_headings)):
        return None
    prose = ad.body.sentences(hit.start for hit in in_body)
    lines = chain((hits.passage for hits in in_headings), filter(_is_said_of_the_job, prose))
    line = next(lines, None)
    return line.claim(Workload(min=100, max=100)) if line else None


def _is_said_of_the_job(line: Passage) -> bool:
    if not (doubts := NOT_THE_JOB.find(line)):
        return True
    if item := LISTED_FULL_TIME.search(line.folded):
        return not any(item.start() <= doubt.start < item.end() for doubt in doubts)
    if doubts.of("not the job") or DIGIT.search(line.text):
        return False
    return bool(BESIDES.search(line.folded, 0, doubts[0].start))  # "full-time, with good pay"

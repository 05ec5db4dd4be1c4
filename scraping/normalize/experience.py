"""The years of experience that the candidate must bring."""

import re
from typing import NamedTuple, cast

from scraping.contract.vocabulary import Claim, Experience
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.durations import DURATION, Duration, durations
from scraping.normalize.passage import Passage
from scraping.normalize.ranges import ends, open_end
from scraping.normalize.remembered import remembered
from scraping.normalize.terms import Hit, Hits, Terms, any_of, whole_words

MOST_YEARS = 20
MOST_YEARS_OF_NO_ONE = 10  # more, with nobody named, are likelier the employer's
WHOSE = ("candidate", "seeking", "company", "colleague")

LABELS = Terms("experience", "label")
CONTEXT = Terms(
    "experience", *WHOSE, "experience", "opener", "time", "not experience", "side", "optional"
)
FIELDS = Terms("experience", "field")
AT_LEAST = re.compile(rf"\b{any_of('experience', 'at least')} $")
SOMEONE_HAS = re.compile(rf"\w {any_of('experience', 'has')} ")
SINCE = whole_words("experience", "since")
IS_AGED = whole_words("experience", "is aged")
FROM_NOW = re.compile(r"\b(?:in|dans|en|fra) $")
NEW_CLAUSE = re.compile(r" ?(?:[,;]|(?:and|und|et|e|ed) )")


class Requirement(NamedTuple):
    claim: Claim[Experience]
    years: float
    is_firm: bool


def read_experience(ad: Ad) -> Claim[Experience] | None:
    """All requirements hold at once, so the longest is the main one."""
    labels = [label.line for label in ad.labelled(LABELS)]
    prose = (line.under_heading(shorter_than=25) for line in ad.sentences(cues.EXPERIENCE))
    found = filter(None, map(_requirement, (*labels, ad.title, *prose)))
    main = max(found, key=lambda need: (need.is_firm, need.years), default=None)
    return main.claim if main else None


@remembered
def _requirement(line: Passage) -> Requirement | None:
    """The first: what follows it in a sentence is a part of it, or an alternative."""
    for years in durations(line):
        hits = CONTEXT.find(line)
        if years.low <= MOST_YEARS and _is_experience(years, hits) and _is_asked_for(years, hits):
            # One figure is a minimum: more experience than "3 years" rules nobody out.
            only = open_end(line, years.start, years.end) or "min"
            cell = {f"{end}_years": n for end, n in ends(years.low, years.high, only).items()}
            claim = line.claim(cast(Experience, cell))
            return Requirement(claim, years.low, is_firm=not hits.around(years, "optional"))
    return None


def _is_experience(years: Duration, hits: Hits) -> bool:
    line = hits.passage
    if hits.after(years.end, "not experience", within=0) or _is_a_span_of_time(years, hits):
        return False
    if hits.before(years.start, "side", within=2):
        return False
    if hits.says(years).endswith(("yoe", "berufsjahre", "berufsjahren")):
        return True
    right = hits.after(years.end, "experience", within=6)
    if right and not NEW_CLAUSE.match(line.folded, years.end):
        return not DURATION.pattern.search(hits.between(years, right))
    left = hits.before(years.start, "experience", within=12)
    if left and not (years.low >= 16 and IS_AGED.search(hits.between(left, years))):
        return True
    is_bounded = years.is_open or years.high or open_end(line, years.start, years.end) == "min"
    names_a_field = FIELDS.find(line).after(years.end, "field", within=0)
    is_a_need = is_bounded or hits.after(years.end, "seeking", within=6, clause=True)
    return bool(is_a_need and names_a_field and not years.in_months)


def _is_a_span_of_time(years: Duration, hits: Hits) -> bool:
    """Such as "after 2 years" or "children of 3 to 6 years"."""
    if FROM_NOW.search(hits.passage.folded, 0, years.start):
        return True
    time = hits.before(years.start, "time", "experience", within=2, clause=True)
    if not time or time.kind == "experience":
        return False
    if not SINCE.fullmatch(hits.says(time)):
        return True
    if years.high:  # "da 1 a 3 anni"
        return False
    has_worked = hits.around(Hit(time.start, years.end), "experience", within=5)
    return not (has_worked and hits.before(years.start, "candidate"))


def _is_asked_for(years: Duration, hits: Hits) -> bool:
    """The years are the candidate's, and not the employer's or a colleague's."""
    line = hits.passage
    is_demanded = bool(years.high or AT_LEAST.search(line.folded, 0, years.start))
    if not (whose := hits.before(years.start, *WHOSE)):
        return _is_asked_of_no_one(years, hits, is_demanded)
    if whose.kind in ("candidate", "seeking"):
        return True
    is_sought = hits.before(years.start, "seeking") or hits.after(years.end, "seeking", clause=True)
    if whose.kind == "colleague":
        return bool(is_sought)
    distance = line.count_words(whose.end, years.start)
    # "We seek for our team a cook with", but not "we seek, for a firm with".
    if is_sought and not (distance <= 3 and hits.before(years.start, "opener", within=2)):
        return True
    return is_demanded or (years.is_open and (distance > 8 or ":" in hits.between(whose, years)))


def _is_asked_of_no_one(years: Duration, hits: Hits, is_demanded: bool) -> bool:
    line = hits.passage
    opener = hits.before(years.start, "opener")
    if opener and not line.count_words(0, opener.start):
        subject = hits.after(years.end, *WHOSE)
        return subject is not None and subject.kind == "candidate"
    if SOMEONE_HAS.search(line.folded, 0, years.start):
        return is_demanded
    return is_demanded or years.is_open or years.low <= MOST_YEARS_OF_NO_ONE

"""The years of experience that the candidate must bring."""

import re
from typing import cast

from scraping.contract.vocabulary import Claim, Experience
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.ranges import open_end
from scraping.normalize.terms import Hit, Hits, Terms, word_list

NUMBERS = {
    Passage(word).folded: int(kind)
    for kind, words in word_list("experience").items()
    if kind.isdigit()
    for word in words
}
NUMBER = rf"\d\d?(?:[.,]5)?|{'|'.join(sorted(NUMBERS, key=len, reverse=True))}"
UNIT = r"years?|yrs?|yoe|(?:berufs)?jahre?n?|jahrige?[nrms]?|ans?|annees?|ann[io]|ennale"
MONTHS = r"months?|monate?n?|mois|mesi"
YEARS = re.compile(
    rf"(?<![\w.,])(?<!\d')(?<!bac\+)(?<!bac \+)(?<!bac \+ )(?P<low>{NUMBER})(?: \(\d\d?\+?\))?"
    rf"(?:\+?(?: (?:{UNIT})(?! (?:and|und|et|e) ))?-? ?(?:-|/|to|bis|a|and|und|et|e(?: i)?|ai|or|oder|ou|o) ?"
    rf"(?:max\w*\.? )?(?P<high>{NUMBER}))?"
    rf"(?P<plus> ?\+| plus| or more| oder mehr| ou plus| o piu)?[ -]?"
    rf"(?:{UNIT}|(?P<months>{MONTHS}))\b(?:\(s\))?\+?"
)
MOST_YEARS, MOST_YEARS_OF_NO_ONE = 20, 10
AT_LEAST = ("at least ", "minimum ", "mindestens ", "mind. ", "au moins ", "almeno ")
SINCE = ("seit", "depuis", "da")
HAS = r"\w (?:has|boasts|brings|hat|verfugt|blickt|possede|dispose|compte|ha) "
WHOSE = ("candidate", "seeking", "company", "colleague")

CUES = Terms("experience", "cue")
LABELS = Terms("experience", "label")
CONTEXT = Terms(
    "experience", *WHOSE, "experience", "opener", "time", "not experience", "side", "optional"
)
FIELDS = Terms("experience", "field")


def read_experience(ad: Ad) -> Claim[Experience] | None:
    """All requirements hold at once, so the longest is the main one."""
    labels = [label.line for label in ad.labelled(LABELS)]
    prose = (s.under_heading() if len(s.text) < 25 else s for s in CUES.sentences(ad.body))
    best, best_rank = None, (False, -1.0)
    for line in (*labels, ad.title, *prose):
        if not (matches := list(YEARS.finditer(line.folded))):
            continue
        hits = CONTEXT.find(line)
        for match in matches:
            if (years := _years(match, line)) and _is_requirement(match, hits):
                is_optional = hits.around(Hit(*match.span(), ""), "optional")
                rank = (not is_optional, years.get("min_years", 0))
                if rank > best_rank:
                    best, best_rank = line.claim(years), rank
                break  # what follows in the sentence is a part of it, or an alternative
    return best


def _years(match: re.Match[str], line: Passage) -> Experience | None:
    low, high = (_number(match[end], bool(match["months"])) for end in ("low", "high"))
    if low is None or low > MOST_YEARS or (high is not None and high < low):
        return None
    if high is not None:
        return {"min_years": low, "max_years": high}
    # One figure is a minimum: more experience than "3 years" rules nobody out.
    only = open_end(line, *match.span()) or "min"
    return cast(Experience, {f"{only}_years": low})


def _number(written: str | None, in_months: bool) -> float | None:
    if written is None:
        return None
    number = NUMBERS[written] if written in NUMBERS else float(written.replace(",", "."))
    number = round(number / 12, 2) if in_months else number
    return int(number) if number == int(number) else number


def _is_requirement(match: re.Match[str], hits: Hits) -> bool:
    line, (start, end) = hits.passage, match.span()
    if hits.after(end, "not experience", within=0) or hits.before(start, "side", within=2):
        return False
    if _is_a_span_of_time(match, hits):
        return False
    if not _is_experience(match, hits):
        return False
    is_demanded = bool(match["high"]) or line.folded[:start].endswith(AT_LEAST)
    is_bounded = is_demanded or "+" in match[0]
    whose = hits.before(start, *WHOSE)
    if (
        not whose
        and (opener := hits.before(start, "opener"))
        and not line.count_words(0, opener.start)
    ):
        whose = hits.after(end, *WHOSE)
        return whose is not None and whose.kind == "candidate"
    if not whose:
        if re.search(HAS, line.folded[:start]):
            return line.folded[:start].endswith(AT_LEAST)
        is_long = (_number(match["low"], bool(match["months"])) or 0) > MOST_YEARS_OF_NO_ONE
        return is_bounded or not is_long
    if whose.kind in ("candidate", "seeking"):
        return True
    # "We seek for our team a cook with", but not "we seek, for a firm with".
    is_sought = hits.before(start, "seeking") or hits.after(end, "seeking", clause=True)
    if whose.kind == "colleague":
        return bool(is_sought)
    is_of_the_firm = line.count_words(whose.end, start) <= 3 and hits.before(
        start, "opener", within=2
    )
    is_far = line.count_words(whose.end, start) > 8 or ":" in line.text[whose.end : start]
    return (
        is_demanded or (bool(is_sought) and not is_of_the_firm) or (is_far and bool(match["plus"]))
    )


def _is_a_span_of_time(match: re.Match[str], hits: Hits) -> bool:
    """ "After 2 years", "children of 3 to 6 years", but not "you have worked since 3 years"."""
    line, start = hits.passage, match.start()
    if line.folded[:start].endswith((" in ", "dans ", "fra ")) or line.folded[:start] == "in ":
        return True
    time = hits.before(start, "time", "experience", within=2, clause=True)
    if not time or time.kind == "experience":
        return False
    if line.folded[time.start : time.end] in SINCE:
        has_worked = hits.around(Hit(time.start, match.end(), ""), "experience", within=5)
        return not (has_worked and hits.before(start, "candidate"))
    return not hits.after(match.end(), "experience", within=1) or not hits.before(
        start, "candidate"
    )


def _is_experience(match: re.Match[str], hits: Hits) -> bool:
    line, (start, end) = hits.passage, match.span()
    if match[0].endswith(("yoe", "berufsjahre", "berufsjahren")):
        return True
    right = hits.after(end, "experience", within=6)
    if right and not re.match(r" ?(?:[,;]|(?:and|und|et|e|ed) )", line.folded[end:]):
        return not YEARS.search(line.folded, end, right.start)
    left = hits.before(start, "experience", within=12)
    if left and not re.search(
        r"\b(?:sei|bist|sind|are|avez|hai|avere) ", line.folded[left.end : start]
    ):
        return True
    if match["months"]:
        return False
    is_bounded = (
        "+" in match[0] or match["plus"] or match["high"] or open_end(line, start, end) == "min"
    )
    return bool(is_bounded and FIELDS.find(line).after(end, "field", within=0))

"""Whether a sum is for an hour, a month or a year, and whether a wage can be that."""

import re

from scraping.normalize.passage import DIGIT
from scraping.normalize.salary.money import Sum
from scraping.normalize.terms import Hit, Hits, any_of, word_list

PERIODS = ("hour", "day", "week", "month", "year", "other period")
# What a wage can be, in francs, euros, pounds or dollars.
PLAUSIBLE = {
    "hour": (4, 600),
    "day": (40, 4000),
    "week": (100, 15_000),
    "month": (250, 60_000),
    "year": (6000, 3_000_000),
    "": (1000, 3_000_000),
}
STRONG_CURRENCIES = ("CHF", "EUR", "GBP", "USD", "$", "")
THIRTEEN_TIMES = re.compile(r"(?: brutto| brut)? ?\(?(?:(?:[x×*]|mal|fois) ?1[234]\b|1[234] ?[x×])")
INSTALMENTS = re.compile(
    rf"\b(?:1[234]|dreizehn|treize|tredici|quattordici)[ -]?{any_of('salary', 'instalments')}\b"
)
GLUED_PERIODS = {"ph": "hour", "pd": "day", "pw": "week", "pm": "month", "pa": "year"}  # "£450pd"
SHORT_KINDS = tuple(f"short {period}" for period in PERIODS[:-1])
SHORT_FORMS = {
    form: kind.removeprefix("short ") for kind in SHORT_KINDS for form in word_list("salary")[kind]
}
# "/ Mon.", but not "/ Mon-Fri", "/ m/w/d", "/ a year" or "par mon".
PER_SHORT_FORM = (
    rf"(?:/ ?|\b(?:pro|per|im|je|al|a) |\bpar (?!mon)|\bp\. ?)({'|'.join(SHORT_FORMS)})"
    r"(?![\w/']|(?<= a) \w|\.? ?(?:-|to|bis) ?(?:tu|we|th|fr|sa|su|do))"
)
SHORT_AFTER = re.compile(rf"(?: (?:brut|gross|lord|net)\w*)? ?{PER_SHORT_FORM}")
SHORT_BEFORE = re.compile(rf"{PER_SHORT_FORM}(?<=\w\w)[.:) ]*$")  # not "(m/w/d)"
COMMA = re.compile(r",(?! (?:per|pro|par) $)")


def period_of(found: Sum, hits: Hits) -> str:
    folded = hits.passage.folded
    is_thirteen_times = THIRTEEN_TIMES.match(folded, found.end) or re.search(
        r"\b1[234] ?[x×] ?$", folded[: found.start]
    )
    if is_thirteen_times and found.low < 20_000:
        return "month"
    if glued := GLUED_PERIODS.get(folded[found.end : found.end + 3].rstrip(" .,;)")):
        return glued
    if short := SHORT_AFTER.match(folded, found.end) or SHORT_BEFORE.search(folded, 0, found.start):
        return SHORT_FORMS[short[1]]
    if (inner := hits.after(found.start, *PERIODS)) and inner.end <= found.end:
        return inner.kind
    right = hits.after(found.end, *PERIODS, "also", "another thing", "other", within=4)
    if right and right.kind in PERIODS and not DIGIT.search(folded, found.end, right.start):
        if folded[right.start : right.end] == "an" and folded[right.end : right.end + 5] == " hour":
            return "hour"
        if hits.says(right) == "j" and not is_plausible(found, "day"):
            return "year"  # "Jahr", and not "jour"
        if _is_period(right, folded) and not COMMA.search(folded, found.end, right.start):
            return right.kind
    for hit in reversed(hits):
        if hit.end <= found.start and hit.kind in PERIODS and _is_period(hit, folded):
            names_the_pay = Hit(hit.start, hit.end, "pay") in hits or hits.around(
                hit, "pay", "paying", "total", within=3
            )
            opens_the_line = folded[: hit.start] in ("pro ", "im ", "per ", "par ")
            is_near = (
                names_the_pay
                or opens_the_line
                or hits.passage.count_words(hit.end, found.start) <= 2
            )
            if is_near and is_plausible(found, hit.kind):
                return hit.kind
    return "month" if found.low < 10_000 and INSTALMENTS.search(folded) else ""


def _is_period(hit: Hit, folded: str) -> bool:
    """The French "an" is also an English article and a German preposition."""
    return folded[hit.start : hit.end] != "an" or folded[: hit.start].endswith(
        ("par ", "/", "/ ", "l'")
    )


def is_plausible(found: Sum, period: str) -> bool:
    if period not in PLAUSIBLE:
        return False
    least, most = PLAUSIBLE[period]
    if not period and found.currency and found.low % 1:
        return found.low >= 10  # an hourly wage, though the ad does not say so
    return least <= found.low and (found.low <= most or found.currency not in STRONG_CURRENCIES)

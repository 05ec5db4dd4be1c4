"""What the sentences before and after a sum add to it."""

import re
from typing import Any, cast

from scraping.contract.vocabulary import Claim, Salary
from scraping.normalize.passage import MAX_QUOTE, Passage, Sentence
from scraping.normalize.salary.money import Sum, sums, whole_if_it_is
from scraping.normalize.salary.periods import PERIODS, period_of
from scraping.normalize.salary.topics import CONTEXT, could_pay_a_trial, names_a_trial
from scraping.normalize.terms import Hits, Terms

BOUNDS = Terms("bounds", "min", "max")
GOING_ON = Terms("salary", "going on", "pay", *PERIODS)
WIDEST_BAND = 2.5
LONGEST_HEADING = 5
FORM_FIELD = re.compile(r"\b(?:(?P<min>von|de)|(?P<max>to|a)) ?: ?$")  # "Salary to:"
OPENS_A_FORM = re.compile(r"\b(?:von|de) ?:")


def is_for_something_above(salary: Salary, line: Passage) -> bool:
    """As under the heading "Learning budget", or after "The last step is a take-home test."."""
    if not isinstance(line, Sentence) or not (above := line.previous()):
        return False
    before = CONTEXT.find(above)
    if not before.of("other", "trial"):
        return False
    own = CONTEXT.find(line)
    is_a_heading = above.count_words() <= LONGEST_HEADING and not re.search(
        r"^-|\d|[.!?]$", above.text
    )
    amount = salary.get("min") or salary.get("max") or 0
    if names_a_trial(before) and could_pay_a_trial(amount, salary.get("period", "")):
        return not own.of("after") and bool(own.of("it") or (is_a_heading and not own.of("pay")))
    names_pay = before.of("pay", "paying") or own.of("pay", "paying", "total", "gross")
    return is_a_heading and bool(before.of("other")) and not names_pay


def with_other_end(
    claim: Claim[Salary], line: Passage, next_label: Passage | None
) -> Claim[Salary] | None:
    """A minimum and a maximum that each have a clause, a sentence or a label of their own."""
    salary: dict[str, Any] = dict(claim["cell"])
    if "min" in salary and "max" in salary:
        if salary["min"] != salary["max"] or not OPENS_A_FORM.search(line.folded):
            return None
        del salary["max"]
    known, wanted = ("min", "max") if "min" in salary else ("max", "min")
    both = line.with_next() if isinstance(line, Sentence) else line
    if next_label:
        both = Passage(f"{line.text}\n{next_label.text}")
    amounts = (found for found in sums(both) if found.currency or found.low >= 1000)
    first = next((found for found in amounts if found.low == salary[known]), None)
    if not first or not (second := next(amounts, None)) or second.end > MAX_QUOTE:
        return None
    # The second sum's own words begin with its sentence, or else after the first sum.
    own = next(both.sentences([second.start]))
    rest = Passage(both.text[max(own.start, first.end) : own.start + len(own.text)])
    other = next((found for found in sums(rest) if found.low == second.low), None)
    if not other or other.high or other.currency not in ("", first.currency):
        return None
    hits = CONTEXT.find(rest)
    if _end_of(other, hits) != wanted or not _is_about_the_same_pay(other, hits):
        return None
    period = period_of(other, hits)
    if period and (period == "other period" or salary.setdefault("period", period) != period):
        return None
    salary[wanted] = whole_if_it_is(other.low)
    is_a_band = salary["min"] < salary["max"] <= salary["min"] * WIDEST_BAND
    return both.claim(cast(Salary, salary)) if is_a_band else None


def _end_of(found: Sum, hits: Hits) -> str | None:
    if field := FORM_FIELD.search(hits.passage.folded, 0, found.start):
        return field.lastgroup
    if limit := hits.before(found.start, "floor", "ceiling"):
        return "min" if limit.kind == "floor" else "max"
    bound = BOUNDS.find(hits.passage).before(found.start, "min", "max", within=2)
    return bound.kind if bound else None


def _is_about_the_same_pay(found: Sum, hits: Hits) -> bool:
    """Any other word may give the sum to another level, country or purpose."""
    if hits.of("other", "total"):
        return False
    words = bytearray(hits.passage.words)
    for start, end in ((found.start, found.end), *(hit[:2] for hit in GOING_ON.find(hits.passage))):
        words[start:end] = b" " * (end - start)
    return not words.strip()

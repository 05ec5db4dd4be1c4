"""Pay as an ad's words state it: never annualised, and with no currency or period guessed."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, cast

from scraping.contract.vocabulary import Claim, Salary
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.passage import DIGIT, Passage
from scraping.normalize.ranges import ends, open_end
from scraping.normalize.remembered import remembered
from scraping.normalize.salary.money import (
    CURRENCIES,
    CURRENCY,
    Sum,
    sums,
    whole_if_it_is,
)
from scraping.normalize.salary.neighbours import is_for_something_above, with_other_end
from scraping.normalize.salary.periods import is_plausible, period_of
from scraping.normalize.salary.steps import by_year, with_later_steps
from scraping.normalize.salary.topics import CONTEXT, topic_of
from scraping.normalize.terms import Hit, Hits, Terms

# A minimum wage, and pay with a variable part, count only where the ad names no base pay.
PREFERENCE = ("pay", "limit", "total")
LABELS = Terms("salary", "label")
LISTED = re.compile(r"- [^:]*:|- .{60}")
ANSWERED = re.compile(r"[^:\n]+: [^:\n]+\n")  # "Contract: permanent" heads nothing
CURRENCY_APART = re.compile(rf"(?:\b[ie]n |\()({CURRENCY})(?![a-z]| ?\d)")  # "Salary (CHF):"
# "Mehr als 72.000 € können wir nicht zahlen"
RULED_OUT = re.compile(r"(mehr als|unter|weniger als) (?=[^,;]*\b(?:nicht|niemand|nie)\b)")
UNITED_STATES = re.compile(r"\b(?:US|USA|U\.S\.|United States)(?!\w)")


def read_salary(ad: Ad, is_in_the_us: bool) -> Claim[Salary] | None:
    first: dict[str, Claim[Salary]] = {}
    labels = [label.line for label in ad.labelled(LABELS)]
    next_label = dict(pairwise(labels))
    for line, is_heading in _lines(ad, labels):
        if ladder := by_year(line):
            steps, period, quoted = ladder
            return quoted.claim(_salary(steps, period, "", quoted, is_in_the_us))
        for topic, claim in _claims(line, is_heading, is_in_the_us):
            if is_for_something_above(claim["cell"], line):
                continue
            if topic != "total" and (rising := with_later_steps(claim, line)):
                return rising
            if topic != "total" and (both := with_other_end(claim, line, next_label.get(line))):
                return both
            if topic == "pay":
                return claim
            first.setdefault(topic, claim)
    return next((first[topic] for topic in PREFERENCE if topic in first), None)


@remembered
def _claims(line: Passage, is_heading: bool, is_in_the_us: bool) -> list[tuple[str, Claim[Salary]]]:
    hits = CONTEXT.find(line)
    claims, previous_end = [], 0
    for found in sums(line):
        if found.currency or _could_be_pay(found, hits):
            period = period_of(found, hits)
            topic = topic_of(found, hits, period, previous_end, is_heading)
            since, previous_end = previous_end, found.end
            if topic == "pay" and _limit(found, hits, since) and found.high is None:
                topic = "limit"
            if topic != "other" and is_plausible(found, period):
                only = _open_end(found, hits, since)
                claims.append((topic, line.claim(_salary(found, period, only, line, is_in_the_us))))
    return claims


def _lines(ad: Ad, labels: list[Passage]) -> Iterator[tuple[Passage, bool]]:
    for label in labels:
        yield label, True
    if DIGIT.search(ad.title.text):
        yield ad.title, True
    for sentence in ad.sentences(cues.SALARY, "€", "$", "£", with_digit=True):
        if not (digit := DIGIT.search(sentence.text)):
            continue
        # A line of a list by country or level is not the job's pay.
        headed = sentence if LISTED.match(sentence.text) else sentence.under_heading(120)
        lead = sentence.count_words(0, digit.start())
        if headed is not sentence and (lead > 1 or (not lead and ANSWERED.match(headed.text))):
            yield sentence, False  # it may say enough without its heading
        yield headed, False


def _could_be_pay(found: Sum, hits: Hits) -> bool:
    """Without a currency, a figure must follow a word for pay and be no year or postcode."""
    written = hits.passage.folded[found.start : found.end]
    looks_like_money = found.low >= 10_000 or re.search(r"\d[',.]\d\d|\.-", written)
    return bool(looks_like_money and hits.before(found.start, "pay", within=5, clause=True))


def _limit(found: Sum, hits: Hits, previous_end: int) -> Hit | None:
    """The word that makes the sum a minimum or a maximum wage."""
    limit = hits.before(found.start, "floor", "ceiling")
    return limit if limit and limit.start >= previous_end else None


def _open_end(found: Sum, hits: Hits, previous_end: int) -> str:
    line = hits.passage
    if "+" in line.text[found.start : found.end]:
        return "min"
    if (ruled_out := RULED_OUT.match(line.folded)) and ruled_out.end() == found.start:
        return "max" if ruled_out[1] == "mehr als" else "min"
    if only := open_end(line, found.start, found.end):
        return only
    verb = hits.before(found.start, "starts", within=5)
    if verb and hits.before(verb.start, "pay", within=0):
        return "min"
    limit = _limit(found, hits, previous_end) or hits.after(
        found.end, "floor after", "ceiling after", within=3, clause=True
    )
    return "" if not limit else "min" if limit.kind.startswith("floor") else "max"


def _salary(found: Sum, period: str, only: str, line: Passage, is_in_the_us: bool) -> Salary:
    amounts = ends(found.low, found.high, only)
    salary: dict[str, Any] = {end: whole_if_it_is(amount) for end, amount in amounts.items()}
    named = None if found.currency else CURRENCY_APART.search(line.folded)
    if len(currency := CURRENCIES[named[1]] if named else found.currency) == 3:
        salary["currency"] = currency
    elif found.currency == "$" and (is_in_the_us or UNITED_STATES.search(line.text)):
        salary["currency"] = "USD"
    if period:
        salary["period"] = period
    return cast(Salary, salary)

"""Sums of money, in Swiss, continental and English notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scraping.normalize.passage import Passage
from scraping.normalize.terms import any_of, word_list

# A sign that several currencies share is filed under "$" or "?".
CURRENCIES = {
    Passage(spelling).folded: code
    for code, spellings in word_list("currencies").items()
    for spelling in spellings
}
CURRENCY = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))
NUMBER = r"\d{1,3}(?:(?:[',. ]|, (?=000))\d{3}){1,2}(?:[.,]\d\d?)?|\d{1,9}(?:[.,]\d\d?)?"
SUM = re.compile(
    rf"(?:(?<![a-z])(?P<k_before>[kt](?=chf|eur|€))?(?P<before>{CURRENCY})[.:]? ?|(?<![\w.,']))"
    rf"(?P<number>{NUMBER})(?!\d)(?:[.,] ?--?)?"
    rf"(?: ?(?P<k>{any_of('salary', 'thousands')}|t(?=chf|eur|€))(?=chf|eur|\W|$))?"
    rf"(?P<no_pay> ?(?:%|{any_of('salary', 'millions')}\b))?"
    rf"(?:\+? ?(?P<after>{CURRENCY})(?![a-z])(?P<cents>(?<=\d€)\d\d\b)?)?"  # "11€88"
)
# "CHF 80'000 brutto pro Jahr (Einstieg) bis CHF 90'000"
JOIN = re.compile(
    rf"(?:[ /.]*{any_of('salary', 'inside a range')}\b){{0,4}}(?: \([a-z' ]{{1,30}}\))?[ .]*"
    rf"(?:--?|/|~|{any_of('salary', 'range')}\b)?(?<=[^ .])\.? *"
)
DASH_OR_WORD = re.compile(rf"(?:-|/|~|\b{any_of('salary', 'range')})\.? *$")
# "Minimum CHF 80'000, maximum CHF 90'000"
MAXIMUM = re.compile(rf"[ .,;/-]*{any_of('salary', 'maximum')}[.:]* *")
WITH_VARIABLE_PAY = re.compile(rf" {any_of('salary', 'with variable pay')}\b")
WIDEST_RANGE = 6


@dataclass(slots=True)
class Sum:
    start: int
    end: int
    low: float
    high: float | None
    currency: str
    in_thousands: bool


def sums(line: Passage) -> Iterator[Sum]:
    """Figures and ranges that could be pay, with or without a currency."""
    pending: Sum | None = None
    for match in SUM.finditer(line.folded):
        found = _sum(match)
        if pending and _is_range(line, pending, found):
            pending = None if match["no_pay"] else _joined(pending, found)
            continue
        if pending:
            yield pending
        pending = None if match["no_pay"] else found
    if pending:
        yield pending


def parse_number(text: str) -> float | None:
    """Three digits after a mark are thousands, and one or two are decimals."""
    if not re.fullmatch(NUMBER, text):
        return None
    whole, decimals = re.findall(r"^(.*?)(?:[.,](\d\d?))?$", text)[0]
    return float(re.sub(r"\D", "", whole) + "." + decimals)


def _sum(match: re.Match[str]) -> Sum:
    in_thousands = bool(match["k"] or match["k_before"])
    amount = (parse_number(match["number"]) or 0) + int(match["cents"] or 0) / 100
    if in_thousands and amount < 1000:
        amount *= 1000
    currency = _surest(CURRENCIES.get(match["before"], ""), CURRENCIES.get(match["after"], ""))
    return Sum(match.start(), match.end(), amount, None, currency, in_thousands)


def _is_range(line: Passage, first: Sum, second: Sum) -> bool:
    gap = line.folded[first.end : second.start]
    if not gap.strip() and line.folded[first.end - 1] == "-":
        gap = "-"  # in "4'800.- 5'400.-" one dash does both jobs
    is_joined = (DASH_OR_WORD.search(gap) and JOIN.fullmatch(gap)) or (
        MAXIMUM.fullmatch(gap) and not WITH_VARIABLE_PAY.match(line.folded, second.end)
    )
    if first.high is not None or not is_joined:
        return False
    if len({first.currency, second.currency} - {"", "?", "$"}) > 1:
        return False
    low = _lower_end(first, second)
    return low <= second.low <= low * WIDEST_RANGE


def _joined(first: Sum, second: Sum) -> Sum:
    currency = _surest(first.currency, second.currency)
    in_thousands = first.in_thousands or second.in_thousands
    low, high = _lower_end(first, second), second.low
    return Sum(first.start, second.end, low, high, currency, in_thousands)


def _lower_end(first: Sum, second: Sum) -> float:
    """The thousands of "45-52k" and "90-110'000" hold for both ends."""
    return first.low * 1000 if first.low * 1000 <= second.low else first.low


def _surest(*currencies: str) -> str:
    return max(currencies, key=len)


def whole_if_it_is(amount: float) -> float:
    return int(amount) if amount == int(amount) else round(amount, 4)

"""Lengths of time in years or months: "3-5 years", "dreijährig", "six mois"."""

from collections.abc import Iterator
from typing import NamedTuple

from scraping.normalize.counted import Counted
from scraping.normalize.passage import Passage
from scraping.normalize.terms import any_of, numbered

NUMBER_WORDS = numbered("numbers")
NUMBER = rf"\d\d?(?:[.,]5)?|{'|'.join(sorted(NUMBER_WORDS, key=len, reverse=True))}"
YEARS, MONTHS = any_of("numbers", "years"), any_of("numbers", "months")
DURATION = Counted(
    r"(?<![\w.,])(?<!\d')(?<!bac\+)(?<!bac \+)(?<!bac \+ )"  # "Bac+5" is a degree
    rf"(?P<low>{NUMBER})(?: \(\d\d?\+?\))?"
    rf"(?:\+?(?: {YEARS}(?! (?:and|und|et|e) ))?-? ?{any_of('numbers', 'to')} ?"
    rf"(?:max\w*\.? )?(?P<high>{NUMBER}))?"
    rf"(?P<plus>[ -]?{any_of('numbers', 'or more')})?[ -]?"
    rf"(?:{YEARS}|(?P<months>{MONTHS}))\b(?:\(s\))?(?P<late_plus>\+)?",
    NUMBER_WORDS,
)


class Duration(NamedTuple):
    start: int
    end: int
    low: float  # in years
    high: float | None
    is_open: bool  # "5+ years"
    in_months: bool


def durations(line: Passage) -> Iterator[Duration]:
    for match in DURATION.finditer(line):
        in_months = bool(match["months"])
        low = _years(match["low"], in_months)
        high = _years(match["high"], in_months) if match["high"] else None
        if high is None or low <= high:
            is_open = bool(match["plus"] or match["late_plus"])
            yield Duration(*match.span(), low, high, is_open, in_months)


def _years(written: str, in_months: bool) -> float:
    number = NUMBER_WORDS[written] if written in NUMBER_WORDS else float(written.replace(",", "."))
    years = round(number / 12, 2) if in_months else number
    return int(years) if years == int(years) else years

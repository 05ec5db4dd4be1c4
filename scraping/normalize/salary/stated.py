"""Pay that a vendor gives in fields of its own."""

import re
from typing import Any, cast

from scraping.contract.vocabulary import Period, Salary
from scraping.normalize.passage import Passage
from scraping.normalize.posting import Pay
from scraping.normalize.salary.money import (
    CURRENCIES,
    parse_number,
    whole_if_it_is,
)
from scraping.normalize.salary.periods import PERIODS, SHORT_FORMS
from scraping.normalize.terms import Terms
from scraping.normalize.text import clean_line

PERIOD_NAMES = Terms("salary", *PERIODS)


def stated_salary(pay: Pay) -> Salary | None:
    if not (pay.min or pay.max):
        return None
    salary: Salary = {}
    period = _stated_period(clean_line(pay.period))
    if low := _amount(pay.min, period):
        salary["min"] = low
    if high := _amount(pay.max, period):
        salary["max"] = high
    if not salary or (low and high and low > high):
        return None
    currency = clean_line(pay.currency)
    currency = CURRENCIES.get(currency.lower().rstrip("."), currency.upper())
    if re.fullmatch(r"[A-Z]{3}", currency):
        salary["currency"] = currency
    if period:
        salary["period"] = period
    return salary


def _stated_period(wording: str) -> Period | None:
    if short := SHORT_FORMS.get(wording.lower().strip("/. ")):
        return cast(Period, short)
    periods = {hit.kind for hit in PERIOD_NAMES.find(Passage(wording.replace(" an ", " ")))}
    is_single = len(periods) == 1 and "other period" not in periods
    return cast(Period, periods.pop()) if is_single and not re.match("[2-9] ", wording) else None


def _amount(value: Any, period: Period | None) -> float | None:
    text = Passage(clean_line(value)).folded.removesuffix(".-")
    # "52.000" is in thousands, unless that is far too much for the period.
    written = parse_number(text) if isinstance(value, str) else None
    if written and period in ("hour", "day") and re.fullmatch(r"\d+\.\d{3}", text):
        written = None
    try:
        amount = written or float(text)
    except ValueError:
        return None
    return whole_if_it_is(amount) if 0 < amount < 1e11 else None

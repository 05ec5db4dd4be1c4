import re
from typing import Any

from scraping.contract.vocabulary import Period, Salary
from scraping.normalize.posting import Pay
from scraping.normalize.text import clean_line

PERIOD = re.compile(r"(?<![a-z])(?<!bi-)(?<!semi-)(?<![2-9] )(hour|da[yi]|week|month|year|annual)")
PERIODS: dict[str, Period] = {
    "hour": "hour",
    "day": "day",
    "dai": "day",
    "week": "week",
    "month": "month",
    "year": "year",
    "annual": "year",
}


def stated_salary(pay: Pay) -> Salary | None:
    salary: Salary = {}
    if low := _amount(pay.min):
        salary["min"] = low
    if high := _amount(pay.max):
        salary["max"] = high
    if not salary or (low and high and low > high):
        return None
    if re.fullmatch(r"[A-Z]{3}", currency := clean_line(pay.currency).upper()):
        salary["currency"] = currency
    if period := PERIOD.search(clean_line(pay.period).lower()):
        salary["period"] = PERIODS[period[1]]
    return salary


def _amount(value: Any) -> float | None:
    try:
        amount = float(clean_line(value))
    except ValueError:
        return None
    if not 0 < amount < 1e11:
        return None
    return int(amount) if amount.is_integer() else amount

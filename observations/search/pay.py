"""Stated pay as a yearly figure for full time, so that ads can be compared within a currency."""

import re
from collections.abc import Mapping
from typing import Any

from typing_extensions import TypedDict

PER_YEAR = {"hour": 2080, "day": 260, "week": 52, "month": 12, "year": 1}
FOR_FULL_TIME = re.compile(
    r"(?<![-–\d])(?<![-–] )100 ?%|\bfte\b|pro.rata|full.time|vollzeit|vollpensum|plein.temps"
    r"|temps.plein|tempo.pieno",
    re.IGNORECASE,
)


class AnnualPay(TypedDict):
    min: int | None
    max: int | None
    currency: str
    basis: str  # how it was derived


def annual_pay(fields: Mapping[str, Any]) -> AnnualPay | None:
    """None unless the ad states both a currency and a period."""
    salary = fields.get("salary", {}).get("cell", {})
    period = salary.get("period")
    if not (period and salary.get("currency") and (salary.get("min") or salary.get("max"))):
        return None
    factor: float = PER_YEAR[period]
    basis = "stated per year" if period == "year" else f"stated per {period}, times {factor}"
    share = fields.get("workload", {}).get("cell", {}).get("max") or 100
    quote = fields["salary"]["evidence"][0].get("quote", "")
    if share < 100 and period not in ("hour", "day") and not FOR_FULL_TIME.search(quote):
        factor *= 100 / share
        basis += f", scaled from {share}% to full time"
    low, high = (round(salary[end] * factor) if salary.get(end) else None for end in ("min", "max"))
    return {"min": low, "max": high, "currency": salary["currency"], "basis": basis}

"""What a model is shown of an ad, and which of its answers the ad's own words bear out."""

import re
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, get_args

from scraping.contract.messages import Excerpt
from scraping.contract.vocabulary import Claim, EmploymentType, Seniority, WorkMode
from scraping.normalize.passage import MAX_QUOTE, Passage
from scraping.normalize.posting import Pay
from scraping.normalize.salary.money import sums
from scraping.normalize.salary.stated import PERIOD_NAMES, stated_salary
from scraping.normalize.terms import Terms

MAX_EXCERPT = 4000
SHORTEST_QUOTE = 3
CHOICES = {
    "work_mode": get_args(WorkMode),
    "employment_type": get_args(EmploymentType),
    "seniority": get_args(Seniority),
}
FIELDS = (*CHOICES, "workload", "salary", "experience")
WITH_FIGURES = frozenset(FIELDS) - CHOICES.keys()
TOPICS = Terms("model", *FIELDS)
ORDERS = Terms("model", "order")
FIGURE = re.compile(r"\d+(?:[.,]\d)?")


def speaks_to_a_model(text: str) -> bool:
    return bool(ORDERS.find(Passage(text)))


def excerpt(title: str, description: str, unknown: Collection[str]) -> Excerpt | None:
    """The lines that touch on an unknown field. With none, there is nothing to ask."""
    lines, fields, size = [], set[str](), 0
    for line in dict.fromkeys([title, *description.splitlines()]):
        topics = _topics(line).intersection(unknown)
        if topics and size + len(line) <= MAX_EXCERPT and not speaks_to_a_model(line):
            lines.append(line)
            fields |= topics
            size += len(line)
    return Excerpt(text="\n".join(lines), fields=sorted(fields)) if lines else None


def accepted(answer: Any, shown: Excerpt) -> dict[str, Claim[Any]]:
    claims: dict[str, Claim[Any]] = {}
    for name in shown.fields:
        said = answer.get(name) if isinstance(answer, dict) else None
        quote = said.get("quote") if isinstance(said, dict) else None
        if not (said and isinstance(quote, str) and SHORTEST_QUOTE <= len(quote) <= MAX_QUOTE):
            continue
        is_borne_out = "\n" not in quote and quote in shown.text and name in _topics(quote)
        if is_borne_out and (cell := CELLS[name](said, quote)):
            claims[name] = {"cell": cell, "method": "model", "quote": quote}
    return claims


def _topics(text: str) -> set[str]:
    found = {hit.kind for hit in TOPICS.find(Passage(text))}
    return found if FIGURE.search(text) else found - WITH_FIGURES


def _choice(name: str, said: dict[str, Any], quote: str) -> Any:
    return said.get("value") if said.get("value") in CHOICES[name] else None


def _ends(said: dict[str, Any], written: Collection[float | None]) -> dict[str, Any]:
    """A model may pick the figures, and never work one out."""
    ends = {end: said[end] for end in ("min", "max") if said.get(end) is not None}
    if not all(type(figure) in (int, float) and figure in written for figure in ends.values()):
        return {}
    if ends.get("min", 0) > ends.get("max", float("inf")):
        return {}
    return {end: int(figure) if figure % 1 == 0 else figure for end, figure in ends.items()}


def _figures(quote: str, most: int) -> list[float]:
    figures = (float(found.replace(",", ".")) for found in FIGURE.findall(quote))
    return [figure for figure in figures if figure <= most]


def _workload(said: dict[str, Any], quote: str) -> Any:
    is_in_percent = re.search(r"%|prozent|per ?cent|pour ?cent", quote, re.IGNORECASE)
    percents = [figure for figure in _figures(quote, 100) if figure >= 5 and figure % 1 == 0]
    return _ends(said, percents) if is_in_percent else None


def _experience(said: dict[str, Any], quote: str) -> Any:
    is_in_years = re.search(r"year|yrs|jahr|jähr|\bans?\b|\bann[éio]", quote, re.IGNORECASE)
    ends = _ends(said, _figures(quote, 25)) if is_in_years else {}
    return {f"{end}_years": years for end, years in ends.items()}


def _salary(said: dict[str, Any], quote: str) -> Any:
    line = Passage(quote)
    found = list(sums(line))
    ends = _ends(said, [amount for each in found for amount in (each.low, each.high)])
    currency, period = said.get("currency"), said.get("period")
    has_currency = currency in [each.currency for each in found]
    has_period = period in [hit.kind for hit in PERIOD_NAMES.find(line)]
    pay = Pay(**ends, currency=has_currency and currency, period=has_period and period)
    return stated_salary(pay)


CELLS: dict[str, Callable[[dict[str, Any], str], Any]] = {
    **{name: partial(_choice, name) for name in CHOICES},
    "workload": _workload,
    "salary": _salary,
    "experience": _experience,
}

"""Exact counts of roles. Each value, given as the filter of the same name, finds that many."""

from collections.abc import Iterator
from functools import cached_property
from heapq import nsmallest

import numpy as np
from typing_extensions import TypedDict

from observations.search import filters
from observations.search.columns import Ints, Mask
from observations.search.table import Table
from sources.models import JobSource

MOST_VALUES = 30
WORKLOADS = ("0-39", "40-59", "60-79", "80-99", "100")
SALARIES = (0, 40_000, 60_000, 80_000, 100_000, 120_000, 150_000)
AGES = {1: "Last day", 7: "Last week", 30: "Last 30 days"}


class Count(TypedDict):
    value: str
    label: str
    count: int


class Counter:
    """Counts the roles among some rows. Only roles with several of the rows need sorting out."""

    def __init__(self, table: Table, rows: Ints, now: float) -> None:
        self.table, self.now = table, now
        roles = table.roles[rows]
        per_role = np.bincount(roles)
        self.total = int(np.count_nonzero(per_role))
        shares = per_role[roles] > 1
        self.alone, self.sharing = rows[~shares], rows[shares]

    def facet(self, name: str) -> list[Count]:
        ranges = {"workload": self._workloads, "salary": self._salaries, "age": self._ages}
        found = ranges[name]() if name in ranges else self._values(name)
        return [{"value": value, "label": label, "count": n} for value, label, n in found if n]

    def _values(self, name: str) -> Iterator[tuple[str, str, int]]:
        column = self.table.texts[name]
        names, counts = column.names(), column.count(self.alone)
        rows, codes = column.pairs(self.sharing)
        if name in ("company", "industry"):  # `MUELLER` and `Müller` are one
            firsts = filters.first_spellings(column)
            counts, codes = np.bincount(firsts, counts, len(names)).astype(np.intp), firsts[codes]
        if len(rows):
            pairs = _distinct(self.table.roles[rows].astype(np.int64) * len(names) + codes)
            counts += np.bincount(pairs % len(names), minlength=len(names))
        best = np.flatnonzero(counts)
        if len(best) > MOST_VALUES:  # of those that tie for the last places, the first by name
            least = np.partition(counts[best], -MOST_VALUES)[-MOST_VALUES]
            above, tied = best[counts[best] > least], best[counts[best] == least].tolist()
            best = np.append(above, nsmallest(MOST_VALUES - len(above), tied, names.__getitem__))
        values = {names[code]: int(counts[code]) for code in best}
        labels = _labels(name, list(values))
        for value in sorted(labels, key=lambda value: (-values[value], value)):
            yield value, labels[value], values[value]

    def _workloads(self) -> Iterator[tuple[str, str, int]]:
        for value in WORKLOADS:
            count = self._count(filters.has_workload(self.table, self._rows, value))
            yield value, f"{value.replace('-', '–')}%", count

    def _salaries(self) -> Iterator[tuple[str, str, int]]:
        column = self.table.texts["currency"]
        pay = self.table.numbers["salary_max"][self._rows]
        for currency, _, _ in list(self._values("currency"))[:4]:
            is_paid_in = column.where(currency.__eq__, self._rows)
            for least in SALARIES:
                label = f"{currency} {least:,} or more" if least else f"Stated in {currency}"
                yield f"{currency} {least}", label, self._count(is_paid_in & (pay >= least))

    def _ages(self) -> Iterator[tuple[str, str, int]]:
        for days, label in AGES.items():
            count = self._count(filters.is_younger(self.table, self._rows, days, self.now))
            yield str(days), label, count

    @cached_property
    def _rows(self) -> Ints:
        return np.append(self.alone, self.sharing)

    def _count(self, passes: Mask) -> int:
        alone, sharing = passes[: len(self.alone)], passes[len(self.alone) :]
        return int(np.count_nonzero(alone)) + len(
            _distinct(self.table.roles[self.sharing[sharing]])
        )


def _distinct(numbers: Ints) -> Ints:
    """As np.unique, which takes several times as long."""
    numbers = np.sort(numbers)
    return numbers[np.append(True, numbers[1:] != numbers[:-1])] if len(numbers) else numbers


def _labels(name: str, values: list[str]) -> dict[str, str]:
    if name == "source":
        return {str(source.pk): str(source) for source in JobSource.objects.filter(pk__in=values)}
    if name == "occupation":
        from scraping.normalize.terms import word_list

        groups = dict(kind.split(" ", 1) for kind in word_list("occupations") if " " in kind)
        return {value: groups.get(value, value) for value in values}
    return {value: value for value in values}

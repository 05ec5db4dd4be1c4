"""The figures of one run, as Markdown tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.stores import Store
from benchmarks.usage import FORGOTTEN, Timings, Usage


@dataclass
class Goal:
    must: float
    aim: float
    form: str = "{:.2f}x"

    def verdict(self, value: float) -> str:
        sign = 1 if self.aim <= self.must else -1
        if sign * value > sign * self.must:
            return "MISSED"
        return "aim met" if sign * value <= sign * self.aim else "must met"


class Ratio(NamedTuple):
    name: str
    value: float
    goal: Goal


class Report:
    def __init__(self, clock: str) -> None:
        self.clock = clock
        self.ratios: list[Ratio] = []
        self.columns: dict[str, None] = {}
        self.tables: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))

    def seconds(self, usage: Usage) -> float:
        return getattr(usage, self.clock)

    def note(self, table: str, row: str, store: Store, text: str) -> None:
        column = f"{store.engine} {store.ads:,}"
        self.columns[column] = None
        self.tables[table][row][column] = text

    def add(self, title: str, store: Store, timings: Timings) -> None:
        for name, usage in timings.items():
            text = usage if isinstance(usage, str) else f"{1000 * self.seconds(usage):,.0f}"
            self.note(f"{title}, {self.clock} ms", name, store, text)
            if isinstance(usage, Usage) and usage.memory:
                self.note("Peak memory, MB", name, store, f"{usage.memory / 1e6:.0f}")

    @property
    def has_failed(self) -> bool:
        cells = (row.values() for table in self.tables.values() for row in table.values())
        return any(FORGOTTEN in row for row in cells) or any(
            goal.verdict(value) == "MISSED" for _, value, goal in self.ratios
        )

    def lines(self) -> Iterator[str]:
        for title, table in self.tables.items():
            rows = [[name, *(row.get(c, "") for c in self.columns)] for name, row in table.items()]
            yield from _table([title, *self.columns], rows)
        rows = [
            [name, *map(goal.form.format, (value, goal.must, goal.aim)), goal.verdict(value)]
            for name, value, goal in self.ratios
        ]
        yield from _table(["Goal", "Measured", "Must", "Aim", ""], rows) if rows else ()


def _table(head: list[str], rows: list[list[str]]) -> Iterator[str]:
    first, *widths = (max(3, *map(len, column)) for column in zip(head, *rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    for name, *cells in (head, rule, *rows):
        yield f"| {' | '.join([name.ljust(first), *map(str.rjust, cells, widths)])} |"
    yield ""

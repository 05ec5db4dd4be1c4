"""The geometry of the console's charts, which are SVG and CSS drawn on the server."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil, floor, log10

Values = Sequence[float | None]


@dataclass
class Series:
    name: str
    tone: str  # a class of console.css, without its prefix
    values: Values


@dataclass
class Chart:
    """For console/chart.html: a line, or bars side by side."""

    labels: Sequence[str]
    series: Sequence[Series]
    is_line: bool = False

    @property
    def top(self) -> int:
        """A round, even number that no value exceeds."""
        highest = max((v or 0 for series in self.series for v in series.values), default=0)
        step = 2 * 10 ** max(floor(log10(max(highest, 1) / 2)), 0)
        return int(max(ceil(highest / step), 1) * step)

    @property
    def middle(self) -> int:
        return self.top // 2

    @property
    def points(self) -> str:
        return line_points(self.series[0].values, 0, self.top)

    @property
    def columns(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """Each label's tooltip, and the tone and height of its bars."""
        top, columns = self.top, []
        for at, label in enumerate(self.labels):
            known = [(s, value) for s in self.series if (value := s.values[at]) is not None]
            figures = ", ".join(f"{value:,.0f} {series.name}" for series, value in known)
            bars = [(series.tone, f"{100 * value / top:.1f}") for series, value in known]
            columns.append((f"{label}: {figures or 'not known'}", [] if self.is_line else bars))
        return columns


def line_points(values: Values, bottom: float, top: float) -> str:
    """In a box of 100 by 100. Each value stands in the middle of its column."""
    width = 100 / len(values)
    points = [
        ((at + 0.5) * width, 100 - 100 * (value - bottom) / (top - bottom))
        for at, value in enumerate(values)
        if value is not None
    ]
    if points:  # level to the edges of the outer columns, so that a single value shows too
        (left, first), (right, last) = points[0], points[-1]
        points = [(left - width / 2, first), *points, (right + width / 2, last)]
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def sparkline_points(values: Values) -> str:
    """Scaled to its own range, but never so far that one ad in a hundred looks like a cliff."""
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return ""
    middle = (max(known) + min(known)) / 2
    reach = max(max(known) - middle, middle / 4, 1)
    return line_points(values, middle - reach, middle + reach)


def shares(counts: dict[str, int]) -> list[tuple[str, int, int]]:
    """Name, count and percentage, largest first."""
    total = sum(counts.values()) or 1
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [(name, count, round(100 * count / total)) for name, count in ranked]


def day_labels(days: Sequence[date]) -> list[str]:
    return [f"{day.day} {day:%b}" for day in days]

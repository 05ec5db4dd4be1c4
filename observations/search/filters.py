"""Each filter as a test of the table's rows."""

import re
from collections.abc import Iterator
from itertools import compress, count

import numpy as np

from observations.search.columns import Column, Ints, Mask
from observations.search.query import BadQuery, Filters, salary_range, workload_range
from observations.search.table import Table
from observations.search.words import without_typed_umlauts, words
from sources.models import JobSource

DAY = 86_400
EARTH_RADIUS = 6371.0
DEFAULT_RADIUS = 25
COORDINATES = re.compile(r"(-?\d{1,2}(?:\.\d+)?), ?(-?\d{1,3}(?:\.\d+)?)", re.ASCII)
CODES = ("canton", "country", "language", "work_mode", "employment_type", "seniority")


def passes(table: Table, filters: Filters, rows: Ints, now: float) -> Iterator[tuple[str, Mask]]:
    """For each filter that is set, which of the rows pass it. Raises BadQuery."""
    for name in CODES:
        if codes := getattr(filters, name):
            yield name, table.texts[name].where(codes.__contains__, rows)
    if groups := tuple(filters.occupation):
        yield (
            "occupation",
            table.texts["occupation"].where(lambda isco: isco.startswith(groups), rows),
        )
    if filters.skills:
        each = [named(table, "skills", rows, [skill]) for skill in filters.skills]
        yield "all skills", np.logical_and.reduce(each)
    if filters.industry:
        yield "industry", named(table, "industry", rows, filters.industry)
    if filters.company:
        yield "company", named(table, "company", rows, _with_short_forms(filters.company))
    if filters.source:
        yield "source", table.texts["source"].where(_source_ids(filters.source).__contains__, rows)
    if filters.workload:
        yield "workload", has_workload(table, rows, filters.workload)
    if filters.salary:
        yield "salary", has_salary(table, rows, filters.salary)
    if filters.age:
        yield "age", is_younger(table, rows, filters.age, now)
    if filters.near:
        yield "near", _is_near(table, rows, filters.near, filters.radius or DEFAULT_RADIUS)
    elif filters.radius:
        raise BadQuery("radius: it needs a place in near")


def has_workload(table: Table, rows: Ints, typed: str) -> Mask:
    return _overlaps(table, "workload", rows, *workload_range(typed))


def has_salary(table: Table, rows: Ints, typed: str) -> Mask:
    currency, low, high = salary_range(typed)
    is_paid_in = table.texts["currency"].where(currency.__eq__, rows)
    return is_paid_in & _overlaps(table, "salary", rows, low, high)


def is_younger(table: Table, rows: Ints, days: int, now: float) -> Mask:
    return table.numbers["posted"][rows] >= now - days * DAY


def named(table: Table, name: str, rows: Ints, wanted: list[str]) -> Mask:
    column, keys = table.texts[name], set(map(name_key, wanted))
    known = column.derived(name_key).all()
    return column.has(list(compress(count(), map(keys.__contains__, known))), rows)


def first_spellings(column: Column) -> Ints:
    """For each value, the code of the first that `named` takes for the same."""
    keys, firsts = column.derived(name_key).all(), dict[str, int]()
    return np.fromiter(map(firsts.setdefault, keys, count()), np.intp, len(keys))


def name_key(name: str) -> str:
    return without_typed_umlauts(" ".join(words(name))) or name


def _overlaps(table: Table, name: str, rows: Ints, low: float, high: float) -> Mask:
    return (table.numbers[f"{name}_max"][rows] >= low) & (
        table.numbers[f"{name}_min"][rows] <= high
    )


def _with_short_forms(companies: list[str]) -> list[str]:
    from scraping.normalize.names import LEGAL_FORM

    return [*companies, *(LEGAL_FORM.sub("", name.lower()) for name in companies)]


def _source_ids(typed: list[str]) -> set[str]:
    ids = set()
    for value in typed:
        lookup = {"id": value} if re.fullmatch("[0-9]{1,18}", value) else {"url": value}
        if not (found := JobSource.objects.filter(**lookup)):
            raise BadQuery(f"source: {value!r} is neither the id nor the URL of a source")
        ids |= {str(source.pk) for source in found}
    return ids


def _is_near(table: Table, rows: Ints, place: str, kilometres: float) -> Mask:
    lat, lon = np.radians(_coordinates_of(place))
    column = table.texts["spot"]
    lats, lons = np.radians(column.derived(_spot).as_array().reshape(-1, 2)).T
    haversine = (
        np.sin((lats - lat) / 2) ** 2 + np.cos(lat) * np.cos(lats) * np.sin((lons - lon) / 2) ** 2
    )
    return column.has(np.flatnonzero(haversine <= np.sin(kilometres / EARTH_RADIUS / 2) ** 2), rows)


def _spot(text: str) -> list[float]:
    return [float(degrees) for degrees in text.split(",")]


def _coordinates_of(typed: str) -> tuple[float, float]:
    from scraping.normalize.locations import find_place

    if (found := COORDINATES.fullmatch(typed)) and abs(float(found[1])) <= 90:
        return float(found[1]), float(found[2])
    place = find_place(typed)
    if not place or "lat" not in place:
        raise BadQuery(f"near: {typed!r} is no known town, or there are several. Add its country")
    return place["lat"], place["lon"]

"""Ads as text, one line at a time."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from io import StringIO
from typing import Any

import orjson

from observations.models import Ad, Status
from observations.search.pay import AnnualPay, annual_pay
from observations.search.query import Filters
from observations.shape import Json, public_ads
from scraping.contract.vocabulary import FIELD_NAMES
from sources.spreadsheets import as_text

AD_COLUMNS = (
    "ad_id",
    "role_id",
    "url",
    "language",
    "status",
    "first_seen",
    "last_seen",
    "closed_at",
    "superseded_by",
)
PARTS = {
    "occupation": ("isco", "label"),
    "workload": ("min", "max"),
    "salary": ("min", "max", "currency", "period"),
    "experience": ("min_years", "max_years"),
}
PLACE_PARTS = ("city", "canton", "country")
LONGEST_CELL = 32_000  # Excel spills a cell of more than 32,767 characters into the next row
SPOILT_AS_A_NUMBER = re.compile(r"0\d+|\d{16,}")  # a spreadsheet keeps 15 digits and no first zero


def ads_to_export(filters: Filters) -> Iterator[Json]:
    """Raises BadQuery. With no filter but the status, it is the store itself, not its index."""
    if filters == Filters(status=filters.status):
        ads = (
            Ad.objects.exclude(status=Status.ERASED)
            if filters.status == "all"
            else Ad.objects.filter(status=filters.status)
        )
        return public_ads(ads.order_by("id"))
    from observations.search.selection import selected_ads

    return selected_ads(filters)


def json_lines(ads: Iterable[Json]) -> Iterator[str]:
    for ad in ads:
        # Cells hold no raw line separators: normalising has turned them into spaces.
        yield orjson.dumps(ad, option=orjson.OPT_APPEND_NEWLINE).decode()


def csv_lines(ads: Iterable[Json]) -> Iterator[str]:
    yield "\ufeff" + _csv_line(_flat({"fields": {}}))  # the BOM tells Excel that it is UTF-8
    for ad in ads:
        yield _csv_line(map(as_text, _flat(ad).values()))


def table_lines(columns: Collection[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """As CSV, for rows of numbers and dates."""
    yield _csv_line(columns)
    for row in rows:
        yield _csv_line(row[name] for name in columns)


def _flat(ad: Json) -> Json:
    row = {name: ad.get(name) for name in AD_COLUMNS}
    for name in FIELD_NAMES:
        cell = ad["fields"].get(name, {}).get("cell")
        if name in PARTS:
            row |= {f"{name}_{part}": (cell or {}).get(part) for part in PARTS[name]}
        elif name == "locations":
            row[name] = "; ".join(place.get("name", "") for place in cell or [])
            row |= {part: (cell or [{}])[0].get(part) for part in PLACE_PARTS}
        else:
            row[name] = "; ".join(cell) if isinstance(cell, list) else cell
    pay: Any = annual_pay(ad["fields"]) or {}
    row |= {f"annual_salary_{part}": pay.get(part) for part in AnnualPay.__annotations__}
    row["sources"] = "; ".join(ad.get("sources", []))
    if SPOILT_AS_A_NUMBER.fullmatch(row["source_job_id"] or ""):
        row["source_job_id"] = f"'{row['source_job_id']}"
    if len(description := row["description"] or "") > LONGEST_CELL:
        row["description"] = description[:LONGEST_CELL] + "…"
    return row


def _csv_line(values: Iterable[Any]) -> str:
    line = StringIO()
    csv.writer(line).writerow(values)
    return line.getvalue()

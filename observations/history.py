"""An ad's past. A value is stored once: in the ad while it stands, then in the row that ends it."""

from collections.abc import Iterable
from typing import Any

from observations.cells import timestamp
from observations.models import Ad, Observation

Json = dict[str, Any]


def fields_before(ad: Ad, later_rows: Iterable[Observation]) -> Json:
    """The ad's fields with these, its newest rows, undone."""
    fields = dict(ad.fields)
    for row in sorted(later_rows, key=lambda row: row.number, reverse=True):
        for name, change in row.changes.items():
            fields[name] = change["old"]
    return {name: entry for name, entry in fields.items() if entry}


def history(ad: Ad) -> list[Json]:
    """Every change, oldest first, with old and new values."""
    rows = list(ad.observations.filter(number__lte=ad.version).order_by("number"))
    first = {name: {"old": None, "new": entry} for name, entry in fields_before(ad, rows).items()}
    return [
        public_observation(row, first if row.kind == Observation.Kind.OPENED else row.changes)
        for row in rows
    ]


def public_observation(row: Observation, changes: Json) -> Json:
    return {
        "ad_id": row.ad_id,
        "number": row.number,
        "kind": row.kind,
        "cause": row.cause,
        "reason": row.reason or None,
        "at": timestamp(row.at),
        "changes": {
            name: {
                "old": change["old"] and change["old"]["cell"],
                "new": change["new"] and change["new"]["cell"],
                "evidence": change["new"]["evidence"] if change["new"] else [],
            }
            for name, change in changes.items()
        },
    }

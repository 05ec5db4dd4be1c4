"""An ad's past. A value is stored once: in the ad while it stands, then in the row that ends it."""

from collections.abc import Iterable
from datetime import datetime

from observations.cells import timestamp
from observations.models import Ad, Observation, Presence, Status
from observations.shape import Json, public_ads, public_field

Kind = Observation.Kind


def fields_before(ad: Ad, later_rows: Iterable[Observation]) -> Json:
    """The ad's fields with these, its newest rows, undone."""
    fields = dict(ad.fields)
    for row in sorted(later_rows, key=lambda row: row.number, reverse=True):
        for name, change in row.changes.items():
            fields[name] = change["old"]
    return {name: entry for name, entry in fields.items() if entry}


def opening(ad: Ad, rows: Iterable[Observation]) -> Json:
    """An opening holds no copy of its values, so they are worked out from all later changes."""
    first = fields_before(ad, (row for row in rows if row.number <= ad.version))
    return {name: {"old": None, "new": entry} for name, entry in first.items()}


def history(ad: Ad) -> list[Json]:
    """Every change, oldest first, with old and new values."""
    rows = _rows(ad)
    return [
        public_observation(row, opening(ad, rows) if row.kind == Kind.OPENED else row.changes)
        for row in rows
    ]


def ad_as_of(ad: Ad, moment: datetime) -> Json | None:
    """The ad as it was known at that moment, or None if it was not known yet."""
    if ad.status == Status.ERASED:  # and so is its past
        return next(public_ads(Ad.objects.filter(id=ad.id)))
    rows = _rows(ad)
    # To the millisecond, as times are given out, so that a change's own time includes it.
    past = [row for row in rows if datetime.fromisoformat(timestamp(row.at)) <= moment]
    if not past:
        return None
    [then] = public_ads(Ad.objects.filter(id=ad.id))
    then |= _state_after(past, ad)
    fields = fields_before(ad, rows[len(past) :])
    then["fields"] = {name: public_field(entry) for name, entry in fields.items()}
    if moment < datetime.fromisoformat(then["last_seen"]):
        then["last_seen"] = then["closed_at"] or timestamp(moment)
    listed = Presence.objects.filter(job=ad.job_id).values_list("source__url", "first_seen")
    then["sources"] = sorted({url for url, since in listed if since <= max(moment, past[-1].at)})
    return then


def _rows(ad: Ad) -> list[Observation]:
    return list(ad.observations.filter(number__lte=ad.version).order_by("number"))


def _state_after(rows: list[Observation], ad: Ad) -> Json:
    closed_at, successor, role_id = None, None, ad.job.role_id
    for row in rows:
        if row.kind == Kind.REOPENED:
            closed_at = successor = None
        elif row.kind in (Kind.LINKED, Kind.UNLINKED):
            role_id = row.reason
        elif row.kind not in (Kind.OPENED, Kind.CHANGED):
            closed_at = closed_at or timestamp(row.at)
            successor = row.reason if row.kind == Kind.SUPERSEDED else successor
    return {
        "status": Status.CLOSED.value if closed_at else Status.OPEN.value,
        "closed_at": closed_at,
        "superseded_by": successor,
        "role_id": role_id,
    }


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

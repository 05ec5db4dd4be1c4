"""The change feed as a client reads it. observations.feed gives it its order."""

from collections import defaultdict

from django.db.models.functions import Coalesce

from observations import feed
from observations.cells import timestamp
from observations.history import Kind, opening, public_observation
from observations.models import Ad, Observation
from observations.shape import Json
from scraping.contract.hashing import digest

CURSOR = r"^(|now|[0-9]{1,18}(-[0-9a-f]{8})?)$"
MAX_PAGE = 500


class LostCursor(Exception):
    """Going on from it would skip changes."""


def current_cursor() -> str:
    """Take it before an export: whatever that export lacks comes after it."""
    feed.sequence()
    last = Observation.objects.filter(feed_seq__isnull=False).order_by("-feed_seq").first()
    return _cursor_of(last) if last else "0"


def changes_after(cursor: str, limit: int) -> Json:
    if cursor == "now":
        return {"changes": [], "cursor": current_cursor(), "has_more": False}
    position = _position(cursor or "0")
    if feed.is_behind():  # no worker may be running
        feed.number_a_batch()
    is_behind = feed.is_behind()  # asked first, as a worker may number the rest at any moment
    rows = list(Observation.objects.filter(feed_seq__gt=position).order_by("feed_seq")[: limit + 1])
    entries = _entries(rows[:limit])
    return {
        "changes": entries,
        "cursor": entries[-1]["cursor"] if entries else cursor or "0",
        "has_more": len(rows) > limit or is_behind,
    }


def _cursor_of(row: Observation) -> str:
    """It names its row, since a restored backup gives the same numbers to other changes."""
    return f"{row.feed_seq}-{digest(f'{row.ad_id} {row.number} {timestamp(row.at)}')[:8]}"


def _position(cursor: str) -> int:
    number, _, mark = cursor.partition("-")
    row = Observation.objects.filter(feed_seq=int(number)).first()
    is_lost = (mark and _cursor_of(row) != cursor) if row else int(number) > feed.last_seq()
    if is_lost:
        raise LostCursor(
            "This cursor is of another store, or is newer than the backup that this one was"
            " restored from. Start again from an export."
        )
    return int(number)


def _entries(rows: list[Observation]) -> list[Json]:
    ads = Ad.objects.filter(id__in={row.ad_id for row in rows})
    named = ads.values(
        "id", "url", "language", role_id=Coalesce("job__role__linked_to", "job__role")
    )
    names = {ad.pop("id"): ad for ad in map(dict, named)}
    openings = _openings({row.ad_id for row in rows if row.kind == Kind.OPENED})
    return [
        public_observation(row, openings[row.ad_id] if row.kind == Kind.OPENED else row.changes)
        | names[row.ad_id]
        | {"cursor": _cursor_of(row)}
        for row in rows
    ]


def _openings(ad_ids: set[str]) -> dict[str, Json]:
    ads = list(Ad.objects.filter(id__in=ad_ids))  # before their rows, so that none is lacking
    later = defaultdict(list)
    for row in Observation.objects.filter(ad__in=ad_ids, number__gt=1):
        later[row.ad_id].append(row)
    return {ad.id: opening(ad, later[ad.id]) for ad in ads}

"""Each source's recent past: its open ads by day, and how often its ads state each field."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

from django.db.models import F

from observations.batching import batches
from observations.models import Ad, Presence
from runs.models import Trend
from sources.models import JobSource
from sources.transactions import retried

T = TypeVar("T")

KEPT_COUNTS = 31
KEPT_SAMPLES = 8
SAMPLE = 50  # the most recently changed ads, in which a site's new layout shows first
SMALLEST_SAMPLE = 5
USUAL = 60  # percent; rarer fields come and go with the kind of job
NEWS = timedelta(days=14)


class Collapse(NamedTuple):
    field: str
    before: int
    now: int


def update_trends(touched: Iterable[int], today: date) -> None:
    """Update the trends of these sources, and of any other whose count of open ads has moved."""
    moved = JobSource.objects.exclude(trend__open_ads=F("open_ads")).values_list("pk", flat=True)
    for ids in batches(sorted({*touched, *moved})):
        known = Trend.objects.in_bulk(ids)
        trends = []
        for pk, open_ads in JobSource.objects.filter(pk__in=ids).values_list("pk", "open_ads"):
            trend = known.get(pk) or Trend(source_id=pk)
            trend.open_ads = open_ads
            trend.counts = _newest(trend.counts | {str(today): open_ads}, KEPT_COUNTS)
            if open_ads and (sample := sample_fill(pk)):
                trend.fill = _newest(trend.fill | {str(today): sample}, KEPT_SAMPLES)
            trends.append(trend)
        retried(Trend.objects.bulk_create)(
            trends,
            update_conflicts=True,
            unique_fields=["source"],
            update_fields=["open_ads", "counts", "fill"],
        )


def sample_fill(source_id: int) -> dict[str, int]:
    """Each field's share in percent, and under "" the size of the sample."""
    jobs = Presence.objects.filter(source=source_id, last_seen=None)
    # Until its details are in, a job has only the few fields that the listing gave.
    whole = jobs.exclude(job__needs_detail=True, job__detail_fingerprint="")
    newest = Ad.objects.filter(job__in=whole.values("job"), closed_at=None).order_by("-changed_at")
    ids = list(newest.values_list("pk", flat=True)[:SAMPLE])
    cells = Ad.objects.filter(pk__in=ids).values_list("fields", flat=True)
    filled = Counter(name for fields in cells for name in fields)
    return {name: round(100 * n / len(ids)) for name, n in filled.items()} | (
        {"": len(ids)} if ids else {}
    )


def open_ads_on(days: list[date], counts: dict[str, int]) -> list[int | None]:
    """A count holds until the next one. Days before the first are unknown."""
    earlier = [day for day in counts if day < str(days[0])]
    count = counts[max(earlier)] if earlier else None
    return [(count := counts.get(str(day), count)) for day in days]


def collapses(trend: Trend, today: date) -> list[Collapse]:
    """Fields that most ads used to have, and that fewer than half as many have now."""
    days = sorted(trend.fill)
    if len(days) < 2 or days[-1] < str(today - NEWS):
        return []
    *earlier, latest = (trend.fill[day] for day in days)
    earlier = [sample for sample in earlier if sample[""] >= SMALLEST_SAMPLE]
    if latest[""] < SMALLEST_SAMPLE:
        return []
    best = {name: max(s.get(name, 0) for s in earlier) for name in set().union(*earlier) - {""}}
    return [
        Collapse(name, before, latest.get(name, 0))
        for name, before in sorted(best.items())
        if before >= USUAL and latest.get(name, 0) < before / 2
    ]


def _newest(by_day: dict[str, T], count: int) -> dict[str, T]:
    return dict(sorted(by_day.items())[-count:])

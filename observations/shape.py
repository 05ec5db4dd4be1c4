"""The one shape that an ad has in the export, the API and MCP."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Any

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from observations.batching import batches
from observations.cells import timestamp
from observations.models import Ad, Presence
from sources.prepared import prepared

Json = dict[str, Any]

COLUMNS = (
    "id",
    "job_id",
    "job__role_id",
    "job__role__linked_to",
    "job__fetched_at",
    "url",
    "language",
    "status",
    "first_seen",
    "closed_at",
    "superseded_by_id",
    "fields_text",
)


def public_ads(ads: QuerySet[Ad]) -> Iterator[Json]:
    for batch in batches(_rows(ads).iterator(500)):
        yield from _shaped(batch)


def public_ads_by_id(ad_ids: Iterable[str]) -> dict[str, Json]:
    """Quicker than `public_ads` for a few, as its queries are prepared."""
    return {ad["ad_id"]: ad for ids in batches(ad_ids) for ad in _shaped(_rows_by_id(ids))}


def _rows(ads: QuerySet[Ad]) -> QuerySet[Ad, Any]:
    as_text = Cast("fields", TextField())  # orjson reads it far faster
    return ads.annotate(fields_text=as_text).values_list(*COLUMNS, named=True)


@prepared
def _rows_by_id(ad_ids: Collection[str]) -> QuerySet[Ad, Any]:
    return _rows(Ad.objects.filter(id__in=ad_ids))


@prepared
def _listings(job_ids: Collection[str]) -> QuerySet[Presence, Any]:
    columns = ("job", "source__url", "last_seen", "source__last_listed_at")
    return Presence.objects.filter(job__in=job_ids).values_list(*columns)


def _shaped(batch: list[Any]) -> Iterator[Json]:
    sources: dict[str, set[str]] = defaultdict(set)
    seen: dict[str, list[datetime]] = defaultdict(list)
    for job_id, url, unseen_since, listed_at in _listings({ad.job_id for ad in batch}):
        sources[job_id].add(url)
        seen[job_id].append(unseen_since or listed_at)
    for ad in batch:
        last_seen = max(filter(None, (ad.first_seen, ad.job__fetched_at, *seen[ad.job_id])))
        fields = orjson.loads(ad.fields_text)
        yield {
            "ad_id": ad.id,
            "role_id": ad.job__role__linked_to or ad.job__role_id,
            "url": ad.url,
            "language": ad.language,
            "status": ad.status,
            "first_seen": timestamp(ad.first_seen),
            "last_seen": timestamp(min(last_seen, ad.closed_at or last_seen)),
            "closed_at": ad.closed_at and timestamp(ad.closed_at),
            "superseded_by": ad.superseded_by_id,
            "sources": sorted(sources[ad.job_id]),
            "fields": {name: public_field(entry) for name, entry in fields.items()},
        }


def public_field(entry: Json) -> Json:
    return {
        "cell": entry["cell"],
        "observed_at": entry["observed_at"],
        "evidence": entry["evidence"],
    }

"""Delete the records of work once they are old. Ads and their history are kept for ever."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from math import inf
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from observations import evidence, pruning
from observations.batching import batches
from observations.models import Annotation, Read, Upkeep
from runs import scrubbing
from runs.imports import forget_old_imports
from runs.models import (
    Alert,
    Incident,
    Lease,
    Outage,
    Replay,
    ScrapeEvent,
    Session,
    Task,
    Verification,
)
from scraping.models import PageCache
from sources.resumes import forget_stale_resumes
from sources.transactions import retried

logger = logging.getLogger(__name__)

BATCH = 500
BREATH = 0.02  # seconds between two batches, in which other writers get SQLite's lock


def tidy_up(deadline: float = inf) -> Counter[str]:
    """Returns how much of each kind is gone. What `deadline` cuts short is due again at once."""
    tally = Counter[str]()
    for kind, count in _steps():
        tally[kind] += count
        if time.monotonic() > deadline:
            Upkeep.objects.update(tidy_at=timezone.now())
            break
    return +tally


def _steps() -> Iterator[tuple[str, int]]:
    now = timezone.now()
    cutoff = now - timedelta(days=settings.KEEP_DAYS)
    forget_stale_resumes()
    forget_old_imports()
    try:
        pruning.sweep_bundles(_own_among)  # first, since a bundle is known as ours by its lease
    except OSError as error:
        logger.warning("The evidence will be swept later: %s", error)
    for kind, rows in _old_rows(now, cutoff).items():
        while count := _delete_a_batch(rows):
            yield kind, count
            time.sleep(BREATH if count == BATCH else 0)
    for copy in scrubbing.copies_of_the_store():
        if copy.stat().st_mtime < cutoff.timestamp():
            copy.unlink()
            yield "copies from before an upgrade", 1
    for count in pruning.prune_payloads(now - timedelta(days=settings.KEEP_EVIDENCE_DAYS)):
        yield "payloads", count


def _own_among(bundles: list[str]) -> list[str]:
    """A second store with the same bucket, such as a trial restore, must not sweep the first's."""
    named = {name: lease for name in bundles if (lease := evidence.lease_of(name))}
    found = (Lease.objects.filter(id__in=some) for some in batches(named.values()))
    ours = {pk for leases in found for pk in leases.values_list("id", flat=True)}
    return [name for name, lease in named.items() if lease in ours]


def _old_rows(now: datetime, cutoff: datetime) -> dict[str, QuerySet[Any]]:
    """What to delete, ordered so that no deletion cascades to a younger row."""
    leased = Lease.objects.filter(task=OuterRef("pk"))
    held = Lease.objects.filter(session=OuterRef("pk"))
    return {
        "attempts": ScrapeEvent.objects.filter(at__lt=cutoff),
        "leases": Lease.objects.filter(ended_at__lt=cutoff),
        "tasks": Task.objects.filter(~Exists(leased), state=Task.State.DONE, created_at__lt=cutoff),
        "sessions": Session.objects.filter(~Exists(held), heartbeat_at__lt=cutoff),
        "reads": _old_reads(cutoff),
        "verifications": Verification.objects.filter(settled_at__lt=cutoff).exclude(
            verdict=Verification.Verdict.REFUTED
        ),
        "replays": Replay.objects.filter(finished_at__lt=cutoff),
        "alerts": Alert.objects.filter(at__lt=cutoff),
        "incidents": Incident.objects.filter(ended_at__lt=cutoff),
        "outages": Outage.objects.filter(ended_at__lt=cutoff),
        "unused answers of the model": Annotation.objects.filter(uses=None, created_at__lt=cutoff),
        "cached pages": PageCache.objects.filter(expires_at__lte=now),
        "failed shifts": apps.get_model("django_q.Task").objects.filter(stopped__lt=cutoff),
        "logins": apps.get_model("sessions.Session").objects.filter(expire_date__lt=now),
    }


def _old_reads(cutoff: datetime) -> QuerySet[Read]:
    """A source keeps its newest, and its newest clean one: that tells its backlog from news."""
    is_clean = Q(error="") & ~Q(verdict="")
    later = Read.objects.filter(source=OuterRef("source"), started_at__gt=OuterRef("started_at"))
    goes_on = Task.objects.filter(read=OuterRef("pk")).exclude(state=Task.State.DONE)
    is_outdone = Exists(later.filter(is_clean)) | (~is_clean & Exists(later))
    return Read.objects.filter(is_outdone, ~Exists(goes_on), started_at__lt=cutoff)


def _delete_a_batch(rows: QuerySet[Any]) -> int:
    ids = list(rows.order_by().values_list("pk", flat=True)[:BATCH])  # sought without a lock
    if ids:
        retried(lambda: rows.filter(pk__in=ids).delete())()
    return len(ids)

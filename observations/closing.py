"""When a job closes because listings miss it, and when a suspicious drop is held instead."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from observations.batching import batches
from observations.cover import silent_since
from observations.ledger import Ledger, Origin, recount_open_ads
from observations.models import CloseReason, Job, Presence
from observations.schedule import DAILY
from scraping import adapters
from sources.models import JobSource
from sources.prepared import prepared

MISSES_TO_CLOSE = 2
SMALLEST_HELD_DROP = 10
HOLD = timedelta(hours=24)


class Watched(NamedTuple):
    id: int
    listed_id: str
    job_id: str
    misses: int
    last_seen: datetime | None
    revision: int
    job__state: str


def _watched(source_id: int) -> QuerySet[Presence]:
    long_gone = Q(job__state__in=(Job.State.CLOSED, Job.State.ERASED), last_seen__isnull=False)
    return Presence.objects.filter(~long_gone, source=source_id)


@prepared
def _watched_ids(source_id: int) -> QuerySet[Presence, str]:
    return _watched(source_id).values_list("listed_id", flat=True)


class Roll:
    """A source's jobs, called against a finished listing. The caller saves `source`."""

    def __init__(self, source: JobSource, listed: set[str], origin: Origin) -> None:
        self.source, self.listed, self.origin = source, listed, origin
        self.missing = [
            Watched(*row)
            for ids in batches(set(_watched_ids(source.pk)) - listed)
            for row in _watched(source.pk).filter(listed_id__in=ids).values_list(*Watched._fields)
        ]

    def after_partial_read(self) -> None:
        self._mark_unseen()
        self._check_soon(self.missing, self.origin.now + DAILY)
        if self.source.held_since:
            self.source.held_since = self.origin.now  # it confirms nothing, but may refute
            if self.listed and not _is_drop(self._still_open(), self.source.jobs_before_drop):
                self._release()

    def after_complete_read(self, started_at: datetime, *, doubtful: bool) -> Counter[str]:
        self._let_go_of_out_of_scope()
        self._mark_unseen()
        for ids in batches(p.id for p in self.missing if p.misses < MISSES_TO_CLOSE):
            Presence.objects.filter(id__in=ids).update(misses=F("misses") + 1)

        source = self.source
        is_open = [p for p in self.missing if p.job__state == Job.State.OPEN]
        lost = sum(p.misses < MISSES_TO_CLOSE or bool(source.held_since) for p in is_open)
        before = source.jobs_before_drop
        if lost and not source.held_since:
            stayed = Q(last_seen=None, first_seen__lt=started_at, job__state=Job.State.OPEN)
            before = lost + source.presences.filter(stayed).count()
        if _is_drop(lost, before) or (doubtful and lost):
            return self._hold(before)
        self._release()
        return self._close(p for p in self.missing if p.misses + 1 >= MISSES_TO_CLOSE)

    def after_missing_board(self) -> Counter[str]:
        """A feed or site map that vanishes says nothing of its jobs, which are checked daily."""
        is_board = adapters.get(self.source.family_id).lists_everything
        still_open = self._still_open()
        return self._hold(still_open) if is_board and still_open else Counter()

    def _still_open(self) -> int:
        return sum(p.job__state == Job.State.OPEN for p in self.missing)

    def _hold(self, jobs_before: int) -> Counter[str]:
        source = self.source
        source.held_since = source.held_since or self.origin.now
        source.jobs_before_drop = jobs_before
        if not source.drop_confirmed and self.origin.now - source.held_since < HOLD:
            return Counter()
        self._release()
        self._mark_unseen()
        for ids in batches(p.id for p in self.missing):
            Presence.objects.filter(id__in=ids).update(misses=MISSES_TO_CLOSE)
        return self._close(self.missing)

    def _release(self) -> None:
        self.source.held_since, self.source.drop_confirmed = None, False

    def _close(self, missed: Iterable[Watched]) -> Counter[str]:
        tally: Counter[str] = Counter()
        still_vouched = Q(misses__lt=MISSES_TO_CLOSE) | (
            Q(source__held_since__isnull=False) & ~Q(source=self.source)
        )
        can_vouch = Q(source__vouches=True, source__paused=False) | Q(source=self.source)
        for job_ids in batches(p.job_id for p in missed):
            ledger = Ledger(job_ids, self.origin)
            vouched = Presence.objects.filter(still_vouched, can_vouch, job__in=job_ids)
            # A partial read cannot miss a job, but those that it lists are there.
            alive = {*vouched.values_list("job", flat=True), *listed_by_a_board(job_ids)}
            gone = ledger.jobs.keys() - alive
            for job_id in gone:
                ledger.close(ledger.jobs[job_id], CloseReason.MISSING)
            _unlist_where_unread(gone)
            ledger.save()
            tally += ledger.tally
        return tally

    def _mark_unseen(self) -> None:
        last_seen = self.source.last_listed_at or self.origin.now
        for ids in batches(p.id for p in self.missing if p.last_seen is None):
            Presence.objects.filter(id__in=ids, last_seen=None).update(last_seen=last_seen)

    def _let_go_of_out_of_scope(self) -> None:
        """A job that a changed filter or selector leaves out is checked, not presumed closed."""
        revision = self.source.binding.revision
        if left_out := [p for p in self.missing if p.revision != revision]:
            self.missing = [p for p in self.missing if p.revision == revision]
            self._check_soon(left_out, self.origin.now)
            for ids in batches(p.id for p in left_out):
                Presence.objects.filter(id__in=ids).delete()
            recount_open_ads([self.source.pk])
            from observations.search.index import index_jobs

            for job_ids in batches(p.job_id for p in left_out):
                index_jobs(job_ids)

    def _check_soon(self, presences: list[Watched], moment: datetime) -> None:
        for job_ids in batches(p.job_id for p in presences):
            later = Q(check_at=None) | Q(check_at__gt=moment)
            Job.objects.filter(later, id__in=job_ids, state=Job.State.OPEN).update(check_at=moment)


def _is_drop(lost: int, before: int) -> bool:
    return lost >= SMALLEST_HELD_DROP and lost > before / 2


def _is_unread(yesterday: datetime) -> Q:
    return Q(source__paused=True) | Q(source__in=silent_since(yesterday))


def _unlist_where_unread(job_ids: Iterable[str]) -> None:
    """These sources had no say. Once read again, they report the jobs anew, which reopens them."""
    listed_at = JobSource.objects.filter(pk=OuterRef("source")).values("last_listed_at")
    is_unread = _is_unread(timezone.now() - DAILY)
    Presence.objects.filter(is_unread, job__in=job_ids, last_seen=None).update(
        last_seen=Coalesce(Subquery(listed_at), "first_seen")
    )


def listed_by_a_board(job_ids: Collection[str]) -> set[str]:
    """Those that the newest listing of a board or careers page holds. A search hit is no proof."""
    return set(_listed_by_a_board(job_ids, timezone.now() - DAILY))


@prepared
def _listed_by_a_board(job_ids: Collection[str], yesterday: datetime) -> QuerySet[Presence, str]:
    boards = [name for name, adapter in adapters.registry().items() if adapter.lists_everything]
    presences = Presence.objects.filter(
        ~_is_unread(yesterday), job__in=job_ids, last_seen=None, source__family__in=boards
    )
    return presences.values_list("job", flat=True)


def is_past_deadline(ledger: Ledger, job: Job) -> bool:
    deadlines = [ad.cell("valid_through") for ad in ledger.ads[job.id] if not ad.superseded_by_id]
    stated = [datetime.fromisoformat(deadline) for deadline in deadlines if deadline]
    return bool(stated) and max(stated) < ledger.origin.now


def close_if_expired(ledger: Ledger, job: Job) -> None:
    if job.state == Job.State.OPEN and is_past_deadline(ledger, job):
        ledger.close(job, CloseReason.EXPIRED)
        _unlist_where_unread([job.id])

"""One transaction's changes to jobs and ads: locked together, and written together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from observations.bulk import add_missing, write
from observations.models import (
    RETIRED,
    Ad,
    Alias,
    Cause,
    CloseReason,
    Job,
    ObjectRef,
    Observation,
    Presence,
    Role,
    Status,
)
from scraping.contract.messages import JobRef
from scraping.identity import role_id
from sources.models import JobSource
from sources.prepared import Update, prepared, prepared_update

Kind = Observation.Kind


@dataclass
class Origin:
    """On whose account changes are made. History rows name it."""

    cause: str = Cause.READ
    source: JobSource | None = None
    lease_id: UUID | None = None
    device_id: int | None = None  # unless it is one of the server's own workers
    bundle: str = ""
    now: datetime = field(default_factory=timezone.now)
    terms: Mapping[tuple[str, str], str] | None = None  # see search.index.prepare
    is_stamped_later: bool = False  # by a worker, once for all its results of that second
    changes: list[tuple[str, Observation]] = field(default_factory=list)  # made so far, by job id

    @property
    def source_id(self) -> int | None:
        return self.source.pk if self.source else None


class Ledger:
    def __init__(self, job_ids: Iterable[str], origin: Origin) -> None:
        self.origin = origin
        locked = _lock_jobs(set(job_ids))
        self.jobs = {job.id: job for job in locked if job.state != Job.State.ERASED}
        self.ads: dict[str, list[Ad]] = defaultdict(list)
        for ad in _ads_of(self.jobs):
            self.ads[ad.job_id].append(ad)
        self.aliases: dict[str, Alias] = {}
        self.merged: dict[str, str] = {}  # old job id: new
        self.payloads: list[ObjectRef] = []
        self.presences: list[Presence] = []  # new or changed
        self.history: list[Observation] = []
        self.tally: Counter[str] = Counter()
        self._loaded = {job.id: _values(job) for job in self.jobs.values()}
        self._changed_ads: dict[str, Ad] = {}

    def job(self, ref: JobRef) -> Job:
        if ref.id not in self.jobs:
            job = self.jobs[ref.id] = Job(id=ref.id, role_id=role_id(ref.identity_url))
            job.locate_at(ref)
        return self.jobs[ref.id]

    def touch(self, ad: Ad) -> None:
        self._changed_ads[ad.id] = ad

    def record(self, ad: Ad, kind: str, changes: Any = None, reason: str = "") -> None:
        ad.version += 1
        # Never earlier than the ad's last change, whatever another machine's clock said.
        ad.changed_at = max(ad.changed_at, self.origin.now)
        self.touch(ad)
        self.history.append(
            Observation(
                ad_id=ad.id,
                number=ad.version,
                kind=kind,
                cause=self.origin.cause,
                reason=reason,
                at=ad.changed_at,
                source_id=self.origin.source_id,
                lease_id=self.origin.lease_id,
                device_id=self.origin.device_id,
                changes=changes or {},
            )
        )
        if changes:
            self.origin.changes.append((ad.job_id, self.history[-1]))

    def close(self, job: Job, reason: str) -> None:
        job.state, job.close_reason, job.check_at = Job.State.CLOSED, reason, None
        for ad in self.ads[job.id]:
            self.close_ad(ad, reason)

    def close_ad(self, ad: Ad, reason: str) -> None:
        if ad.status == Status.OPEN:
            ad.status, ad.closed_at, ad.close_reason = Status.CLOSED, self.origin.now, reason
            self.record(ad, Kind.CLOSED, reason=reason)
            self.tally["closed"] += 1

    def reopen(self, job: Job) -> None:
        job.state = Job.State.OPEN if self.ads[job.id] else Job.State.WAITING
        job.close_reason = ""
        for ad in self.ads[job.id]:
            if ad.close_reason not in RETIRED:
                self.reopen_ad(ad)

    def reopen_ad(self, ad: Ad) -> None:
        if ad.status == Status.CLOSED:
            ad.status, ad.closed_at, ad.close_reason = Status.OPEN, None, ""
            ad.superseded_by_id = None
            self.record(ad, Kind.REOPENED)
            self.tally["reopened"] += 1

    def supersede(self, ad: Ad, successor: Ad) -> None:
        ad.status, ad.closed_at = Status.CLOSED, ad.closed_at or self.origin.now
        ad.close_reason, ad.superseded_by_id = CloseReason.SUPERSEDED, successor.id
        self.record(ad, Kind.SUPERSEDED, reason=successor.id)
        successor.first_seen = min(successor.first_seen, ad.first_seen)
        self.touch(successor)

    def save(self) -> None:
        new_jobs = [job for job in self.jobs.values() if job.id not in self._loaded]
        roles = sorted({job.role_id for job in new_jobs})
        add_missing([Role(id=role) for role in roles])
        write([job for job in self.jobs.values() if self._loaded.get(job.id) != _values(job)])
        write(list(self._changed_ads.values()))
        write(self.history)
        write(self.payloads)
        add_missing(list(self.aliases.values()))
        write(self.presences)
        for old, new in self.merged.items():
            Presence.objects.filter(job=old).update(job=new)
            Alias.objects.filter(Q(job=old) | Q(id=old)).update(job=new)
            Job.objects.filter(merged_into=old).update(merged_into=new)
        self._recount()
        self._index()

    def _index(self) -> None:
        relisted = {*self.merged.values(), *(presence.job_id for presence in self.presences)}
        ads = self._changed_ads | {ad.id: ad for job_id in relisted for ad in self.ads[job_id]}
        if ads:
            from observations.search.index import index_ads  # not for a read that changes nothing

            terms, later = self.origin.terms, self.origin.is_stamped_later
            index_ads(list(ads.values()), terms, is_stamped_later=later)

    def _recount(self) -> None:
        ads = self._changed_ads
        jobs = {ads[row.ad_id].job_id for row in self.history if row.kind != Kind.CHANGED}
        # A job that is listed for the first time, and waits for its page, changes no count.
        listed = (p.job_id for p in self.presences if self.ads[p.job_id] or not p._state.adding)
        recount_sources_listing({*jobs, *self.merged.values(), *listed})


def recount_sources_listing(job_ids: Collection[str]) -> None:
    recount_open_ads(set(_sources_listing(job_ids)))


@prepared
def _lock_jobs(job_ids: Collection[str]) -> QuerySet[Job]:
    return Job.objects.select_for_update().filter(id__in=job_ids).order_by("id")


@prepared
def _ads_of(job_ids: Collection[str]) -> QuerySet[Ad]:
    return Ad.objects.filter(job__in=job_ids).order_by("id")


@prepared
def _sources_listing(job_ids: Collection[str]) -> QuerySet[Presence, int]:
    return Presence.objects.filter(job__in=job_ids).values_list("source", flat=True)


@prepared_update
def recount_open_ads(source_ids: Collection[int]) -> Update:
    # With the status in a WHERE, PostgreSQL would walk all open ads of a store that is growing.
    count = Count("job__ads", distinct=True, filter=Q(job__ads__status=Status.OPEN))
    listed = Presence.objects.filter(source=OuterRef("pk")).values("source")
    open_ads = listed.annotate(ads=count).values("ads")
    sources = JobSource.objects.filter(pk__in=source_ids)
    return sources, {"open_ads": Coalesce(Subquery(open_ads), 0)}


def _values(job: Job) -> dict[str, Any]:
    return {name: value for name, value in vars(job).items() if name != "_state"}

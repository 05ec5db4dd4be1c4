"""Empty a job and its ads of all that they ever said. Their ids stay, and resolve as erased."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from observations import evidence
from observations.history import fields_before
from observations.ledger import recount_sources_listing
from observations.models import (
    Ad,
    AdAnnotation,
    Alias,
    Annotation,
    BadResult,
    Cause,
    Chunk,
    Job,
    ObjectRef,
    Observation,
    RoleKey,
    SearchEntry,
    SearchState,
    Status,
    Tombstone,
    Upkeep,
    VectorState,
)
from observations.roles import links
from observations.search import snapshot
from observations.tombstones import BLANK_JOB, marks_of
from scraping.identity import job_id_from_url
from scraping.urls import BadURL


@dataclass
class Erased:
    """What other tables may have called it by."""

    job_ids: set[str]
    ad_ids: set[str]
    urls: set[str]


def whole_job(job_id: str) -> set[str]:
    """The ids of the job, of its other languages, and of all jobs merged with any of them."""
    found, new = set[str](), {job_id}
    while new:
        found |= new
        jobs = Job.objects.filter(id__in=new)
        near = (Q(role__in=jobs.values("role")), Q(merged_into__in=new))
        new = {pk for q in near for pk in Job.objects.filter(q).values_list("id", flat=True)}
        new = {*new, *filter(None, jobs.values_list("merged_into", flat=True))} - found
    return found


def linked_jobs(job_id: str) -> set[str]:
    """Others that are taken for the same role, such as copies on other boards."""
    own = whole_job(job_id)
    roles = set(Job.objects.filter(id__in=own).values_list("role", flat=True))
    group = set[str]().union(*map(links.group_of, roles))
    return set(Job.objects.filter(role__in=group).values_list("id", flat=True)) - own


def erase_job(job_id: str) -> Erased | None:
    """Needs a transaction. Returns None if the job was erased before."""
    links.lock()
    ids = set[str]()
    while ids != (ids := whole_job(job_id)):  # until no merge has come between
        locked = Job.objects.select_for_update().filter(id__in=ids).order_by("id")
        jobs = list(locked.exclude(state=Job.State.ERASED))
    if not jobs:
        return None
    ids = {job.id for job in jobs}
    links.detach({job.role_id for job in jobs})
    ads, aliases = list(Ad.objects.filter(job__in=ids)), list(Alias.objects.filter(job__in=ids))
    urls = {url for job in jobs for url in (job.url, job.identity_url)}
    urls |= {ad.url for ad in ads} | {alias.url for alias in aliases}
    erased = Erased(ids, {ad.id for ad in ads}, urls - {""})

    _set_tombstones(jobs, aliases)
    _forget_derived(ads)
    payloads = ObjectRef.objects.filter(job__in=ids)
    evidence.mark_stale(payloads.values_list("bundle", flat=True), is_erasure=True)
    payloads.delete()
    _empty(ads)
    Alias.objects.filter(job__in=ids).update(url="")
    Job.objects.filter(id__in=ids).update(**BLANK_JOB)
    recount_sources_listing(ids)
    Upkeep.objects.update_or_create(pk=1, defaults={"erased_at": timezone.now()})
    return erased


def _set_tombstones(jobs: list[Job], aliases: list[Alias]) -> None:
    marks = {alias.id for alias in aliases}.union(*map(marks_of, jobs))
    for url in {url for job in jobs for url in job.translations.split()}:
        with suppress(BadURL):
            marks.add(job_id_from_url(url))
    own = {job.id for job in jobs}
    Tombstone.objects.filter(id__in=own).delete()
    stones = [Tombstone(id=mark, is_job=mark in own) for mark in sorted(marks)]
    Tombstone.objects.bulk_create(stones, ignore_conflicts=True)


def _forget_derived(ads: list[Ad]) -> None:
    ids = [ad.id for ad in ads]
    if models := list(VectorState.objects.select_for_update().values_list("model", flat=True)):
        from observations.semantic import chunks, vectors

        vectors.forget(ids)
        for past in _versions(ads):
            keys = [chunks.key_of(m, chunk) for chunk in chunks.chunks_of(past) for m in models]
            Chunk.objects.filter(key__in=keys).delete()
    Annotation.objects.filter(uses__ad__in=ids).delete()
    Annotation.objects.filter(uses=None).delete()  # those of its earlier versions are among these
    for model in (AdAnnotation, RoleKey, BadResult, SearchEntry):
        model.objects.filter(ad__in=ids).delete()
    SearchState.objects.update(epoch=uuid4())
    transaction.on_commit(snapshot.discard)


def _versions(ads: Collection[Ad]) -> Iterator[Ad]:
    for ad in ads:
        past = Ad(fields=ad.fields)
        yield past
        for row in ad.observations.order_by("-number"):
            past = Ad(fields=fields_before(past, [row]))
            yield past


def _empty(ads: list[Ad]) -> None:
    now = timezone.now()
    Observation.objects.filter(ad__in=ads).delete()
    for ad in ads:
        ad.fields, ad.url, ad.status, ad.close_reason = {}, "", Status.ERASED, ""
        ad.closed_at, ad.changed_at = ad.closed_at or now, max(ad.changed_at, now)
        ad.version += 1
        ad.save()
        ad.observations.create(
            number=ad.version, kind=Observation.Kind.ERASED, cause=Cause.OPERATOR, at=ad.changed_at
        )

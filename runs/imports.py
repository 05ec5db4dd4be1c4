"""The bottom-up path: read one job by its URL, through a task and a lease like any other.

Until the URL proves to be a public ad, only its Import row knows of it.
"""

from copy import copy
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from observations.lookup import find_job
from observations.models import Ad, Job
from observations.tombstones import erased_among
from runs import planner
from runs.models import Import, Priority, Task
from scraping.anonymous import anonymous_job
from scraping.contract.hashing import digest
from scraping.contract.messages import JobRef
from scraping.identity import job_id_from_url
from scraping.urls import tidy_url
from sources.transactions import retried

ONLY_IMPORTS = Q(input_key__startswith="import:")
ANSWER_STANDS = timedelta(minutes=1)  # so that a caller who repeats itself causes no new read
KEPT = timedelta(days=30)
AS_ERASED: dict[str, Any] = {
    "url": "",
    "trail": [],
    "job": None,
    "code": Import.Code.ERASED,
    "detail": "An operator has erased this ad, and it is not read again.",
}


@retried
def scrape_url(url: str, token_id: int | None = None, *, read_now: bool = False) -> Import:
    """Ask for a job to be read before all else. Raises BadURL.

    An open ad that the store has is the answer as it is, unless `read_now`.
    """
    anonymous, now = anonymous_job(tidy_url(url)), timezone.now()
    # A URL that a source lists is public as it stands, whatever it looks like.
    listed = find_job(url)
    request, _ = Import.objects.select_for_update().get_or_create(
        key=digest(f"{token_id} {job_id_from_url(url) if listed else anonymous.id}"),
        defaults={"token_id": token_id, "url": anonymous.url},
    )
    finished = request.finished_at
    if (now - finished < ANSWER_STANDS and not read_now) if finished else _is_queued(request):
        return request
    request.trail, request.finished_at, request.code, request.detail = [], None, "", ""
    job = listed or find_job(anonymous.url)
    if job and job.state == Job.State.ERASED:
        refuse_as_erased(request)
    elif job and job.state == Job.State.OPEN and not read_now:
        request.job, request.finished_at = job, now
        request.save()
    else:
        read_next(request, job.ref if job else anonymous)
    return request


def _is_queued(request: Import) -> bool:
    """A source that is deleted takes its tasks with it."""
    waiting = Task.objects.filter(state__in=(Task.State.QUEUED, Task.State.LEASED))
    return waiting.filter(
        priority=Priority.WAITED_FOR, input_key__contains=str(request.pk)
    ).exists()


def read_next(request: Import, ref: JobRef, rate_key: str = "") -> None:
    known = find_job(ref.url)
    if erased_among([ref]) or (known and known.state == Job.State.ERASED):
        refuse_as_erased(request)
        return
    request.job = None
    request.trail.append((known.ref if known else ref).model_dump(mode="json"))
    request.save()
    planner.queue_import(request, known.source_id if known else None, rate_key)


def refuse_as_erased(request: Import) -> None:
    for name, value in AS_ERASED.items():
        setattr(request, name, copy(value))
    request.finished_at = timezone.now()
    request.save()


def imported_ads(request: Import) -> QuerySet[Ad]:
    """The ads that the import has led to, as they are today."""
    if request.job is None:
        return Ad.objects.none()
    jobs = [request.job.id, request.job.merged_into_id]
    return Ad.objects.filter(job__in=jobs, superseded_by=None).order_by("-status", "language")


@retried
def forget_old_imports() -> None:
    Import.objects.filter(finished_at__lt=timezone.now() - KEPT).delete()

"""Keep checking the jobs of a source that has stopped speaking for them."""

from datetime import datetime

from django.db.models import F, Q, QuerySet

from observations.models import Job
from observations.schedule import DAILY
from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.messages import Verdict
from sources.models import JobSource

FAILURES_TO_FALL_SILENT = 3  # a failure that passes must not cost a request for every job


def silent_since(moment: datetime) -> QuerySet[JobSource]:
    """Their reads have listed nothing since then. After a day, their last listing is no proof."""
    return JobSource.objects.filter(
        last_read=Verdict.FAILED, failures__gte=FAILURES_TO_FALL_SILENT, last_listed_at__lte=moment
    )


def is_silent(source: JobSource | None, now: datetime) -> bool:
    if not (source and source.failures):
        return False
    return silent_since(now - DAILY).filter(pk=source.pk).exists()


def check_if_silent(source: JobSource, now: datetime) -> None:
    """Have a silent source's jobs checked at their own pages. Each check then plans the next."""
    if is_silent(source, now):
        is_unplanned = Q(check_at=None) | Q(check_at__gt=now + DAILY)
        is_stale = Q(fetched_at=None) | Q(fetched_at__lte=now - DAILY)
        _listed_by(source).filter(is_unplanned, is_stale, state=Job.State.OPEN).update(check_at=now)


def take_over_from_paused(source: JobSource, now: datetime) -> None:
    """A shared job is checked on behalf of one source, and that one's tasks wait while paused."""
    if adapters.get(source.family_id).authority == Authority.ATS:
        return  # a board takes its own jobs when it lists them
    is_not_its_own = Q(family=adapters.PAGE) | ~Q(family=F("source__family"))
    waiting = _listed_by(source).filter(is_not_its_own, source__paused=True)
    waiting.update(source=source, check_at=now)


def _listed_by(source: JobSource) -> QuerySet[Job]:
    return Job.objects.filter(id__in=source.presences.filter(last_seen=None).values("job"))

"""Delete a source. Its ads stay, and their own pages are asked from now on."""

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from observations.models import Job, Presence
from observations.schedule import DAILY, with_jitter
from scraping.models import PageCache
from sources.audit import Actor, record
from sources.models import JobSource
from sources.transactions import retried


@retried
def delete_source(source: JobSource, *, by: Actor) -> None:
    # Locked, so that no read adds a job between these statements.
    if not (locked := JobSource.objects.select_for_update().filter(pk=source.pk).first()):
        return
    now = timezone.now()
    tomorrow = now + with_jitter(DAILY)
    listed_elsewhere = Presence.objects.filter(last_seen=None).exclude(source=locked)
    for its_own in (Q(pk__in=locked.presences.values("job")), Q(source=locked)):
        jobs = Job.objects.filter(its_own)
        unplanned = Q(check_at=None) | Q(check_at__gt=tomorrow)
        jobs.filter(unplanned, state=Job.State.OPEN).update(check_at=tomorrow)
        # Its queued tasks go with it, so a job that others still wait for is planned again.
        waiting = jobs.filter(state=Job.State.WAITING)
        wanted = Q(urgent=True) | Exists(listed_elsewhere.filter(job=OuterRef("pk")))
        waiting.filter(wanted).update(check_at=now)
        waiting.exclude(wanted).update(check_at=None)
    PageCache.objects.filter(scope=locked.binding.cache_scope).delete()
    record(by, "delete", locked, open_ads=locked.open_ads)
    locked.delete()

"""After a suspension: undo the device's writes, a batch at a time, and have them read again."""

from django.db.models import Q
from django.utils import timezone

from observations.ledger import Origin
from observations.models import Alias, Cause, Chunk, Presence
from observations.undo import jobs_written_by, undo
from runs.models import Device, ScrapeEvent
from scraping.models import ROBOTS_SCOPE, PageCache
from sources.models import Binding
from sources.transactions import retried

JOBS_AT_ONCE = 200


def is_under_way() -> bool:
    return Device.objects.filter(undone_until__isnull=False).exists()


def carry_on() -> bool:
    """Returns whether there was anything to do."""
    return is_under_way() and _undo_a_batch()


@retried
def _undo_a_batch() -> bool:
    waiting = Device.objects.filter(undone_until__isnull=False)
    if not (device := waiting.select_for_update(skip_locked=True, no_key=True).first()):
        return False
    job_ids = jobs_written_by(device.pk, device.undone_until or "", JOBS_AT_ONCE)
    if job_ids:
        undo(device.pk, job_ids, Origin(cause=Cause.VERIFY))
        _read_again(Q(source__in=Presence.objects.filter(job__in=job_ids).values("source")))
    else:
        _forget_the_rest(device)
    device.undone_until = job_ids[-1] if job_ids else None
    device.save(update_fields=["undone_until"])
    return True


def _forget_the_rest(device: Device) -> None:
    """It may have hidden a change, or left a job out, without writing to any ad."""
    read = ScrapeEvent.objects.filter(device=device).values("source")
    Presence.objects.filter(source__in=read, last_seen=None).update(fingerprint="")
    _read_again(Q(source__in=read) | Q(cached_by=device.pk))
    Alias.objects.filter(device_id=device.pk).delete()
    if device.kind == Device.Kind.REMOTE:
        PageCache.objects.filter(scope=ROBOTS_SCOPE).delete()
    if Chunk.objects.filter(device_id=device.pk).exists():
        from runs.embedding import forget_vectors_of

        forget_vectors_of(device)


def _read_again(sources: Q) -> None:
    bindings = Binding.objects.filter(sources)
    PageCache.objects.filter(scope__in=[binding.cache_scope for binding in bindings]).delete()
    bindings.update(next_read_at=timezone.now(), urgent=True)

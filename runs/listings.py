"""After one task of a listing: send it back to the queue, or end its Read."""

from observations.ledger import Origin
from observations.models import Read
from runs.boards import after_read
from runs.devices.passing import keep_with
from runs.models import Lease
from runs.reads import finish_read
from runs.receipt import Receipt
from scraping.contract.messages import Progress, Result
from scraping.models import PageCache
from sources.models import Binding


def is_continued(lease: Lease) -> bool:
    """One reader does a whole listing: the pages still to come are a device's own word."""
    so_far = lease.task.input
    is_same_reader = so_far.get("by") == lease.session.device.outside_id
    return bool(so_far.get("revision") == lease.revision and is_same_reader)


def go_on_later(lease: Lease, progress: Progress) -> None:
    """The caller saves the task."""
    device = lease.session.device
    keep_with(lease.task, device)
    lease.task.input = {
        "revision": lease.revision,
        "by": device.outside_id,
        "progress": progress.model_dump(mode="json"),
    }


def advance_listing(
    lease: Lease, result: Result, origin: Origin, receipt: Receipt, offline: bool
) -> None:
    task, source, tally = lease.task, origin.source, receipt.tally
    assert source
    read = task.read or Read(source=source, started_at=lease.granted_at)
    if result.progress:
        before = task.input["progress"]["listed"] if is_continued(lease) else []
        tally["unchanged"] += len(result.progress.listed) - len(before) - len(result.sightings)
    _keep_cache(source.binding, result, origin.device_id)
    if result.progress and result.verdict is None:
        go_on_later(lease, result.progress)
    else:
        task.input = {}
        closing, receipt.problem = finish_read(source, read, result, origin, offline=offline)
        tally += closing
        if after_read(source, result, origin):
            receipt.problem = None
    read.new += tally["new"]
    read.changed += tally["changed"]
    read.closed += tally["closed"]
    read.save()
    task.read = read


def _keep_cache(binding: Binding, result: Result, reader: int | None) -> None:
    if binding.cached_by != reader:
        PageCache.objects.filter(scope=binding.cache_scope).delete()
        Binding.objects.filter(pk=binding.pk).update(cached_by=reader)
    PageCache.objects.remember(binding.cache_scope, result.cache)

"""After one task of a listing: send it back to the queue, or end its Read."""

from observations.ledger import Origin
from observations.models import Read
from runs.boards import after_read
from runs.models import Lease, Task
from runs.reads import finish_read
from runs.receipt import Receipt
from scraping.contract.messages import Result
from scraping.models import PageCache


def advance_listing(
    lease: Lease, result: Result, origin: Origin, receipt: Receipt, offline: bool
) -> None:
    task, source, tally = lease.task, origin.source, receipt.tally
    assert source
    read = task.read or Read(source=source, started_at=lease.granted_at)
    if result.progress:
        before = (
            task.input["progress"]["listed"] if task.input.get("revision") == lease.revision else []
        )
        tally["unchanged"] += len(result.progress.listed) - len(before) - len(result.sightings)
    PageCache.objects.remember(source.binding.cache_scope, result.cache)
    if result.progress and result.verdict is None:
        task.state = Task.State.QUEUED
        task.input = {
            "revision": lease.revision,
            "progress": result.progress.model_dump(mode="json"),
        }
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

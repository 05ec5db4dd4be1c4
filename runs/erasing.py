"""Erase an ad for good: from the ads, and from all that the queue and its records said of it."""

import json
import re
from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from observations.batching import batches
from observations.erasure import Erased, erase_job, linked_jobs
from observations.models import Job, Read, Tombstone
from runs import broker
from runs.imports import AS_ERASED
from runs.models import Alert, Contribution, Import, Lease, Replay, ScrapeEvent, Task
from scraping.contract.messages import Kind
from scraping.models import PageCache
from sources.audit import Actor, record
from sources.models import JobSource
from sources.transactions import retried

MESSAGES = {JobSource: "error", Job: "error", Read: "error", ScrapeEvent: "error", Alert: "text"}
WITHHELD = "This message named an ad that has been erased."


@retried
def erase(job_id: str, *, by: Actor, with_linked: bool = False) -> set[str]:
    """Returns the ids of the ads that it has erased. See runs.scrubbing for the rest."""
    ad_ids: set[str] = set()
    for each in (job_id, *sorted(linked_jobs(job_id) if with_linked else ())):
        if erased := erase_job(each):
            _forget_in_the_queue(erased)
            _forget_in_records(erased)
            record(by, "erase", f"Job {each}", ads=sorted(erased.ad_ids))
            ad_ids |= erased.ad_ids
    return ad_ids


def erase_again(tombstones: list[Tombstone], *, by: Actor) -> None:
    """Repeat these erasures in a store that was restored from an older backup."""
    for job_ids in batches(stone.id for stone in tombstones if stone.is_job):
        back = Job.objects.filter(id__in=job_ids).exclude(state=Job.State.ERASED)
        for job_id in list(back.values_list("id", flat=True)):
            erase(job_id, by=by)
    Tombstone.objects.bulk_create(tombstones, batch_size=500, ignore_conflicts=True)


def _forget_in_the_queue(erased: Erased) -> None:
    tasks = _naming(Task.objects.all(), "input", {*erased.job_ids, *erased.urls})
    # These hold its text in their messages, and would bring back what they make of it.
    derives = Q(task__kind__in=(Kind.ANNOTATE, Kind.EMBED))
    at_work = Lease.objects.filter(derives | Q(task__in=tasks.exclude(kind=Kind.DISCOVER)))
    broker.take_back(at_work, "An ad was erased meanwhile.", is_lost=False)
    for task in tasks.select_for_update():
        if "found" in task.input:  # a preview
            task.delete()
        elif "jobs" in task.input:
            task.input["jobs"] = [pk for pk in task.input["jobs"] if pk not in erased.job_ids]
            task.save(update_fields=["input"])
    _naming(Contribution.objects.all(), "url", erased.urls).delete()
    imports = Import.objects.all()
    for asked in (
        imports.filter(job__in=erased.job_ids),
        *(_naming(imports, column, erased.urls) for column in ("url", "trail")),
    ):
        Contribution.objects.filter(request__in=asked).delete()
        asked.update(**AS_ERASED, finished_at=timezone.now())


def _forget_in_records(erased: Erased) -> None:
    _naming(PageCache.objects.all(), "entry", erased.urls).delete()
    for model, column in MESSAGES.items():
        _naming(model._base_manager.all(), column, erased.urls).update(**{column: WITHHELD})
    for replay in _naming(Replay.objects.all(), "examples", erased.ad_ids).select_for_update():
        replay.examples = [one for one in replay.examples if one["ad_id"] not in erased.ad_ids]
        replay.save(update_fields=["examples"])


def _naming(rows: QuerySet[Any], column: str, names: Collection[str]) -> QuerySet[Any]:
    """The rows whose column holds one of the names, other than as the start of a longer one."""
    found = []
    texts = rows.annotate(written=Cast(column, TextField())).values_list("pk", "written")
    for some in batches({*names, *(json.dumps(name)[1:-1] for name in names)}, 100):
        whole = re.compile(rf"({'|'.join(map(re.escape, some))})(?!/?[\w-])")
        holding = Q(*(Q(written__contains=name) for name in some), _connector=Q.OR)
        found += [pk for pk, text in texts.filter(holding) if whole.search(text)]
    return rows.filter(pk__in=found)

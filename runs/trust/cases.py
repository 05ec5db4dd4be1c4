"""When a device's result is verified, and the file that is kept on it meanwhile."""

import random
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db.models import F
from django.utils import timezone
from pydantic import Field

from observations.cells import timestamp
from observations.ledger import Origin
from observations.models import Job, Observation, Presence
from runs import planner
from runs.devices.passing import keep_with, pass_on
from runs.models import Device, Priority, Task, Verification
from runs.trust import standing
from runs.trust.testimony import Testimony
from scraping.contract.hashing import digest
from scraping.contract.messages import Kind, Result
from scraping.contract.model import Model
from scraping.device.build import build
from sources.models import JobSource
from sources.transactions import retried

Reason = Verification.Reason

FRESH_WITHOUT_A_SOURCE = timedelta(days=1)
GIVE_UP_AFTER = timedelta(hours=1)  # by then the site's edits would hide any lie


class File(Model):
    terms: str  # see terms_of
    said: Testimony = Field(default_factory=Testimony)  # by the device, last time
    found: Testimony = Field(default_factory=Testimony)  # by the server, first time
    disputed: set[str] = Field(default_factory=set)


def terms_of(source: JobSource | None) -> str:
    """Only readings by the same code, under the same settings, are held against each other."""
    bound = f"{source.binding.revision} {source.board.model_dump_json()}" if source else ""
    return digest(f"{build()} {bound}")


def park(task: Task, result: Result, device: Device) -> None:
    """Nothing that a device on probation says is stored. A trusted one does the task again."""
    _open(task, device, Reason.PROBATION, _file(task, result, known={}))
    pass_on(task, Task.Needs.TRUST)


def watch(task: Task, result: Result, device: Device, origin: Origin) -> None:
    """Open a verification if a stored result conflicts with another's, or is due a spot check."""
    overwritten = _fresh_cells_of_others(origin) if origin.changes else {}
    if device.is_server and not overwritten:
        return
    rivals = {writer for writer in overwritten.values() if writer}
    if device.is_server:
        for rival in Device.objects.filter(pk__in=rivals, state=Device.State.TRUSTED):
            file = _file(task, result, stored_fingerprints(task))
            file.found, file.said = file.said, Testimony()
            file.disputed = {job for job, writer in overwritten.items() if writer == rival.pk}
            _open(task, rival, Reason.CONFLICT, file)
    elif overwritten or is_due_a_check(device):
        reason = Reason.CONFLICT if overwritten else Reason.SPOT_CHECK
        file = _file(task, result, stored_fingerprints(task))
        _open(task, device, reason, file, needs=Task.Needs.SERVER if rivals else Task.Needs.TRUST)
        for rival_id in rivals:
            standing.doubt(rival_id, checks=1)


def is_due_a_check(device: Device) -> bool:
    if device.checks_owed:
        Device.objects.filter(pk=device.pk).update(checks_owed=F("checks_owed") - 1)
        return True
    return bool(random.SystemRandom().random() < settings.SPOT_CHECKS)


def stored_fingerprints(task: Task) -> dict[str, str]:
    if task.step == Kind.DISCOVER:
        listed = Presence.objects.filter(source=task.source_id or 0, last_seen=None)
        return dict(listed.values_list("listed_id", "fingerprint"))
    jobs = Job.objects.filter(id__in=task.input["jobs"])
    return dict(jobs.values_list("id", "detail_fingerprint"))


@retried
def give_up_on_old_cases() -> None:
    old = Verification.objects.filter(
        settled_at=None, created_at__lt=timezone.now() - GIVE_UP_AFTER
    )
    for verification in old.select_for_update(skip_locked=True):
        standing.settle(verification, Verification.Verdict.UNCLEAR, "Nobody could read it in time.")


def _file(task: Task, result: Result, known: dict[str, str]) -> File:
    file = File(terms=terms_of(task.source))
    file.said.add(result, known)
    return file


def _open(
    task: Task, device: Device, reason: str, file: File, needs: str = Task.Needs.TRUST
) -> None:
    """Queue a verification, unless the device has one open for this listing or these jobs."""
    jobs = sorted(file.disputed or file.said.statements) if task.kind != Kind.DISCOVER else None
    key = f"{Kind.VERIFY}:{device.pk}:{task.source_id if jobs is None else digest(' '.join(jobs))}"
    if jobs == []:
        return
    if Task.objects.filter(input_key=key).exclude(state=Task.State.DONE).exists():
        standing.doubt(device.pk, checks=device.checks_owed + 1)  # so it cannot slip past
        return
    verify = Task(
        kind=Kind.VERIFY,
        input_key=key,
        source_id=task.source_id,
        family=task.family,
        rate_key_id=task.rate_key_id,
        priority=Priority.LISTING,
        needs=needs,
        input={} if jobs is None else {"jobs": jobs},
    )
    verification = Verification(device=device, source=task.source, reason=reason)
    if file.disputed:  # the server has read it just now, so the next word is the device's
        verification.stage = Verification.Stage.SECOND_TRY
        keep_with(verify, device)
    verification.file = file.model_dump(mode="json")
    verification.save()
    verify.verification = verification
    planner.queue([verify])


def _fresh_cells_of_others(origin: Origin) -> dict[str, int | None]:
    """By job, who had written a fresh cell that this result has replaced; none for the server."""
    freshness = origin.source.binding.freshness if origin.source else FRESH_WITHOUT_A_SOURCE
    since = timestamp(origin.now - freshness)
    jobs = {
        (row.ad_id, old["observation"]): job_id
        for job_id, row in origin.changes
        for change in row.changes.values()
        if (old := change["old"])
        and old["observed_at"] > since
        # A full ad that replaces its teaser contradicts nobody.
        and (change["new"] or old)["reader"] == old["reader"]
    }
    return {
        jobs[ad_id, number]: writer
        for ad_id, number, writer in _writers(jobs)
        if (ad_id, number) in jobs and writer != origin.device_id
    }


def _writers(rows: Iterable[tuple[str, int]]) -> list[tuple[str, int, int | None]]:
    ads, numbers = {ad_id for ad_id, _ in rows}, {number for _, number in rows}
    found = Observation.objects.filter(ad__in=ads, number__in=numbers)
    return list(found.values_list("ad", "number", "device_id"))

"""A verify task's result, and the verdict that it leads to.

If the server reads what the device read, the device is confirmed. If not, the site may have changed
in between, so the device reads again, and then the server. Only a device that differs from two like
readings on either side of its own has lied, or one that gives other values for the same payload.
"""

from collections import Counter

from observations.ledger import Origin
from observations.models import ObjectRef, Presence
from observations.outcomes import store_outcomes
from runs.devices.passing import keep_with, pass_on
from runs.listings import go_on_later, is_continued
from runs.models import Device, Lease, Task, Verification
from runs.trust import standing
from runs.trust.cases import File, stored_fingerprints, terms_of
from runs.trust.testimony import Testimony, compare
from scraping.contract.messages import Kind, Message, Result
from scraping.models import PageCache

Stage, Verdict = Verification.Stage, Verification.Verdict

USUAL_CHURN = 0.1  # of a large result, up to this share may well change between two reads


def ask_in_full(message: Message, task: Task, witness: Device) -> None:
    """No cache answers for the site, and the jobs in question are spelt out."""
    message.cache, message.since = {}, None
    message.known = _unquestioned(task, message.known)
    if witness.is_server and message.known:
        # False values that came with the true fingerprint would else pass as unchanged for ever.
        listed = Presence.objects.filter(source=task.source_id or 0, last_seen=None)
        ours = ObjectRef.objects.filter(job__in=listed.values("job"), device_id=None)
        parsed = set(ours.values_list("digest", flat=True))
        message.known = {job_id: mark for job_id, mark in message.known.items() if mark in parsed}


def store_witnessed(result: Result, origin: Origin) -> Counter[str]:
    """The server's own readings stand. A failure is left to the job's next regular read."""
    outcomes = [outcome for outcome in result.outcomes if not outcome.problem]
    job_ids = [outcome.job_id for outcome in outcomes]
    return store_outcomes(job_ids, outcomes, origin, host_is_down=False) if job_ids else Counter()


def hear(lease: Lease, result: Result, origin: Origin) -> None:
    task, witness = lease.task, lease.session.device
    verification = Verification.objects.select_for_update().get(pk=task.verification_id or 0)
    if verification.settled_at:
        return
    file = File.model_validate(verification.file)
    if file.terms != terms_of(task.source):
        standing.settle(verification, Verdict.UNCLEAR, "The source or the code has changed since.")
        return
    seen = Testimony.model_validate(task.input["seen"] if is_continued(lease) else {})
    seen.add(result, _unquestioned(task, stored_fingerprints(task)))
    seen.corrected |= {job_id for job_id, _ in origin.changes}
    task.input = {"jobs": task.input["jobs"]} if task.step == Kind.FETCH_DETAIL else {}
    if result.progress and result.verdict is None and not result.problem:
        go_on_later(lease, result.progress)
        task.input["seen"] = seen.model_dump(mode="json")
        return
    STAGES[Stage(verification.stage)](verification, file, seen, task, witness)
    if not verification.settled_at:
        verification.file = file.model_dump(mode="json")
        verification.save()


def _first_look(
    verification: Verification, file: File, seen: Testimony, task: Task, witness: Device
) -> None:
    agreed, disputed, forged = compare(file.said, seen)
    # It called these unchanged, yet the store had other values for them.
    disputed |= seen.corrected & (agreed - file.said.spelt_out)
    if witness.pk == verification.device_id:
        standing.settle(verification, Verdict.UNCLEAR, "No device confirms itself.")
    elif not disputed:
        verdict = Verdict.CONFIRMED if agreed else Verdict.UNCLEAR
        standing.settle(verification, verdict, f"Jobs read alike: {len(agreed):,}.", witness)
    elif not witness.is_server:  # either may have lied
        standing.doubt(witness.pk)
        pass_on(task, Task.Needs.SERVER)
    else:
        if task.source:  # what the device has cached would hide the difference
            PageCache.objects.filter(scope=task.source.binding.cache_scope).delete()
        if forged:
            _refute(verification, forged, witness, "other values for the same payload")
            return
        standing.doubt(verification.device_id)
        file.found, file.disputed = seen, disputed
        verification.stage = Stage.SECOND_TRY
        keep_with(task, verification.device)


def _second_try(
    verification: Verification, file: File, seen: Testimony, task: Task, witness: Device
) -> None:
    if witness.pk != verification.device_id:
        standing.doubt(verification.device_id)
        _let_pass(verification, file, Verdict.UNCLEAR, "The device did not read it again.")
    elif file.disputed & compare(seen, file.found, file.disputed).disputed:
        file.said, verification.stage = seen, Stage.LAST_LOOK
        pass_on(task, Task.Needs.SERVER)
    else:
        _let_pass(verification, file, Verdict.EDITED, "Read again, it did not differ.")


def _let_pass(verification: Verification, file: File, verdict: str, detail: str) -> None:
    """The device no longer says what it said at first, so no lie can be proved."""
    reported = file.said.spelt_out
    if len(reported & file.disputed) > USUAL_CHURN * len(reported):
        standing.settle_as_unseen(verification, detail)
    else:
        standing.settle(verification, verdict, detail)


def _last_look(
    verification: Verification, file: File, seen: Testimony, task: Task, witness: Device
) -> None:
    steady = file.disputed & compare(file.found, seen, file.disputed).agreed
    _, disputed, forged = compare(file.said, seen, file.disputed)
    if lies := (steady & disputed) | forged:
        _refute(verification, lies, witness, "what the server saw neither before nor after")
    elif any(map(seen.on, file.disputed)):
        standing.settle(verification, Verdict.EDITED, "It kept changing.", witness)
    else:
        standing.settle(verification, Verdict.UNCLEAR, "The server could not read it again.")


def _refute(verification: Verification, jobs: set[str], witness: Device, what: str) -> None:
    detail = f"It reported {what}. Jobs: {len(jobs):,}, such as {min(jobs)}."
    standing.settle(verification, Verdict.REFUTED, detail, witness)


def _unquestioned(task: Task, known: dict[str, str]) -> dict[str, str]:
    assert task.verification
    if task.step == Kind.FETCH_DETAIL or task.verification.settled_at:
        return {}
    file = File.model_validate(task.verification.file)
    questioned = file.disputed | file.said.spelt_out
    return {job_id: mark for job_id, mark in known.items() if job_id not in questioned}


STAGES = {Stage.FIRST_LOOK: _first_look, Stage.SECOND_TRY: _second_try, Stage.LAST_LOOK: _last_look}

"""`submit_observation`: the only writer of ads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from observations.batching import batches
from observations.bulk import update
from observations.ledger import Origin
from observations.lookup import jobs_by_id
from observations.models import Cause, Observation
from observations.sightings import store_sightings
from runs import broker, dispatch
from runs.devices.health import limit_rest, note_result
from runs.devices.passing import PASSING, pass_on
from runs.handovers import hand_over, held_route, split_rests
from runs.import_results import asked_for
from runs.models import LEASE_TIME, Device, Lease, Session, Task
from runs.outages import note_connection
from runs.policy import Refused, check_scope
from runs.receipt import Receipt
from runs.routing import note_routing
from runs.trust import cases
from scraping.contract.messages import Kind, Outcome, Result, Sighting
from scraping.contract.routing import Route
from scraping.models import ROBOTS_SCOPE, PageCache
from sources.models import Binding, JobSource
from sources.prepared import prepared
from sources.transactions import retried

ADS_PER_TRANSACTION = 200
READS = (Kind.DISCOVER, Kind.FETCH_DETAIL)


class AlreadySubmitted(Exception):
    pass


@dataclass
class Submission:
    """A result on its way in. Each transaction proves anew that the lease is held."""

    lease_id: UUID
    session: Session
    result: Result
    bundle: str
    quiet_since: datetime | None
    receipt: Receipt = field(default_factory=Receipt)
    is_checked: bool = False
    is_parked: bool = False
    needs: str = ""  # if set, nothing is stored, and the task passes to such a device
    changes: list[tuple[str, Observation]] = field(default_factory=list)
    terms: Mapping[tuple[str, str], str] | None = None

    def prepare(self, part: Sequence[Sighting | Outcome]) -> None:
        """Search terms are made before the transaction, which holds locks."""
        if readings := [item.reading for item in part if item.reading]:
            from observations.search import index

            self.terms = index.prepare(readings)


def submit_observation(
    lease_id: UUID,
    session: Session,
    result: Result,
    bundle: str = "",
    quiet_since: datetime | None = None,
) -> Receipt:
    """Store a result. Raises Refused if the lease is not the caller's or the result strays.

    A long listing takes several transactions. Each job is stored with its fingerprint, so after
    a crash between two of them the task's next attempt brings only the rest.
    """
    if session.device.kind == Device.Kind.REMOTE:
        from runs.devices.admission import tamed

        result = tamed(result)
    submission = Submission(lease_id, session, result, bundle, quiet_since)
    *earlier, last = list(batches(result.sightings, ADS_PER_TRANSACTION)) or [[]]
    try:
        for sightings in earlier:
            submission.prepare(sightings)
            submission.receipt.tally += _store_part(submission, sightings)
            if timezone.now() - session.heartbeat_at > LEASE_TIME / 4:
                broker.heartbeat(session)
        submission.prepare([*last, *result.outcomes])
        return _store_rest(submission, last)
    except AlreadySubmitted:
        return Receipt()


@retried
def _store_part(submission: Submission, sightings: list[Sighting]) -> Counter[str]:
    lease, origin = _enter(submission)
    return _store_sightings(submission, lease, sightings, origin)


@retried
def _store_rest(submission: Submission, sightings: list[Sighting]) -> Receipt:
    lease, origin = _enter(submission)
    task, result, device = lease.task, submission.result, lease.session.device
    receipt = Receipt(
        submission.receipt.tally + _store_sightings(submission, lease, sightings, origin)
    )
    offline = device.is_server and note_connection(task.rate_key_id, result)
    result, resting = split_rests(task, result)
    if not device.is_server:
        note_result(device, result)
        result = limit_rest(device, task.rate_key_id, result)
    task.state = Task.State.DONE
    if _is_outdated(lease) and task.kind == Kind.DISCOVER:
        Binding.objects.filter(source=task.source_id).update(next_read_at=origin.now, urgent=True)
    elif submission.needs or _is_outdated(lease):
        pass_on(task, submission.needs)
        receipt.problem = result.problem
    elif submission.is_parked:
        cases.park(task, result, device)
    else:
        is_a_read = task.kind in READS and "import" not in task.input and not held_route(task)
        result = dispatch.store(lease, result, origin, receipt, offline)
        if is_a_read:
            cases.watch(task, result, device, origin)
    if device.is_server or (submission.is_checked and not device.is_on_probation):
        PageCache.objects.remember(ROBOTS_SCOPE, result.robots)
    note_routing(task, result)
    receipt.problem = resting or receipt.problem
    lease.submitted = True
    broker.end(lease, result, receipt.problem, receipt.tally, submission.quiet_since)
    update(task, *PASSING, "input", "read")
    if not submission.needs and device.is_server:
        hand_over(task, result)
    return receipt


def _enter(submission: Submission) -> tuple[Lease, Origin]:
    """Lock the lease, and make sure that it is current and that the result keeps to its task."""
    now, session = timezone.now(), submission.session
    lease = next(iter(_lock_lease(submission.lease_id, session.pk)), None)
    if lease and lease.submitted:
        raise AlreadySubmitted
    if lease is None or lease.ended_at or lease.expires_at <= now:
        raise Refused("The lease has expired, or is not the caller's.")
    lease.session, task = session, lease.task
    if task.source_id:
        [task.source] = _lock_source(task.source_id)
    if not session.device.is_server:  # locked, so that no write follows its suspension
        session.device = Device.objects.select_for_update(no_key=True).get(pk=session.device_id)
        if not session.device.may_work:
            raise Refused(f"{session.device} is {session.device.state}.")
    if not submission.is_checked and not _is_outdated(lease):
        _check(submission, lease, now)
    origin = Origin(
        cause=Cause.VERIFY if task.kind == Kind.VERIFY else Cause.READ,
        source=task.source,
        lease_id=lease.id,
        device_id=session.device.outside_id,
        bundle=submission.bundle,
        now=now,
        terms=submission.terms,
        is_stamped_later=session.device.is_server,
        changes=submission.changes,
    )
    return lease, origin


@prepared
def _lock_lease(lease_id: UUID, session_id: int) -> QuerySet[Lease]:
    mine = Lease.objects.filter(id=lease_id, session=session_id)
    return mine.select_for_update(of=["self"]).select_related("task")


@prepared
def _lock_source(source_id: int) -> QuerySet[JobSource]:
    # A full lock would hold up whoever has its binding and adds a row that refers to it.
    sources = JobSource.objects.select_for_update(of=["self"], no_key=True)
    return sources.select_related("binding").filter(pk=source_id)


def _check(submission: Submission, lease: Lease, now: datetime) -> None:
    """Once for the whole result, which is stored whole or not at all."""
    task, result, device = lease.task, submission.result, lease.session.device
    known = jobs_by_id(task.input.get("jobs", []))
    asked = {ref.id: ref for ref in asked_for(task) or [job.ref for job in known]}
    if task.kind != Kind.CONTRIBUTE:  # the server has made its envelope
        check_scope(task, result, asked)
    for reading in result.readings:
        reading.fetched_at = min(max(reading.fetched_at, lease.granted_at), now)
    submission.is_parked = device.is_on_probation and task.kind in READS
    if device.kind == Device.Kind.REMOTE:
        from runs.devices import admission

        admission.check_readings(task, result)
        admission.keep_own_robots(task, result)
        submission.needs = admission.needs_of(
            lease, result, asked, is_stored=not submission.is_parked
        )
    elif Route.BROWSER in result.routing.handovers.values():
        submission.needs = Task.Needs.BROWSER
    submission.is_checked = True


def _is_outdated(lease: Lease) -> bool:
    """The source was changed while its listing was read, or while a device read for it."""
    source = lease.task.source
    return (
        (lease.task.step == Kind.DISCOVER or not lease.session.device.is_server)
        and source is not None
        and source.binding.revision != lease.revision
    )


def _store_sightings(
    submission: Submission, lease: Lease, sightings: list[Sighting], origin: Origin
) -> Counter[str]:
    is_hearsay = lease.task.kind == Kind.VERIFY and not lease.session.device.is_server
    is_withheld = submission.needs or submission.is_parked or is_hearsay or _is_outdated(lease)
    if not (sightings and lease.task.step == Kind.DISCOVER and origin.source) or is_withheld:
        return Counter()
    return store_sightings(origin.source, sightings, origin)

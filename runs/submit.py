"""`submit_observation`: the only writer of ads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.utils import timezone

from observations.batching import batches
from observations.ledger import Origin
from observations.models import Job
from observations.sightings import store_sightings
from observations.transactions import retried
from runs import broker
from runs.annotating import keep_annotations
from runs.boards import after_scout
from runs.details import store_details
from runs.handovers import hand_over, split_rests
from runs.import_results import asked_for, store_import
from runs.listings import advance_listing
from runs.models import LEASE_TIME, Lease, Session, Task
from runs.outages import note_connection
from runs.policy import Refused, check_scope
from runs.previews import keep_preview
from runs.receipt import Receipt
from runs.replay import store_replay
from runs.routing import note_routing
from scraping.contract.messages import Kind, Outcome, Result, Sighting
from scraping.models import ROBOTS_SCOPE, PageCache
from sources.models import Binding, JobSource

ADS_PER_TRANSACTION = 200


class AlreadySubmitted(Exception):
    pass


@dataclass
class Submission:
    """A result on its way in. Each transaction proves anew that the lease is held."""

    lease_id: UUID
    session: Session
    result: Result
    bundle: str
    receipt: Receipt = field(default_factory=Receipt)
    is_checked: bool = False
    terms: Mapping[tuple[str, str], str] | None = None

    def prepare(self, part: Sequence[Sighting | Outcome]) -> None:
        """Search terms are made before the transaction, which holds locks."""
        if readings := [item.reading for item in part if item.reading]:
            from observations.search import index

            self.terms = index.prepare(readings)


def submit_observation(
    lease_id: UUID, session: Session, result: Result, bundle: str = ""
) -> Receipt:
    """Store a result. Raises Refused if the lease is not the caller's or the result strays.

    A long listing takes several transactions. Each job is stored with its fingerprint, so after
    a crash between two of them the task's next attempt brings only the rest.
    """
    submission = Submission(lease_id, session, result, bundle)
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
    return Counter() if _is_outdated(lease) else _store_sightings(sightings, origin)


@retried
def _store_rest(submission: Submission, sightings: list[Sighting]) -> Receipt:
    lease, origin = _enter(submission)
    task, result = lease.task, submission.result
    receipt = Receipt(submission.receipt.tally.copy())
    offline = note_connection(task.rate_key_id, result)
    result, resting = split_rests(task, result)
    task.state = Task.State.DONE
    if "import" in task.input:
        receipt.tally, result = store_import(task, result, origin)
        receipt.problem = result.problem
    elif task.kind == Kind.PARSE:
        receipt.tally, receipt.problem = store_replay(task, result, origin), result.problem
    elif task.kind == Kind.FETCH_DETAIL:
        store_details(task, result, origin, receipt, offline)
    elif task.kind == Kind.ANNOTATE:
        receipt.tally += keep_annotations(task, result, origin)
        receipt.problem = result.problem
    elif task.kind == Kind.EMBED:
        from runs.embedding import keep_vectors

        keep_vectors(task, result)
        receipt.problem = result.problem
    elif task.kind == Kind.PREVIEW:
        keep_preview(task, result)
    elif task.kind == Kind.SCOUT:
        after_scout(task, result)
    elif _is_outdated(lease):
        Binding.objects.filter(source=task.source_id).update(next_read_at=origin.now, urgent=True)
    else:
        receipt.tally += _store_sightings(sightings, origin)
        advance_listing(lease, result, origin, receipt, offline)
    PageCache.objects.remember(ROBOTS_SCOPE, result.robots)
    note_routing(task, result)
    receipt.problem = resting or receipt.problem
    lease.submitted = True
    broker.end(lease, result, receipt.problem, receipt.tally)
    task.save(update_fields=["state", "input", "read"])
    hand_over(task, result)
    return receipt


def _enter(submission: Submission) -> tuple[Lease, Origin]:
    """Lock the lease, and make sure that it is current and that the result keeps to its task."""
    now, result = timezone.now(), submission.result
    mine = Lease.objects.filter(id=submission.lease_id, session=submission.session)
    lease = next(iter(mine.select_for_update(of=["self"]).select_related("task")), None)
    if lease and lease.submitted:
        raise AlreadySubmitted
    if lease is None or lease.ended_at or lease.expires_at <= now:
        raise Refused("The lease has expired, or is not the caller's.")
    lease.session, task = submission.session, lease.task
    if task.source_id:
        # A full lock would hold up whoever has its binding and adds a row that refers to it.
        sources = JobSource.objects.select_for_update(of=["self"], no_key=True)
        task.source = sources.select_related("binding").get(pk=task.source_id)
    if not submission.is_checked and not _is_outdated(lease):
        known = Job.objects.filter(id__in=task.input["jobs"]) if "jobs" in task.input else ()
        asked = asked_for(task) or [job.ref for job in known]
        check_scope(task, result, {ref.id: ref for ref in asked})
        for reading in result.readings:
            reading.fetched_at = min(max(reading.fetched_at, lease.granted_at), now)
        submission.is_checked = True
    origin = Origin(source=task.source, lease_id=lease.id, bundle=submission.bundle, now=now)
    origin.terms = submission.terms
    return lease, origin


def _is_outdated(lease: Lease) -> bool:
    """The source was changed while its listing was read."""
    source = lease.task.source
    return (
        lease.task.kind == Kind.DISCOVER
        and source is not None
        and source.binding.revision != lease.revision
    )


def _store_sightings(sightings: list[Sighting], origin: Origin) -> Counter[str]:
    assert origin.source
    return store_sightings(origin.source, sightings, origin) if sightings else Counter()

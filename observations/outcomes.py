"""Store what came of reading jobs' own pages, and plan the next look at each."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from observations.closing import close_if_expired, is_past_deadline, listed_by_a_board
from observations.cover import is_silent
from observations.ledger import Ledger, Origin
from observations.merging import Identities, merge
from observations.models import CloseReason, Job
from observations.readings import apply_reading
from observations.schedule import DAILY, FIRST_BACK_OFF, back_off, earliest, with_jitter
from observations.scope import is_unwanted
from observations.tombstones import erased_among, turn_away
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Outcome

WEEKLY = timedelta(days=7)
# Answers about the job, not failures to get one.
VERDICTS = (Category.GONE, Category.NOT_A_JOB, Category.UNLISTED)


def store_outcomes(
    job_ids: Sequence[str], outcomes: Sequence[Outcome], origin: Origin, *, host_is_down: bool
) -> Counter[str]:
    readings = [outcome.reading for outcome in outcomes if outcome.reading]
    refs = [*(reading.job for reading in readings), *(o.moved_to for o in outcomes if o.moved_to)]
    identities = Identities(refs, readings)
    ledger = Ledger({*job_ids, *identities.job_ids}, origin)
    listed = listed_by_a_board(ledger.jobs)
    erased = erased_among(refs, readings)
    by_job = {o.job_id: _unless_erased(ledger, o, erased) for o in outcomes}
    for job in [ledger.jobs[job_id] for job_id in job_ids if job_id in ledger.jobs]:
        outcome = by_job.get(job.id)
        if job.merged_into_id or (outcome is None and not job.is_worth_a_look):
            continue
        if outcome is None:  # the task ended before this job's turn
            waits = host_is_down and not job.urgent
            job.check_at = origin.now + (FIRST_BACK_OFF if waits else timedelta())
        elif outcome.problem:
            _failed(ledger, job, outcome.problem, job.id in listed)
        else:
            _answered(ledger, identities, job, outcome, listed)
    ledger.save()
    return ledger.tally


def _unless_erased(ledger: Ledger, outcome: Outcome, erased: set[str]) -> Outcome:
    """A page that proves to be an erased job is erased too, or gone if it had an ad of its own."""
    ref = outcome.moved_to or (outcome.reading and outcome.reading.job)
    if not ref or ref.id not in erased:
        return outcome
    asked = None if ledger.ads[outcome.job_id] else ledger.jobs.pop(outcome.job_id, None)
    turn_away([ref, asked.ref] if asked else [ref], ledger.origin)
    problem = Problem(category=Category.GONE, message="It leads to an ad that was erased.")
    return Outcome(job_id=outcome.job_id, problem=problem)


def _answered(
    ledger: Ledger, identities: Identities, asked: Job, outcome: Outcome, listed: set[str]
) -> None:
    reading, now = outcome.reading, ledger.origin.now
    job = asked
    if ref := outcome.moved_to or (reading and reading.job):
        job = identities.job(ledger, ref, ref.board.family)
        job.source_id = job.source_id or asked.source_id
        job.needs_detail |= asked.needs_detail and job.state == Job.State.WAITING
    if outcome.moved_to:
        if job is asked:
            circle = Problem(category=Category.NOT_A_JOB, message="The page leads back to itself.")
            _failed(ledger, job, circle, job.id in listed)
        else:
            merge(ledger, asked, job)
            job.check_at = now
        return

    if reading and is_unwanted(asked, reading, ledger.origin.source):
        merge(ledger, asked, job)
    elif reading:
        apply_reading(ledger, job, reading, ledger.origin.source_id)
        identities.claim_urls(ledger, job, reading)
        merge(ledger, asked, job)
        job.detail_fingerprint = reading.payload
    else:
        job.fetched_at = now
        ledger.tally["unchanged"] += 1
    is_listed = bool({job.id, asked.id} & listed)
    # A live page does not reopen a job that its board has dropped: such pages often linger.
    closed_by_its_page = job.close_reason in (CloseReason.GONE, CloseReason.EXPIRED)
    if closed_by_its_page and (is_listed or not is_past_deadline(ledger, job)):
        ledger.reopen(job)
    if not is_listed:
        close_if_expired(ledger, job)
    job.urgent, job.failures, job.error_category, job.error = False, 0, "", ""
    job.check_at = None
    if job.state == Job.State.OPEN:
        _plan_next_look(ledger, job, is_listed)


def _plan_next_look(ledger: Ledger, job: Job, is_listed: bool) -> None:
    source, now = ledger.origin.source, ledger.origin.now
    if job.needs_detail:
        job.check_at = now + with_jitter(source.binding.detail_freshness if source else WEEKLY)
    if not is_listed:
        job.check_at = earliest(job.check_at, now + with_jitter(DAILY))


def _failed(ledger: Ledger, job: Job, problem: Problem, is_listed: bool) -> None:
    is_repeat = job.error_category == problem.category
    job.urgent, job.failures = False, job.failures + 1
    job.error_category, job.error = problem.category, problem.message
    # While a board lists the job, or a feed has only just named it, one 404 may be a glitch.
    is_just_named = job.needs_detail and not job.detail_fingerprint
    is_gone = problem.category == Category.GONE and (is_repeat or not (is_listed or is_just_named))
    if is_gone and job.state == Job.State.OPEN:
        ledger.close(job, CloseReason.GONE)
    elif not is_listed:
        close_if_expired(ledger, job)
    if problem.category not in VERDICTS:
        ledger.tally["failed"] += 1

    is_settled = problem.category in VERDICTS and job.state != Job.State.OPEN
    if job.state != Job.State.OPEN and not (
        is_listed or job.presences.filter(last_seen=None).exists()
    ):
        job.check_at = None
    elif is_settled and (is_repeat or problem.category != Category.GONE):
        job.check_at = ledger.origin.now + with_jitter(WEEKLY)
    elif is_silent(ledger.origin.source, ledger.origin.now):  # its host refuses the listing too
        job.check_at = ledger.origin.now + with_jitter(DAILY)
    else:
        job.check_at = ledger.origin.now + back_off(job.failures)

"""Settle an import by its task's result. Only a public ad reaches the shared tables."""

from collections import Counter
from functools import partial
from itertools import pairwise

from django.db import transaction
from django.db.models import QuerySet

from observations import evidence
from observations.ledger import Ledger, Origin
from observations.models import Job
from observations.outcomes import store_outcomes
from observations.tombstones import erased_among
from runs.imports import read_next, refuse_as_erased
from runs.models import Import, Task
from scraping.adapters import PAGE
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import JobRef, Outcome, Result
from scraping.contract.routing import RoutingReport, rate_key_of

Code = Import.Code
MAX_READS = 6
CODES = {
    Category.NOT_PERMITTED: Code.NOT_PERMITTED,
    Category.UNLISTED: Code.NOT_PERMITTED,
    Category.ROBOTS: Code.ROBOTS,
    Category.BLOCKED: Code.BLOCKED,
    Category.NOT_A_JOB: Code.NOT_A_JOB,
    Category.BAD_JOB: Code.NOT_A_JOB,
    Category.TOO_LARGE: Code.NOT_A_JOB,
    Category.GONE: Code.GONE,
    Category.MISSING_BOARD: Code.GONE,
    Category.NEEDS_SETUP: Code.NEEDS_SETUP,
}
CIRCLE = Problem(category=Category.NOT_A_JOB, message="The page only leads to other pages.")
NO_ANSWER = Problem(category=Category.INTERNAL, message="The read ended without an answer.")


def asked_for(task: Task) -> list[JobRef]:
    """The job that a task is to import, if any."""
    if "import" not in task.input:
        return []
    return [request.refs[-1] for request in _pending(task)]


def _pending(task: Task) -> QuerySet[Import]:
    return Import.objects.filter(pk=task.input["import"], finished_at=None)


def store_import(task: Task, result: Result, origin: Origin) -> tuple[Counter[str], Result]:
    """Returns the tally, and as much of the result as the shared tables may learn."""
    request = _pending(task).select_for_update().first()
    outcome, task.input = next(iter(result.outcomes), None), {}
    if request and erased_among(
        [*request.refs, *(r.job for r in result.readings)], result.readings
    ):
        refuse_as_erased(request)
        request = None
    if request and outcome and not (outcome.problem or outcome.moved_to):
        return _publish(request, outcome, origin), result
    transaction.on_commit(partial(evidence.discard_if_unused, origin.bundle))
    shared = _impersonal(result)
    if request is None:  # its token was deleted, or its ad erased
        return Counter(), shared
    if route := result.routing.handovers.get(request.refs[-1].id):
        read_next(request, request.refs[-1], rate_key_of(route))
        return Counter(), shared
    problem = outcome.problem if outcome else result.problem or NO_ANSWER
    if problem:
        shared.problem = Problem(category=problem.category, message="An import was not read.")
    return _carry_on(request, outcome, problem, origin), shared


def _impersonal(result: Result) -> Result:
    """What a read has cost, without the host that it went to."""
    return Result(
        cost=result.cost,
        route=result.route,
        crawl_delay=result.crawl_delay,
        cool_down=result.cool_down,
        routing=RoutingReport(rest=result.routing.rest, pauses=result.routing.pauses),
    )


def _carry_on(
    request: Import, outcome: Outcome | None, problem: Problem | None, origin: Origin
) -> Counter[str]:
    ref, may_go_on = request.refs[-1], len(request.trail) < MAX_READS
    if may_go_on and outcome and outcome.moved_to:
        moved = outcome.moved_to
        if moved.board.family == PAGE:  # the link was a personal one, and must not become an alias
            request.trail = [moved.model_dump(mode="json")] * len(request.trail)
        read_next(request, moved)
    elif may_go_on and problem and problem.category == Category.RATE_LIMITED:
        read_next(request, ref)  # it waits for its rate key
    else:
        return _refuse(request, problem or CIRCLE, origin)
    return Counter()


def _refuse(request: Import, problem: Problem, origin: Origin) -> Counter[str]:
    request.code, request.detail = CODES.get(problem.category, Code.UNAVAILABLE), problem.message
    request.finished_at = origin.now
    request.save()
    # A job that is shared already learns of it, and may close.
    job_id = request.refs[-1].id
    outcome = Outcome(job_id=job_id, problem=problem)
    return store_outcomes([job_id], [outcome], origin, host_is_down=False)


def _publish(request: Import, outcome: Outcome, origin: Origin) -> Counter[str]:
    """Each step is stored now as it would have been at once for a job that a source listed."""
    refs = list({ref.id: ref for ref in request.refs}.values())
    refs.sort(key=lambda ref: ref.id == outcome.job_id)
    ledger = Ledger([ref.id for ref in refs], origin)
    for ref in refs:
        ledger.job(ref).urgent = True  # so that no source's filter leaves it out
    ledger.save()
    moves = [Outcome(job_id=ref.id, moved_to=target) for ref, target in pairwise(refs)]
    tally: Counter[str] = Counter()
    for step in (*moves, outcome):
        tally += store_outcomes([step.job_id], [step], origin, host_is_down=False)
    job = Job.objects.get(id=outcome.job_id)
    request.job_id, request.finished_at = job.merged_into_id or job.id, origin.now
    request.save()
    return tally

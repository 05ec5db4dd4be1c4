"""End a Read: judge the source by it, close what it shows to be gone, and plan the next."""

from collections import Counter
from datetime import datetime, timedelta

from django.db.models import BigIntegerField

from observations.bulk import update
from observations.closing import Roll
from observations.cover import check_if_silent, take_over_from_paused
from observations.ledger import Origin
from observations.models import Job, Read
from observations.schedule import FIRST_BACK_OFF, back_off, with_jitter
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Progress, Result, Verdict
from scraping.models import PageCache
from sources.models import Binding, JobSource
from sources.prepared import Update, prepared_update

SOURCE_COLUMNS = (
    "last_read",
    "last_read_at",
    "last_listed_at",
    "vouches",
    "failures",
    "error_category",
    "error",
    "held_since",
    "jobs_before_drop",
    "drop_confirmed",
)
# These do not pass in minutes, so the source is asked again only at its usual pace.
LASTING = frozenset(
    {
        Category.MISSING_BOARD,
        Category.ROBOTS,
        Category.NOT_PERMITTED,
        Category.NEEDS_SETUP,
        Category.TOO_LARGE,
        Category.BAD_JOB,
    }
)


def finish_read(
    source: JobSource, read: Read, result: Result, origin: Origin, *, offline: bool
) -> tuple[Counter[str], Problem | None]:
    before = {name: getattr(source, name) for name in SOURCE_COLUMNS}
    progress, verdict = result.progress or Progress(), result.verdict or Verdict.FAILED
    fault = result.problem or next(iter(progress.gaps), None)
    tally = _call_the_roll(source, read, progress, verdict, fault, origin)
    tally["failed"] += bool(fault) + sum(n.category == Category.BAD_JOB for n in progress.notes)
    problem = fault or _held(source) or _summary(progress.notes) or _failing_jobs(source)

    read.finished_at, read.verdict = origin.now, verdict
    read.listed = len(progress.listed)
    read.stated_total = progress.total and min(progress.total, BigIntegerField.MAX_BIGINT)
    read.error_category, read.error = (problem.category, problem.message) if problem else ("", "")
    if offline:  # no fault of the source's
        _plan_next_read(source, origin, with_jitter(FIRST_BACK_OFF))
        return tally, problem

    source.last_read, source.last_read_at = verdict, origin.now
    source.error_category, source.error = read.error_category, read.error
    source.failures = source.failures + 1 if fault and fault.category != Category.BAD_JOB else 0
    if verdict != Verdict.FAILED and not progress.is_window:
        source.last_listed_at, source.vouches = origin.now, verdict == Verdict.COMPLETE
    update(source, *(name for name, old in before.items() if getattr(source, name) != old))
    if verdict != Verdict.FAILED:
        take_over_from_paused(source, origin.now)
    elif not source.held_since:
        check_if_silent(source, origin.now)
    if progress.gaps and verdict != Verdict.FAILED:
        # Else a 304 would repeat the broken listing, even after the site has mended it.
        PageCache.objects.filter(scope=source.binding.cache_scope).delete()

    freshness = source.binding.freshness
    is_passing = fault is not None and fault.category not in LASTING
    wait = back_off(source.failures, freshness) if is_passing else with_jitter(freshness)
    _plan_next_read(source, origin, max(wait, timedelta(seconds=result.cool_down)))
    return tally, problem


def _call_the_roll(
    source: JobSource,
    read: Read,
    progress: Progress,
    verdict: Verdict,
    fault: Problem | None,
    origin: Origin,
) -> Counter[str]:
    if progress.is_window:
        return Counter()
    if verdict == Verdict.COMPLETE:
        roll = Roll(source, progress.listed, origin)
        return roll.after_complete_read(read.started_at, doubtful=progress.doubtful)
    if verdict == Verdict.PARTIAL:
        Roll(source, progress.listed, origin).after_partial_read()
    elif fault and fault.category == Category.MISSING_BOARD:
        return Roll(source, set(), origin).after_missing_board()
    return Counter()


def _plan_next_read(source: JobSource, origin: Origin, wait: timedelta) -> None:
    _set_next_read(source.pk, origin.now + wait)


@prepared_update
def _set_next_read(source_id: int, moment: datetime) -> Update:
    # Unless someone has asked for another read since this one began.
    return Binding.objects.filter(source=source_id, urgent=False), {"next_read_at": moment}


def _held(source: JobSource) -> Problem | None:
    if not source.held_since:
        return None
    message = (
        f"Most of its {source.jobs_before_drop} jobs have vanished at once, as from an empty or"
        " unknown board. They stay open until that has lasted 24 hours or you confirm it."
    )
    return Problem(category=Category.INCOMPLETE, message=message)


def _summary(notes: list[Problem]) -> Problem | None:
    if len(notes) < 2:
        return next(iter(notes), None)
    return Problem(
        category=notes[0].category, message=f"{notes[0].message} There are more like it."
    )


def _failing_jobs(source: JobSource) -> Problem | None:
    if not source.error:  # a job that fails sets it
        return None
    failing = Job.objects.filter(source=source, failures__gt=0, check_at__isnull=False)
    job = failing.exclude(error_category__in=(Category.GONE, Category.NOT_A_JOB)).first()
    return (
        job_problem(job.url, Problem(category=job.error_category, message=job.error))
        if job
        else None
    )


def job_problem(url: str, problem: Problem) -> Problem:
    return Problem(category=problem.category, message=f"{url} could not be read. {problem.message}")

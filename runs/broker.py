"""Leases: who may run which task, and for how long."""

import uuid
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from itertools import islice

from django.conf import settings
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from observations.bulk import update, write
from observations.schedule import back_off
from runs import controls
from runs.devices.health import note_failure
from runs.devices.passing import PASSING, pass_on
from runs.models import LEASE_TIME, Lease, Priority, RateKey, ScrapeEvent, Session, Task
from runs.outages import has_reached_its_host
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Kind, Result
from sources.models import JobSource
from sources.prepared import Update, prepared, prepared_update
from sources.transactions import retried

# A task that keeps killing its holder backs off, like any other failure.
FREE_LOST_LEASES = 2
SHORT_REST = 5  # seconds; a wait this short is spacing, not a back-off
EVERYTHING = Q()
CANDIDATES = 200
CLAIMS_AT_ONCE = 20
Candidate = tuple[int, str, str]  # a task's id, its rate key and what it needs


def ready_tasks(only: Q = EVERYTHING) -> QuerySet[Task]:
    """Queued tasks that wait for nothing but their rate key."""
    return _ready(timezone.now(), only & controls.allowed_tasks(), for_server=True)


def _ready(now: datetime, wanted: Q, *, for_server: bool) -> QuerySet[Task]:
    is_import = Q(priority=Priority.WAITED_FOR, kind=Kind.FETCH_DETAIL)
    return Task.objects.filter(
        wanted,
        Q(source=None) | Q(source__paused=False) | is_import,
        Q(reserved_until=None) | Q(reserved_until__lte=now) if for_server else EVERYTHING,
        state=Task.State.QUEUED,
        not_before__lte=now,
    )


def has_work(only: Q = EVERYTHING) -> bool:
    """Whether something runs, or will as soon as its host's spacing allows."""
    ready = ready_tasks(only).filter(rate_key__cooling_until__lte=timezone.now())
    return ready.exists() or Task.objects.filter(only, state=Task.State.LEASED).exists()


def grant(session: Session, only: Q = EVERYTHING) -> Lease | None:
    return next(grants(session, only, 1), None)


def grants(session: Session, only: Q, room: int) -> Iterator[Lease]:
    """For each rate key that is free, a lease on its most urgent task. At most `room` of them."""
    candidates = _first_of_each_key(only & controls.allowed_tasks(), session.device.is_server)
    while room > 0 and (batch := list(islice(candidates, min(room, CLAIMS_AT_ONCE)))):
        leases = _claim(session, batch)
        room -= len(leases)
        yield from leases


def _first_of_each_key(wanted: Q, for_server: bool) -> Iterator[Candidate]:
    now, seen = timezone.now(), set[str]()
    while True:
        is_usual = for_server and wanted == EVERYTHING
        rows = _usual_candidates(now) if is_usual else list(_candidates(now, wanted, for_server))
        for task_id, key, needs in rows:
            if key not in seen:
                seen.add(key)
                yield task_id, key, needs
        if len(rows) < CANDIDATES:
            return
        wanted &= ~Q(rate_key__in={key for _, key, _ in rows})


def _candidates(now: datetime, wanted: Q, for_server: bool) -> QuerySet[Task, Candidate]:
    free = _ready(now, wanted, for_server=for_server).filter(rate_key__free_at__lte=now)
    in_turn = free.order_by("priority", "not_before")
    return in_turn.values_list("pk", "rate_key", "needs")[:CANDIDATES]


@prepared
def _usual_candidates(now: datetime) -> QuerySet[Task, Candidate]:
    return _candidates(now, EVERYTHING, for_server=True)


@prepared
def _lock_if_queued(task_ids: Collection[int]) -> QuerySet[Task]:
    """In the order of their keys, so that two claims never wait for each other's."""
    queued = Task.objects.filter(pk__in=task_ids, state=Task.State.QUEUED)
    locked = queued.select_for_update(skip_locked=True, of=["self"])
    return locked.select_related("source__binding").order_by("rate_key_id")


@prepared_update
def _hold_if_free(key: str, now: datetime, holder: uuid.UUID, until: datetime) -> Update:
    return RateKey.objects.filter(key=key, free_at__lte=now), {"holder": holder, "free_at": until}


@prepared_update
def _mark_leased(task_ids: Collection[int]) -> Update:
    return Task.objects.filter(pk__in=task_ids), {"state": Task.State.LEASED}


@retried
def _claim(session: Session, candidates: list[Candidate]) -> list[Lease]:
    """Without those where another worker was faster to the task or to its rate key."""
    now, needs = timezone.now(), {task_id: needs for task_id, _, needs in candidates}
    until, leases = now + LEASE_TIME, []
    for task in _lock_if_queued(needs):
        lease = Lease(task=task, session=session, granted_at=now, expires_at=until)
        is_as_seen = task.needs == needs[task.pk]
        if is_as_seen and _hold_if_free(task.rate_key_id, now, lease.id, _after_spacing(until)):
            lease.revision = task.source.binding.revision if task.source else 0
            task.state = Task.State.LEASED
            leases.append(lease)
    _mark_leased([lease.task_id for lease in leases])
    write(leases)
    return leases


def heartbeat(session: Session, granted_since: datetime | None = None) -> set[uuid.UUID]:
    """Extend the session's leases, and return those that it still holds."""
    now = timezone.now()
    held = _extend(session, now, granted_since)
    session.heartbeat_at = now  # only now, since its holder goes by it
    return held


@retried
def _extend(session: Session, now: datetime, granted_since: datetime | None) -> set[uuid.UUID]:
    Session.objects.filter(pk=session.pk).update(heartbeat_at=now)
    current = session.leases.select_for_update().filter(ended_at=None, expires_at__gt=now)
    if granted_since:
        current = current.filter(granted_at__gt=granted_since)
    held = set(current.values_list("id", flat=True))
    Lease.objects.filter(id__in=held).update(expires_at=now + LEASE_TIME)
    RateKey.objects.filter(holder__in=held).update(free_at=_after_spacing(now + LEASE_TIME))
    return held


def end(
    lease: Lease,
    result: Result,
    problem: Problem | None,
    tally: Counter[str],
    quiet_since: datetime | None = None,
) -> None:
    """Free the lease's rate key, and record the attempt. The caller has locked the lease.

    The host has been resting since `quiet_since`, while the result waited to be stored.
    """
    now, task = timezone.now(), lease.task
    lease.ended_at = now
    update(lease, "ended_at", "submitted")
    spacing = 0 if task.kind in (Kind.PARSE, Kind.EMBED) else settings.HOST_SPACING
    rest = max(spacing, result.crawl_delay, result.cool_down)
    free_at = max((quiet_since or now) + timedelta(seconds=rest), now)
    _release(
        lease.id,
        free_at,
        free_at if result.cool_down > SHORT_REST else None,
        result.crawl_delay if result.cost.requests else None,
        now if has_reached_its_host(result) else None,
    )
    controls.count_requests(task, result)
    event = ScrapeEvent(
        lease_id=lease.id,
        kind=task.kind,
        source_id=task.source_id,
        device_id=lease.session.device_id,
        rate_key=task.rate_key_id,
        route=result.route,
        ads=tally["new"] + tally["changed"],
        error_category=problem.category if problem else "",
        error=problem.message if problem else "",
        **result.cost.model_dump(),
    )
    write([event])


@prepared_update
def _release(
    holder: uuid.UUID,
    free_at: datetime,
    cooling_until: datetime | None,
    crawl_delay: float | None,
    reached_at: datetime | None,
) -> Update:
    """What is None stays as it was."""
    # Meanwhile the host may have asked a service, which has a key of its own, for a longer rest.
    return RateKey.objects.filter(holder=holder), {
        "holder": None,
        "free_at": Greatest(free_at, "cooling_until"),
        "cooling_until": Greatest(Coalesce(cooling_until, "cooling_until"), "cooling_until"),
        "crawl_delay": Coalesce(crawl_delay, "crawl_delay"),
        "reached_at": Coalesce(reached_at, "reached_at"),
    }


def expire_leases() -> None:
    overdue = Lease.objects.filter(ended_at=None, expires_at__lte=timezone.now())
    if overdue.exists():
        take_back(overdue, "The worker stopped answering.", is_lost=True)


@retried
def take_back(leases: QuerySet[Lease], why: str, *, is_lost: bool) -> None:
    """Queue the leases' tasks again. Whatever their holders send later is refused."""
    problem = Problem(category=Category.LEASE_EXPIRED, message=why)
    locked = leases.filter(ended_at=None).select_for_update(skip_locked=True, of=["self"])
    for lease in locked.select_related("task__rate_key", "session__device"):
        task, device = lease.task, lease.session.device
        if task.kind == Kind.CONTRIBUTE:  # nobody else can do it, and nothing has gone wrong
            Lease.objects.filter(pk=lease.pk).update(ended_at=timezone.now())
            continue
        task.state = Task.State.QUEUED
        if is_lost and not device.is_server:
            pass_on(task, Task.Needs.SERVER)
            note_failure(device)
        elif is_lost:
            _count_against(task, problem)
        task.save(update_fields=[*PASSING, "lost_leases", "not_before"])
        end(lease, Result(crawl_delay=task.rate_key.crawl_delay), problem, Counter())


@retried
def give_back(lease: Lease, cool_down: float) -> None:
    """Its result is too late to count, but a rest that the host has asked for still holds."""
    take_back(Lease.objects.filter(pk=lease.pk), "The lease could not be renewed.", is_lost=False)
    if cool_down:
        until = Value(timezone.now() + timedelta(seconds=cool_down))
        RateKey.objects.filter(key=lease.task.rate_key_id).update(
            free_at=Greatest(until, "free_at"), cooling_until=Greatest(until, "cooling_until")
        )


def _count_against(task: Task, problem: Problem) -> None:
    task.lost_leases += 1
    if task.lost_leases > FREE_LOST_LEASES:
        task.not_before = timezone.now() + back_off(task.lost_leases - FREE_LOST_LEASES)
        JobSource.objects.filter(pk=task.source_id or 0).update(
            error_category=problem.category, error=problem.message
        )


def _after_spacing(moment: datetime) -> datetime:
    return moment + timedelta(seconds=settings.HOST_SPACING)

"""Drain the queue. Threads fetch and parse; only the thread that calls `work` uses the database."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from queue import Empty, SimpleQueue
from threading import Event, Thread
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from observations import evidence, feed
from observations.search.stamps import stamp_if_behind
from runs import broker, database, planner
from runs.devices.chores import attend_to_devices
from runs.devices.matching import not_left_to_others
from runs.handovers import split_rests
from runs.messages import message_for
from runs.models import LEASE_TIME, Lease, Run, Session
from runs.policy import Refused
from runs.providers import open_providers
from runs.receipt import Receipt
from runs.sessions import end_dead_sessions, end_session, start_session
from runs.submit import submit_observation
from runs.trust import undoing
from scraping.contract.devices import MAX_TASK_SECONDS
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Message, Result
from scraping.execute import execute
from scraping.fetch.providers import Providers

logger = logging.getLogger(__name__)

MAX_HOSTS = 200  # a thread each, which mostly waits
BUSY_HOSTS = 20  # from here on, a second core is worth having
POLL_SECONDS = 0.1
BUSY_POLL_SECONDS = 0.3  # a task that ends wakes the loop anyway
CHORE_SECONDS = 1
# A request that has begun by then reaches its host before the lease can pass to another.
UNRENEWED_FOR = LEASE_TIME - timedelta(seconds=10)


@dataclass
class Attempt:
    lease: Lease
    started: float = field(default_factory=time.monotonic)
    stop: Event = field(default_factory=Event)
    result: Result = field(default_factory=Result)
    bundle: str = ""
    was_stopped: bool = False
    ended_at: datetime | None = None


class Worker:
    def __init__(
        self,
        trigger: str,
        only: Q = broker.EVERYTHING,
        on_receipt: Callable[[Lease, Receipt], None] = lambda lease, receipt: None,
        on_busy: Callable[[], None] = lambda: None,
    ) -> None:
        self.trigger, self.only = trigger, only
        self.on_receipt, self.on_busy = on_receipt, on_busy
        self.tally: Counter[str] = Counter()
        self.tasks_done = 0
        self._running: dict[UUID, Attempt] = {}
        self._finished: SimpleQueue[Attempt] = SimpleQueue()
        self._held: set[UUID] = set()  # at the last renewal
        self._was_busy = False
        self._chores_done = float("-inf")
        self._ours = broker.EVERYTHING  # without what is left to cheaper devices

    @property
    def tasks_running(self) -> int:
        return len(self._running)

    def work(self, should_stop: Callable[[], bool] = lambda: False) -> Counter[str]:
        """Until nothing is due. Once `should_stop`, it only finishes what it has begun."""
        session = start_session()
        run = Run.objects.create(session=session, trigger=self.trigger)
        is_over = Event()
        Thread(target=self._watch_leases, args=(session, is_over), daemon=True).start()
        try:
            with closing(open_providers()) as providers:
                self._loop(session, providers, should_stop)
            number_changes()
        finally:
            is_over.set()
            self._stop_all()
            end_session(session)
            run.tasks, run.tally = self.tasks_done, dict(self.tally)
            run.save()
        return self.tally

    def _watch_leases(self, session: Session, is_over: Event) -> None:
        """In a thread of its own, since the one that renews them may hang on the database."""
        while not is_over.wait(CHORE_SECONDS / 2):
            if timezone.now() - session.heartbeat_at > UNRENEWED_FOR:
                self._stop_all()

    def _stop_all(self) -> None:
        for attempt in list(self._running.values()):
            attempt.stop.set()

    def _loop(
        self, session: Session, providers: Providers, should_stop: Callable[[], bool]
    ) -> None:
        was_cut_off = False
        while True:
            try:
                if was_cut_off:  # perhaps between a grant and the start of its task
                    unbegun = session.leases.exclude(id__in=list(self._running))
                    broker.take_back(unbegun, "The database was away.", is_lost=False)
                    was_cut_off = False
                if not self._take_a_turn(session, providers, should_stop):
                    return
            except database.ERRORS:
                if not (database.is_away() and database.wait_for_return()):
                    raise
                was_cut_off = True

    def _take_a_turn(
        self, session: Session, providers: Providers, should_stop: Callable[[], bool]
    ) -> bool:
        """Returns whether there is more to do."""
        self._do_chores(session)
        is_stopping = should_stop()
        room = 0 if is_stopping else MAX_HOSTS - len(self._running)
        for lease in broker.grants(session, self.only & self._ours, room):
            self._renew_leases(session)  # on a busy machine, 200 starts can outlast a lease
            if lease.granted_at >= session.heartbeat_at or lease.id in self._held:
                self._start(lease, providers)
            if len(self._running) >= BUSY_HOSTS and not self._was_busy:
                self._was_busy = True
                self.on_busy()
        if not self._running:
            if is_stopping:
                return False
            if planner.plan() or undoing.carry_on():
                return True
            if not broker.has_work(self.only):
                return False
        self._submit_finished(session)
        return True

    def _submit_finished(self, session: Session) -> None:
        """Waits for one result. Those that have piled up share the next look for free hosts."""
        with suppress(Empty):
            pause = BUSY_POLL_SECONDS if self._running else POLL_SECONDS
            attempt, until = self._finished.get(timeout=pause), time.monotonic() + pause
            self._submit(session, attempt)
            while time.monotonic() < until:
                self._submit(session, self._finished.get_nowait())

    def _renew_leases(self, session: Session) -> None:
        if timezone.now() - session.heartbeat_at > LEASE_TIME / 4:
            self._held = broker.heartbeat(session)
            for attempt in list(self._running.values()):
                if attempt.lease.id not in self._held:
                    attempt.stop.set()
                if time.monotonic() - attempt.started > MAX_TASK_SECONDS:
                    self._abandon(session, attempt)

    def _do_chores(self, session: Session) -> None:
        self._renew_leases(session)
        if time.monotonic() - self._chores_done > CHORE_SECONDS:
            end_dead_sessions()
            broker.expire_leases()
            planner.plan()
            self._ours = not_left_to_others(session.device) if attend_to_devices() else Q()
            number_changes()
            self._chores_done = time.monotonic()

    def _start(self, lease: Lease, providers: Providers) -> None:
        attempt = Attempt(lease)
        try:
            message = message_for(lease)
        except (LookupError, ValueError) as error:
            logger.exception("Task %s has no valid message", lease.task)
            attempt.result = _failure(Category.INTERNAL, f"The task is invalid: {error}")
            self._finished.put(attempt)
        else:
            Thread(target=self._execute, args=(attempt, message, providers), daemon=True).start()
        self._running[lease.id] = attempt

    def _execute(self, attempt: Attempt, message: Message, providers: Providers) -> None:
        attempt.result = execute(message, providers, attempt.stop)
        attempt.was_stopped, attempt.ended_at = attempt.stop.is_set(), timezone.now()
        if not attempt.was_stopped:
            attempt.bundle = evidence.store_bundle(attempt.lease.id, attempt.result.bundle)
        self._finished.put(attempt)

    def _abandon(self, session: Session, attempt: Attempt) -> None:
        attempt.stop.set()
        failure = _failure(Category.TIMEOUT, f"The task took more than {MAX_TASK_SECONDS} seconds.")
        self._submit(session, Attempt(attempt.lease, result=failure))

    def _submit(self, session: Session, attempt: Attempt) -> None:
        lease = attempt.lease
        if lease.id not in self._running:
            return
        try:
            receipt = None if attempt.was_stopped else self._store(session, attempt)
            if receipt is None:
                late, _ = split_rests(lease.task, attempt.result)
                broker.give_back(lease, late.cool_down)
        except database.ERRORS:
            self._finished.put(attempt)  # sent twice, a result changes nothing
            raise
        del self._running[lease.id]
        if receipt:
            self.tally += receipt.tally
            self.tasks_done += 1
            self.on_receipt(lease, receipt)

    def _store(self, session: Session, attempt: Attempt) -> Receipt | None:
        lease = attempt.lease
        try:
            return submit_observation(
                lease.id, session, attempt.result, attempt.bundle, attempt.ended_at
            )
        except database.ERRORS:
            raise
        except Exception as error:
            # This result alone is lost: its task ends as failed, if the lease still allows.
            logger.error(
                "Task %s was not stored: %s",
                lease.task,
                error,
                exc_info=not isinstance(error, Refused),
            )
            evidence.discard_if_unused(attempt.bundle)
            cause = ScrapeError(Category.INTERNAL, f"The result could not be stored: {error}")
            failure = attempt.result.as_failure(cause.problem)
            try:
                return submit_observation(lease.id, session, failure)
            except Refused:
                return None


def number_changes() -> None:
    """For the readers of the feed and of the index, which each go on from their last number."""
    feed.sequence()
    stamp_if_behind()


def _failure(category: Category, message: str) -> Result:
    return Result(problem=ScrapeError(category, message).problem)

"""Drain the queue. Threads fetch and parse; only the thread that calls `work` uses the database."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Event, Thread
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.db.models import Q
from django.utils import timezone

from observations import evidence, feed
from runs import broker, planner
from runs.devices.chores import attend_to_devices
from runs.devices.matching import not_left_to_others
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
POLL_SECONDS = 0.1
BUSY_POLL_SECONDS = 0.3  # a task that ends wakes the loop anyway
CHORE_SECONDS = 1


@dataclass
class Attempt:
    lease: Lease
    started: float = field(default_factory=time.monotonic)
    stop: Event = field(default_factory=Event)
    result: Result = field(default_factory=Result)
    bundle: str = ""


class Worker:
    def __init__(
        self,
        trigger: str,
        only: Q = broker.EVERYTHING,
        on_receipt: Callable[[Lease, Receipt], None] = lambda lease, receipt: None,
    ) -> None:
        self.trigger, self.only, self.on_receipt = trigger, only, on_receipt
        self.tally: Counter[str] = Counter()
        self.tasks_done = 0
        self._running: dict[UUID, Attempt] = {}
        self._finished: SimpleQueue[Attempt] = SimpleQueue()
        self._chores_done = float("-inf")
        self._ours = broker.EVERYTHING  # without what is left to cheaper devices

    @property
    def tasks_running(self) -> int:
        return len(self._running)

    def work(self, should_stop: Callable[[], bool] = lambda: False) -> Counter[str]:
        """Until nothing is due. Once `should_stop`, it only finishes what it has begun."""
        session = start_session()
        run = Run.objects.create(session=session, trigger=self.trigger)
        try:
            with closing(open_providers()) as providers:
                self._loop(session, providers, should_stop)
            feed.sequence()
        finally:
            for attempt in self._running.values():
                attempt.stop.set()
            end_session(session)
            run.tasks, run.tally = self.tasks_done, dict(self.tally)
            run.save()
        return self.tally

    def _loop(
        self, session: Session, providers: Providers, should_stop: Callable[[], bool]
    ) -> None:
        while True:
            self._do_chores(session)
            is_stopping = should_stop()
            room = 0 if is_stopping else MAX_HOSTS - len(self._running)
            for lease in islice(broker.grants(session, self.only & self._ours), room):
                self._start(lease, providers)
            if not self._running:
                if is_stopping:
                    return
                if planner.plan() or undoing.carry_on():
                    continue
                if not broker.has_work(self.only):
                    return
            with suppress(Empty):
                pause = BUSY_POLL_SECONDS if self._running else POLL_SECONDS
                self._submit(session, self._finished.get(timeout=pause))

    def _do_chores(self, session: Session) -> None:
        if timezone.now() - session.heartbeat_at > LEASE_TIME / 4:
            held = broker.heartbeat(session)
            for attempt in list(self._running.values()):
                if attempt.lease.id not in held:
                    attempt.stop.set()
                if time.monotonic() - attempt.started > MAX_TASK_SECONDS:
                    self._abandon(session, attempt)
        if time.monotonic() - self._chores_done > CHORE_SECONDS:
            end_dead_sessions()
            broker.expire_leases()
            planner.plan()
            self._ours = not_left_to_others(session.device) if attend_to_devices() else Q()
            feed.sequence()
            self._chores_done = time.monotonic()

    def _start(self, lease: Lease, providers: Providers) -> None:
        attempt = self._running[lease.id] = Attempt(lease)
        try:
            message = message_for(lease)
        except (LookupError, ValueError) as error:
            logger.exception("Task %s has no valid message", lease.task)
            attempt.result = _failure(Category.INTERNAL, f"The task is invalid: {error}")
            self._finished.put(attempt)
        else:
            Thread(target=self._execute, args=(attempt, message, providers), daemon=True).start()

    def _execute(self, attempt: Attempt, message: Message, providers: Providers) -> None:
        attempt.result = execute(message, providers, attempt.stop)
        if not attempt.stop.is_set():
            attempt.bundle = evidence.store_bundle(attempt.lease.id, attempt.result.bundle)
        self._finished.put(attempt)

    def _abandon(self, session: Session, attempt: Attempt) -> None:
        attempt.stop.set()
        failure = _failure(Category.TIMEOUT, f"The task took more than {MAX_TASK_SECONDS} seconds.")
        self._submit(session, Attempt(attempt.lease, result=failure))

    def _submit(self, session: Session, attempt: Attempt) -> None:
        lease = attempt.lease
        if self._running.pop(lease.id, None) is None:
            return
        try:
            receipt = submit_observation(lease.id, session, attempt.result, attempt.bundle)
        except (OperationalError, InterfaceError):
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
            failure = _failure(Category.INTERNAL, f"The result could not be stored: {error}")
            failure.cost, failure.cool_down = attempt.result.cost, attempt.result.cool_down
            try:
                receipt = submit_observation(lease.id, session, failure)
            except Refused:
                return
        self.tally += receipt.tally
        self.tasks_done += 1
        self.on_receipt(lease, receipt)


def _failure(category: Category, message: str) -> Result:
    return Result(problem=ScrapeError(category, message).problem)

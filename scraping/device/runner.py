"""Lease, execute and submit, until stopped. One thread polls, and each task has its own."""

import logging
import os
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event, Thread, Timer
from uuid import UUID

from scraping.contract import devices as wire
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Result
from scraping.device.server import Away, Rejected, Server
from scraping.execute import execute
from scraping.fetch.providers import Providers

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
LONGEST_PAUSE = 10  # while the server is away
SAFE_SECONDS = wire.LEASE_SECONDS - 2


@dataclass
class Attempt:
    assignment: wire.Assignment
    stop: Event = field(default_factory=Event)
    is_done: bool = False
    _timer: Timer | None = None

    def extend(self, asked_at: float) -> None:
        """Stop before the lease can run out, however the poll fares: the host passes on then."""
        self.disarm()
        self._timer = Timer(asked_at + SAFE_SECONDS - time.monotonic(), self.stop.set)
        self._timer.daemon = True
        self._timer.start()

    def disarm(self) -> None:
        if self._timer:
            self._timer.cancel()


class Runner:
    def __init__(self, server: Server, offer: wire.Offer, providers: Providers) -> None:
        self.server, self.offer, self.providers = server, offer, providers
        self.tally: Counter[str] = Counter()
        self._session: int | None = None
        self._attempts: dict[UUID, Attempt] = {}
        self._wake = Event()
        self._is_stopping = False

    def stop(self) -> None:
        """It finishes what it has begun."""
        self._is_stopping = True

    def run(self) -> None:
        """Raises Rejected if the server no longer wants this device."""
        pause = 0
        try:
            while self._forget_finished() or not self._is_stopping:
                try:
                    self._poll()
                    pause = 0
                except Away as error:
                    if not pause:
                        logger.warning("%s The device keeps trying.", error)
                    pause = min(pause + 1, LONGEST_PAUSE)
                self._wake.wait(pause or POLL_SECONDS)
                self._wake.clear()
        finally:
            for attempt in self._attempts.values():
                attempt.stop.set()
            if self._session and not self._attempts:  # else its hosts rest until the leases expire
                with suppress(Away, Rejected):
                    self.server.end(self._session)

    def _forget_finished(self) -> int:
        for lease, attempt in list(self._attempts.items()):
            if attempt.is_done:
                self._attempts.pop(lease).disarm()
        return len(self._attempts)

    def _poll(self) -> None:
        if self._session is None:
            self._session = self.server.start(wire.Hello(pid=os.getpid(), offer=self.offer)).session
        asked_at = time.monotonic()
        wants_more = not self._is_stopping and len(self._attempts) < self.offer.tasks
        poll = wire.Poll(running=list(self._attempts)[: wire.MAX_TASKS], wants_more=wants_more)
        try:
            orders = self.server.poll(self._session, poll)
        except Rejected as error:
            if error.code != "session_ended":
                raise
            self._session, orders = None, wire.Orders(held=[], assignments=[])
        for lease, attempt in self._attempts.items():
            if lease in orders.held:
                attempt.extend(asked_at)
            else:
                attempt.stop.set()
        for assignment in orders.assignments:
            attempt = self._attempts[assignment.lease] = Attempt(assignment)
            attempt.extend(asked_at)
            Thread(target=self._work, args=(attempt,), daemon=True).start()

    def _work(self, attempt: Attempt) -> None:
        try:
            result = execute(attempt.assignment.message, self.providers, attempt.stop)
            if not attempt.stop.is_set():
                self._submit(attempt, result)
        finally:
            attempt.is_done = True
            self._wake.set()

    def _submit(self, attempt: Attempt, result: Result) -> None:
        lease, bundle = attempt.assignment.lease, result.bundle
        report = wire.Report(result=result.model_copy(update={"bundle": b""}))
        if 0 < len(bundle) <= wire.MAX_BYTES and attempt.assignment.wants_evidence:
            try:
                self.server.upload(lease, bundle)
                report.has_evidence = True
            except (Away, Rejected) as error:  # the ads matter more
                logger.warning("Evidence could not be stored. %s", error)
        while True:  # a result that arrives twice changes nothing
            try:
                self.server.report(lease, report)
            except Away:
                if attempt.stop.wait(POLL_SECONDS):
                    return
            except Rejected as error:
                logger.warning("A result was refused. %s", error)
                self.tally["refused"] += 1
                if error.code != "too_large" or report.result.problem:
                    return
                too_large = ScrapeError(Category.TOO_LARGE, str(error)).problem
                report = wire.Report(result=result.as_failure(too_large))
            else:
                self.tally["submitted"] += 1
                return

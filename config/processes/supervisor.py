"""Keep the web server and the django-q2 cluster running, and end them whole."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, InterfaceError, connection

from config import nodes
from runs import shifts
from runs.models import Node
from runs.sessions import end_dead_sessions

logger = logging.getLogger(__name__)

WATCH_SECONDS = 1
BEAT_SECONDS = 10
STALL_SECONDS = 60  # with work waiting, and no shift here


class Child:
    """A process, with all that it forks, in a process group of its own."""

    def __init__(self, *arguments: str) -> None:
        self.command = [sys.executable, "-P", "-m", "config.processes.child", *arguments]
        self.start()

    def start(self) -> None:
        # glibc would keep a heap for each thread, and in each what its largest search once took.
        environment = {"MALLOC_ARENA_MAX": "1", **os.environ}
        self.process = subprocess.Popen(
            self.command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def kill(self) -> None:
        """Safe at any moment: all that matters is in transactions, and leases come back."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def restart(self) -> None:
        self.kill()
        self.start()


class Supervisor:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.is_stopping = False
        self.last_served = self.last_beat = time.monotonic()

    def run(self, on_ready: Callable[[], None]) -> None:
        for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop_signal, self._stop)
        web = Child("web", str(self.node.port)) if self.node.serves else None
        workers = Child("workers") if self.node.workers else None
        try:
            if web is None or self._wait_for(web):
                on_ready()
            while not self.is_stopping:
                self._watch(web, workers)
                time.sleep(WATCH_SECONDS)
        finally:
            for child in filter(None, (web, workers)):
                child.kill()
        end_dead_sessions(died=False)
        nodes.leave(self.node)

    def _stop(self, *_: object) -> None:
        self.is_stopping = True

    def _wait_for(self, web: Child) -> bool:
        while not self.is_stopping:
            if not web.is_alive:
                raise CommandError("The web server did not start.")
            with suppress(OSError), socket.create_connection((settings.BIND, self.node.port), 1):
                return True
            time.sleep(0.1)
        return False

    def _watch(self, web: Child | None, workers: Child | None) -> None:
        if web and not web.is_alive:
            logger.error("The web server died. Starting it again.")
            web.restart()
        try:
            if time.monotonic() - self.last_beat > BEAT_SECONDS:
                nodes.beat(self.node)
                self.last_beat = time.monotonic()
            if workers and (not workers.is_alive or self._is_stalled()):
                logger.error("The workers died or stalled. Starting them again.")
                workers.restart()
                self.last_served = time.monotonic()
        except (DatabaseError, InterfaceError) as error:
            logger.error("The database failed: %s", error)
            connection.close()
            self.last_served = time.monotonic()  # nobody could have worked

    def _is_stalled(self) -> bool:
        end_dead_sessions()
        # Another cluster's shifts do not count: this one is to share the work, and may be stuck.
        if shifts.shifts_at_work(machine=self.node.machine) or not shifts.is_work_waiting():
            self.last_served = time.monotonic()
        else:
            shifts.wake()
        return time.monotonic() - self.last_served > STALL_SECONDS

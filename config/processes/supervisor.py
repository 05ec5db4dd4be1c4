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
from django_q.models import OrmQ

from runs import shifts
from runs.sessions import end_dead_sessions

logger = logging.getLogger(__name__)

WATCH_SECONDS = 1
# A worker that is killed while idle takes the cluster's queue lock with it.
STALL_SECONDS = 20


class Child:
    """A process, with all that it forks, in a process group of its own."""

    def __init__(self, *arguments: str) -> None:
        self.command = [sys.executable, "-P", "-m", "config.processes.child", *arguments]
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stdout=sys.stderr, start_new_session=True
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
    def __init__(self, port: int) -> None:
        self.port = port
        self.is_stopping = False
        self.last_served = time.monotonic()

    def run(self, on_ready: Callable[[], None]) -> None:
        for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop_signal, self._stop)
        web, workers = Child("web", str(self.port)), Child("workers")
        try:
            if self._wait_for(web):
                on_ready()
            while not self.is_stopping:
                self._watch(web, workers)
                time.sleep(WATCH_SECONDS)
        finally:
            web.kill()
            workers.kill()
        end_dead_sessions(died=False)

    def _stop(self, *_: object) -> None:
        self.is_stopping = True

    def _wait_for(self, web: Child) -> bool:
        while not self.is_stopping:
            if not web.is_alive:
                raise CommandError("The web server did not start.")
            with suppress(OSError), socket.create_connection((settings.BIND, self.port), 1):
                return True
            time.sleep(0.1)
        return False

    def _watch(self, web: Child, workers: Child) -> None:
        if not web.is_alive:
            logger.error("The web server died. Starting it again.")
            web.restart()
        try:
            if not workers.is_alive or self._is_stalled():
                logger.error("The workers died or stalled. Starting them again.")
                workers.restart()
                OrmQ.objects.all().delete()
                self.last_served = time.monotonic()
        except (DatabaseError, InterfaceError) as error:
            logger.error("The database failed: %s", error)
            connection.close()

    def _is_stalled(self) -> bool:
        end_dead_sessions()
        if shifts.shifts_at_work() or not shifts.is_work_waiting():
            self.last_served = time.monotonic()
        else:
            shifts.wake()
        return time.monotonic() - self.last_served > STALL_SECONDS

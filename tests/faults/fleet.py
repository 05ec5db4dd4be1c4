"""The machines of a fault run. Each is a process of the real command, with a home of its own."""

import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Event, Lock, Thread

import psycopg

from tests.support.bucket import Bucket
from tests.support.postgres import Postgres
from tests.support.processes import descendants, kill
from tests.support.product import Installed
from tests.support.servers import handler_for, serving


class Machine:
    """As under a container's restart policy: if its first process ends, it is started again."""

    def __init__(self, name, jobcache, arguments):
        self.name, self.jobcache, self.arguments = name, jobcache, arguments
        self.log = jobcache.home / "log"
        self.killed_at = []
        self.gave_up_at = []  # its first process ended, and not by a kill
        self.victims = {}  # all that it had started when it was killed
        self._lock, self._is_stopped = Lock(), Event()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.jobcache.command, *map(str, self.arguments)],
                env=self.jobcache.env,
                cwd=self.jobcache.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.started_at = time.time()

    @property
    def pid(self):
        return self.process.pid

    @property
    def last_kill(self):
        return max(self.killed_at, default=0)

    def kill(self, *pids):
        self._kill(*pids)
        self.killed_at.append(time.time())

    def _kill(self, *pids):
        """Only those of its own, and never their children: that is for the product to see to."""
        own = descendants(self.pid)
        if self.pid in pids:
            self.victims |= own
        kill(*(pid for pid in pids if pid == self.pid or pid in own))

    def keep_running(self):
        while not self._is_stopped.wait(0.5):
            with self._lock:
                if (status := self.process.poll()) is not None and not self._is_stopped.is_set():
                    if status != -9:
                        self.gave_up_at.append((self.started_at, time.time()))
                    self.start()

    def stop(self):
        with self._lock:
            self._is_stopped.set()
            if self.process.poll() is None:
                self._kill(self.pid)
            self.process.wait()


@dataclass
class Fleet:
    postgres: Postgres
    database: str
    bucket: Bucket
    server: Machine
    workers: list[Machine]
    devices: list[Machine]

    @property
    def readers(self):
        return {machine.name: machine for machine in (*self.workers, *self.devices)}

    @property
    def machines(self):
        return [self.server, *self.readers.values()]

    def ask(self, sql, *values):
        with psycopg.connect(self.database) as connection:
            return connection.execute(sql, values).fetchall()


@contextmanager
def command_on(name, folder, sites, env):
    """Behind a proxy of its own, so that the sites know who asks."""
    (home := folder / name).mkdir()
    with serving(handler_for(partial(sites.reply, name))) as proxy:
        yield Installed(home, env | {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy})


@contextmanager
def running(jobcache, *arguments):
    machine = Machine(jobcache.home.name, jobcache, arguments)
    machine.start()
    Thread(target=machine.keep_running, daemon=True).start()
    try:
        yield machine
    finally:
        machine.stop()

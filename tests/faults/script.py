"""What is done to the fleet, in an order that the seed decides."""

import time
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from random import Random

import httpx

from runs.models import LEASE_TIME
from scraping.fetch.web import TRIES
from tests.faults.sites import TROUBLES
from tests.support.processes import child, children
from tests.support.product import wait_until

PATIENCE = 240  # seconds; only a run that has failed waits this long


class Script:
    def __init__(self, fleet, sites, seed):
        self.fleet, self.sites, self.random = fleet, sites, Random(seed)
        self.done = Counter()
        self.outages = []  # of the database: from, until

    def play_while_idle(self):
        """Before anything is due, as later all may be busy."""
        self._play([self.kill_an_idle_worker, self.kill_an_idle_device], PATIENCE)

    def play(self, rounds):
        # The faults that take a lease's or a request's whole time come early, and pass meanwhile.
        self._play([self.kill_a_busy_device, self.hang_until_the_reader_gives_up])
        self._play([self.answer_in_every_bad_way])
        for number in range(rounds):
            others = [
                self.kill_a_busy_worker,
                self.kill_a_busy_worker_machine,
                self.kill_an_idle_worker,
                self.kill_an_idle_device,
                self.kill_the_server,
                self.kill_the_web_process,
                self.restart_the_database,
                *[self.kill_a_busy_device, self.hang_until_the_reader_gives_up] * (number > 0),
                *[self.stop_the_database_for_longer_than_a_lease] * (number == 1),
            ]
            self.random.shuffle(others)
            self._play(others[:2])
            with self.later_pages_failing():
                with self.bucket_away(number):
                    self._play(others[2:5])
                self._play(others[5:7])
            self._play(others[7:])

        with suppress(AssertionError):  # a check says so
            wait_until(lambda: not self.not_back_at_work(), PATIENCE)

    def not_back_at_work(self):
        """The readers that have asked no site since they were killed, or the database was away."""
        last_seen = {visit.who: visit.at for visit in self.sites.log}
        return [
            name
            for name, machine in self.fleet.readers.items()
            if last_seen.get(name, 0) < max(self.outages[-1][1], machine.last_kill) + 1
        ]

    def _play(self, faults, *arguments):
        for fault in faults:
            time.sleep(self.random.uniform(1, 3))
            print(time.strftime("%X"), name := fault.__name__.replace("_", " "), flush=True)
            self.done[name] += fault(*arguments) is not False

    @contextmanager
    def bucket_away(self, number):
        bucket = self.fleet.bucket
        (way := [bucket.delete, bucket.hang, bucket.fail][number % 3])()
        yield
        bucket.bring_back()
        self.done[f"bucket: {way.__name__}"] += 1

    @contextmanager
    def later_pages_failing(self):
        """For more reads in a row than it takes to close an ad."""
        with self.sites.later_pages_failing() as asked:
            yield
            wait_until(lambda: sum(n > 3 * TRIES for n in list(asked.values())) > 1, PATIENCE)
        self.done["later pages failing"] += 1

    def kill_a_busy_worker(self):
        with self._at_work(self.fleet.workers) as (machine, visit):
            [(pid,)] = self.fleet.ask(HOLDER, visit.board.limit)
            machine.kill(pid)

    def kill_a_busy_worker_machine(self):
        with self._at_work(self.fleet.workers) as (machine, _):
            machine.kill(machine.pid)

    def kill_an_idle_worker(self, seconds=5):
        """With the cluster's monitor and pusher, which look the same from outside."""

        def idle(machine):
            cluster = child(machine.pid, "workers")
            found = {*children(cluster)} - {pid for (pid,) in self.fleet.ask(AT_WORK)}
            return len(found) > 2 and found

        return self._kill_the_idle(self.fleet.workers, idle, seconds)

    def kill_a_busy_device(self):
        with self._at_work(self.fleet.devices) as (machine, _):
            machine.kill(machine.pid)

    def kill_an_idle_device(self, seconds=5):
        def idle(machine):
            return {machine.pid} & {pid for (pid,) in self.fleet.ask(WITHOUT_A_LEASE)}

        return self._kill_the_idle(self.fleet.devices, idle, seconds)

    def kill_the_server(self):
        """As a device is about to bring a result."""
        with self._at_work(self.fleet.devices):
            self.fleet.server.kill(self.fleet.server.pid)

    def kill_the_web_process(self):
        server = self.fleet.server
        wait_until(partial(is_healthy, server), PATIENCE)
        server.kill(child(server.pid, "web"))

    def restart_the_database(self):
        """As a worker is told to wait. It alone knows that, and cannot write it down."""
        with self._at_work(self.fleet.workers) as (_, visit):
            self.fleet.postgres.stop()
            visit.trouble, visit.rest = "429", 20
        self._start_the_database_after(self.random.uniform(2, 5))

    def stop_the_database_for_longer_than_a_lease(self):
        """One machine has to start without it."""
        with self._at_work(self.fleet.workers):
            self.fleet.postgres.stop()
        machine = self.random.choice(self.fleet.machines)
        machine.kill(machine.pid)
        self._start_the_database_after(LEASE_TIME.total_seconds() + 5)

    def hang_until_the_reader_gives_up(self):
        with self.sites.caught(lambda visit: visit.board.limit.endswith(".ch"), PATIENCE) as visit:
            visit.trouble = "endless hang"

    def answer_in_every_bad_way(self):
        """Chance alone might leave one out."""
        for trouble in filter(None, TROUBLES):
            with self.sites.caught(lambda visit: True, PATIENCE) as visit:
                visit.trouble, visit.rest = trouble, 2 * (trouble == "429")

    def _kill_the_idle(self, machines, idle, seconds):
        """Returns whether any was idle in that time."""
        machines, deadline = self.random.sample(machines, 2), time.monotonic() + seconds
        while time.monotonic() < deadline:
            for machine in machines:
                if pids := idle(machine):
                    machine.kill(*pids)
                    return True
            time.sleep(0.2)
        return False

    def _start_the_database_after(self, seconds):
        since = time.time()
        time.sleep(seconds)
        self.fleet.postgres.start()
        self.outages.append((since, time.time()))

    @contextmanager
    def _at_work(self, machines):
        """One of them, while it waits for a site's answer."""
        names = {machine.name for machine in machines}
        with self.sites.caught(lambda visit: visit.who in names, PATIENCE) as visit:
            yield self.fleet.readers[visit.who], visit


def is_healthy(server):
    try:
        url = f"http://127.0.0.1:{server.arguments[-1]}/healthz"
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


AT_WORK = """SELECT pid FROM runs_session
    WHERE ended_at IS NULL AND heartbeat_at > now() - interval '45 seconds'"""
WITHOUT_A_LEASE = f"""{AT_WORK} AND id NOT IN
    (SELECT session_id FROM runs_lease WHERE ended_at IS NULL)"""
HOLDER = """SELECT pid FROM runs_session s JOIN runs_lease l ON l.session_id = s.id
    JOIN runs_ratekey k ON k.holder = l.id WHERE k.key = %s"""

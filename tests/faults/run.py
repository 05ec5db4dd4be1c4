"""One fault run, from an empty database to all that the checks need."""

import math
import re
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random
from threading import Thread

from tests.faults.boards import some_boards
from tests.faults.fleet import Fleet, command_on, running
from tests.faults.script import PATIENCE, Script, is_healthy
from tests.faults.sites import Sites
from tests.support.bucket import serving_bucket
from tests.support.postgres import private_postgres
from tests.support.processes import processes
from tests.support.product import cell, wait_until
from tests.support.servers import authority, free_port

SPACING = 0.5  # well above the time in which a busy machine passes a host on


@dataclass
class Form:
    boards: int
    freshness: int  # seconds; a board changes about as often
    rounds: int


FORMS = {"short": Form(30, 12, 1), "full": Form(200, 60, 4)}


@dataclass
class Record:
    fleet: Fleet
    sites: Sites
    script: Script
    frozen_at: float = 0
    seconds: dict = field(default_factory=dict)
    unfinished: list = field(default_factory=list)
    ads: list = field(default_factory=list)
    clean_ads: list = field(default_factory=list)
    sources: list = field(default_factory=list)
    closings: list = field(default_factory=list)
    devices: dict = field(default_factory=dict)
    verdicts: dict = field(default_factory=dict)
    is_served: bool = False
    orphans: dict = field(default_factory=dict)


def fault_run(form, seed, folder):
    authority().cert_pem.write_to_path(folder / "ca.pem")
    sites = Sites(some_boards(form.boards, Random(seed)), seed)
    with ExitStack() as stack:
        fleet = _start_fleet(stack, form, sites, folder)
        stack.callback(sites.freeze)
        record = Record(fleet, sites, Script(fleet, sites, seed))
        record.script.play_while_idle()
        began = time.time()
        fleet.ask(SCHEDULE, timedelta(seconds=form.freshness), timedelta())
        Thread(target=sites.keep_changing, args=(form.freshness,), daemon=True).start()
        record.script.play(form.rounds)
        record.frozen_at = sites.freeze()
        record.unfinished = _read_twice(fleet, record.frozen_at)
        record.seconds = {
            "faults": record.frozen_at - began,
            "frozen": time.time() - record.frozen_at,
        }
        _take_stock(record)
    record.clean_ads = _clean_run(sites, record.ads, folder)
    alive = processes()
    victims = (victim for machine in fleet.machines for victim in machine.victims.items())
    record.orphans = {pid: args for pid, args in victims if alive.get(pid, (0, ""))[1] == args}
    return record


def version_of(title):
    """The job's number and its revision."""
    return tuple(map(int, re.search(r"Ref\. (\d+)\.(\d+)", title).groups()))


def _start_fleet(stack, form, sites, folder):
    postgres, bucket = (
        stack.enter_context(private_postgres()),
        stack.enter_context(serving_bucket()),
    )
    anywhere = {"SSL_CERT_FILE": str(folder / "ca.pem"), "NO_PROXY": bucket.env["NO_PROXY"]}
    at_home = bucket.env | {
        "DATABASE_URL": postgres.database(),
        "JOBCACHE_SECRET_KEY": "the same on every machine of this run, and a secret nowhere",
        "JOBCACHE_HOST_SPACING": str(SPACING),
        "JOBCACHE_BACK_OFF": "1",
        "JOBCACHE_WORKERS": "3",
    }

    def command(name, env):
        return stack.enter_context(command_on(name, folder, sites, anywhere | env))

    def start(jobcache, *arguments):
        return stack.enter_context(running(jobcache, *arguments))

    jobcache, port = command("server", at_home), free_port()
    assert jobcache("add", *(board.url for board in sites.boards.values())).code == 0
    server = start(jobcache, "up", "--role", "web", "--port", port)
    fleet = Fleet(postgres, at_home["DATABASE_URL"], bucket, server, [], [])
    fleet.ask(SCHEDULE, timedelta(days=1), timedelta(days=1))  # not yet
    for name in ("worker-1", "worker-2"):
        fleet.workers.append(start(command(name, at_home), "up", "--role", "worker"))
    for name, options in {"trusted-device": ["--trusted"], "new-device": []}.items():
        code = jobcache("devices", "invite", name, *options).out.strip()
        wait_until(lambda: is_healthy(server), PATIENCE)
        device = command(name, {"DATABASE_URL": "", "JOBCACHE_EVIDENCE_URL": ""})
        url = f"http://127.0.0.1:{port}"
        fleet.devices.append(start(device, "device", "--server", url, "--code", code))
    wait_until(lambda: len(fleet.ask(DEVICE_SESSIONS)) == len(fleet.devices), PATIENCE)
    return fleet


def _read_twice(fleet, since):
    """By its own schedule. Returns what is left to do once that has stopped shrinking."""
    fewest = math.inf
    while unfinished := fleet.ask(UNFINISHED, since):
        if len(unfinished) < fewest:
            fewest, deadline = len(unfinished), time.monotonic() + PATIENCE
        if time.monotonic() > deadline:
            break
        # A third read could hide a fault. But a device may need more work to prove itself.
        if not fleet.ask(ON_PROBATION):
            fleet.ask(LEAVE_ALONE_AFTER_TWO_READS, since)
        time.sleep(1)
    return unfinished


def _take_stock(record):
    fleet = record.fleet
    record.ads, record.sources = fleet.server.jobcache.ads("all"), fleet.server.jobcache.sources()
    record.closings = fleet.ask(CLOSINGS)
    record.devices = dict(fleet.ask("SELECT name, state FROM runs_device WHERE kind = 'remote'"))
    record.verdicts = dict(fleet.ask("SELECT verdict, count(*) FROM runs_verification GROUP BY 1"))
    record.is_served = is_healthy(fleet.server)


def _clean_run(sites, ads, folder):
    """One process on SQLite, and no fault.

    Which versions of a withdrawn job anyone saw is a matter of timing. So its first read also shows
    the withdrawn jobs that the fault run knows, each in the version that its title names.
    """
    known = dict(version_of(cell(ad, "title")) for ad in ads)
    boards, first = sites.boards.values(), []
    for board in boards:
        shown = {n: known[n] for n in board.revisions if n in known}
        first.append(board.showing(shown | {n: board.revisions[n] for n in board.listed}))
    clean = Sites(first, sites.seed)
    clean.freeze()
    env = {"SSL_CERT_FILE": str(folder / "ca.pem"), "DATABASE_URL": ""}
    with command_on("clean", folder, clean, env) as jobcache:
        assert (done := jobcache.read(*(board.url for board in boards))).code == 0, done.err
        clean.boards = sites.boards
        for _ in range(2):
            assert (done := jobcache.read()).code == 0, done.err
        return jobcache.ads("all")


SCHEDULE = "UPDATE sources_binding SET freshness = %s, next_read_at = now() + %s RETURNING 1"
DEVICE_SESSIONS = """SELECT DISTINCT name FROM runs_device device
    JOIN runs_session ON device_id = device.id WHERE kind = 'remote'"""
ON_PROBATION = "SELECT name, state FROM runs_device WHERE state = 'probation'"
READ_TWICE = """SELECT source_id FROM observations_read
    WHERE verdict = 'complete' AND started_at > to_timestamp(%s) GROUP BY 1 HAVING count(*) > 1"""
LEAVE_ALONE_AFTER_TWO_READS = f"""
    UPDATE sources_binding SET next_read_at = now() + interval '1 day' WHERE source_id IN (
        SELECT source_id FROM sources_binding WHERE next_read_at < now() + interval '1 hour'
        AND source_id IN ({READ_TWICE}) FOR UPDATE SKIP LOCKED
    ) RETURNING 1"""
UNFINISHED = f"""
    SELECT url, error FROM sources_jobsource WHERE id NOT IN ({READ_TWICE})
    UNION ALL SELECT url, error FROM observations_job WHERE check_at < now() + interval '1 hour'
    UNION ALL SELECT input_key, state FROM runs_task WHERE state <> 'done'
    UNION ALL {ON_PROBATION}"""
# With the time at which the closing read began.
CLOSINGS = """
    SELECT ad.fields -> 'title' ->> 'cell', o.reason, date_part('epoch', o.at),
        date_part('epoch', least(lease.granted_at, read.started_at, o.at))
    FROM observations_observation o JOIN observations_ad ad ON ad.id = o.ad_id
    LEFT JOIN runs_lease lease ON lease.id = o.lease_id
    LEFT JOIN observations_read read ON (read.source_id, read.finished_at) = (o.source_id, o.at)
    WHERE o.kind IN ('closed', 'superseded')"""

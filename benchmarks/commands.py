"""Every command, from a cold start."""

import pkgutil
import subprocess
import sys
import time
from contextlib import suppress

import httpx

from benchmarks.boards import UNREAD, board_urls, corpus, job_url
from benchmarks.stores import Store
from benchmarks.usage import FORGOTTEN, JOBCACHE, Timings, Usage, environment, measure, typical
from config.management import commands
from tests.support.servers import free_port

TRIES = 3
NEW_ADS = 2000
READ_AGAIN = "run --force, all unchanged"
BARE_DJANGO = "import django.conf; django.conf.settings.configure(); django.setup()"
TIMED_AS_BULK = ("backup", "erase", "export", "prune", "reindex", "restore")


def start_up() -> tuple[Usage, Usage]:
    """Of `jobcache --help`, and of Django without a project."""
    pairs = [
        (measure(JOBCACHE, "--help", env={}), measure(sys.executable, "-c", BARE_DJANGO, env={}))
        for _ in range(5)
    ]
    ours, bare = map(typical, zip(*pairs, strict=True))
    return ours, bare


def quick(store: Store) -> Timings:
    """Those that a person waits for. Each try has other arguments."""
    tries = [
        {name: store.jobcache(*arguments) for name, arguments in _recipes(number).items()}
        for number in range(TRIES)
    ]
    timings: Timings = {name: typical(each[name] for each in tries) for name in tries[0]}
    timings |= _while_up(store)
    timed = {name.split()[0].strip(",") for name in (*timings, *TIMED_AS_BULK)}
    shipped = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    return timings | dict.fromkeys(shipped - timed, FORGOTTEN)


def _recipes(number: int) -> dict[str, list[str]]:
    board, unread = (board_urls(1000, after)[number] for after in (0, 2 * UNREAD))
    word = corpus().roles.items[number]
    return {
        "add, one board": ["add", unread],
        "run, one new board": ["run", unread],
        "run --force, one board": ["run", "--force", board],
        "import, one job": ["import", job_url(number)],
        "sources": ["sources"],
        "sources --json": ["sources", "--json"],
        "search": ["search", word],
        "trend": ["trend", word],
        "export -q": ["export", "-q", f"{word} {corpus().fields.items[number]}"],
        "replay, one board": ["replay", board],
        "roles, after one board": ["roles"],
        "permit": ["permit"],
        "token": ["token", f"benchmark {number}"],
        "devices": ["devices"],
        "device --help": ["device", "--help"],
        "mcp, to start and end": ["mcp"],
    }


def _while_up(store: Store) -> Timings:
    port, started = free_port(), time.perf_counter()
    command, env = [JOBCACHE, "up", "--port", str(port)], environment(store.env)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, cwd=store.home, **quiet) as process:
        try:
            while not _answers(port):
                assert process.poll() is None, "jobcache up has ended by itself."
                time.sleep(0.1)
            seconds = time.perf_counter() - started
            return {
                "up, until it answers (always wall)": Usage(seconds, seconds),
                "health": store.jobcache("health"),
                "doctor": store.jobcache("doctor"),
            }
        finally:
            process.terminate()


def _answers(port: int) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).is_success
    return False


def reads(store: Store) -> Timings:
    """The first also makes sure that no source of a kept store is due."""
    timings: Timings = {READ_AGAIN: store.jobcache("run", "--force", says=f"{store.ads} unchanged")}
    idle = typical(store.jobcache("run", says="0 unchanged") for _ in range(TRIES))
    tries = ((read_new(store, number), store.jobcache("roles")) for number in range(TRIES))
    runs, reductions = zip(*tries, strict=True)
    return timings | {
        "run, nothing due": idle,
        f"run, {NEW_ADS:,} new ads": typical(runs),
        f"roles, after {NEW_ADS:,} new ads": typical(reductions),
    }


def read_new(store: Store, number: int) -> Usage:
    store.add(board_urls(NEW_ADS, after=UNREAD + number * NEW_ADS))
    return store.jobcache("run", says=f"{NEW_ADS} new")


def bulk(store: Store) -> Timings:
    """Those that go through every ad."""
    timings: Timings = {
        "export": store.jobcache("export"),
        "export --format csv": store.jobcache("export", "--format", "csv"),
        "reindex": store.jobcache("reindex"),
        "prune": store.jobcache("prune"),
        "erase, one job": store.jobcache("erase", "--yes", job_url(0, board=0)),
    }
    with store.scratch("backup") as folder, store.scratch("restored") as restored:
        archive = str(folder.home / "backup")
        timings["backup"] = store.jobcache("backup", archive)
        timings["restore"] = restored.jobcache("restore", archive)
    return timings

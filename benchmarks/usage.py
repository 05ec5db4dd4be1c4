"""What a command or a call costs."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile

JOBCACHE = str(Path(sys.executable).with_name("jobcache"))
INHERITED = ("PATH", "PYTHONPATH")
# A child's peak memory starts at its parent's, so a small process stands in between.
METER = """
import os, sys, time
report, *command = sys.argv[1:]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
with open(report, "w") as file:
    print(time.perf_counter() - started, sum(usage[:2]), usage.ru_maxrss * 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Usage:
    wall: float  # seconds
    cpu: float
    memory: float = 0  # bytes, at the peak


# By what was done. A text says why it was not timed.
Timings = dict[str, Usage | str]
FORGOTTEN = "NOT TIMED"


@contextmanager
def stopwatch(timings: Timings, name: str) -> Iterator[None]:
    """For work in this process."""
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    timings[name] = Usage(time.perf_counter() - wall, time.process_time() - cpu)


def timed(work: Callable[[], object]) -> Usage:
    with stopwatch(timings := {}, ""):
        work()
    return timings[""]


def typical(tries: Iterable[Usage]) -> Usage:
    """The median of each figure."""
    return Usage(*map(median, zip(*map(astuple, tries), strict=True)))


def environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Without the caller's own settings, which might name a real store or a paid service."""
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | dict(settings)


def measure(*command: str, env: Mapping[str, str], says: str = "") -> Usage:
    """It must succeed, and its output must hold `says`. Unless that is asked, none is kept."""
    with NamedTemporaryFile("r") as report:
        done = subprocess.run(
            [sys.executable, "-S", "-c", METER, report.name, *command],
            env=environment(env),
            cwd=env.get("JOBCACHE_HOME"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if says else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        if done.returncode or says not in (done.stdout or ""):
            raise RuntimeError(f"{' '.join(command[:4])}: {done.stdout or ''}{done.stderr[-2000:]}")
        return Usage(*map(float, report.read().split()))

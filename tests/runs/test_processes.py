"""Real processes on one store."""

from collections import Counter, defaultdict
from contextlib import ExitStack
from itertools import pairwise
from threading import Event

import pytest

from scraping.fake import payloads
from tests.support.factories import BOARD, jobs
from tests.support.product import wait_until

pytestmark = pytest.mark.concurrency

SPACING = 0.2


def test_it_shares_no_task_and_breaks_no_spacing_among_concurrent_workers(installed, internet):
    hosts = (
        "job-boards.greenhouse.io",
        "jobs.lever.co",
        "jobs.ashbyhq.com",
        "jobs.smartrecruiters.com",
    )
    internet.boards = {f"https://{host}/b{n}": jobs(2) for host in hosts for n in range(8)}
    installed("add", *internet.boards)

    with ExitStack() as stack:
        started = [installed.started("run", JOBCACHE_HOST_SPACING=str(SPACING)) for _ in range(3)]
        workers = [stack.enter_context(process) for process in started]
        summaries = [worker.communicate(timeout=180)[0] for worker in workers]

    assert [worker.returncode for worker in workers] == [0, 0, 0]
    assert sum(int(summary.split()[0]) for summary in summaries) == len(installed.ads()) == 64
    assert set(Counter(internet.urls).values()) == {1}
    times = defaultdict(list)
    for request, time in zip(internet.requests, internet.times, strict=True):
        times[request.url.host].append(time)
    assert min(b - a for moments in times.values() for a, b in pairwise(moments)) >= SPACING


def test_it_loses_and_doubles_nothing_when_killed(installed, internet):
    internet.boards = {f"{BOARD}{n}": jobs(450) for n in range(3)}
    internet.boards["https://jobs.smartrecruiters.com/acme"] = jobs(30)
    installed("add", *internet.boards)
    killed = Event()

    def hang_until_killed(request):
        killed.wait(120)
        return {"jobs": [payloads.greenhouse("acme2", job) for job in internet.boards[f"{BOARD}2"]]}

    hanging = "https://boards-api.greenhouse.io/v1/boards/acme2/jobs"
    internet.pages[hanging] = hang_until_killed

    # Once a bundle is written, its 450 ads are on their way in, in three transactions.
    with installed.started("run") as process:
        wait_until(lambda: any(f.stat().st_size > 4000 for f in installed.home.rglob("*.zst")))
        process.kill()
    with installed.started("run") as process:
        wait_until(lambda: any(url.startswith(hanging) for url in internet.urls))
        process.kill()
    killed.set()

    assert installed("run").code == 0

    assert installed.titles("all") == sorted(
        job.title for board in internet.boards.values() for job in board
    )
    assert [(s["last_read"], s["open_ads"]) for s in installed.sources()] == [
        ("complete", 450)
    ] * 3 + [("complete", 30)]
    count = (
        "from observations.models import *;"
        " print(Observation.objects.count(), ObjectRef.objects.count())"
    )
    assert installed("shell", "--no-imports", "-c", count).out.split() == ["1380", "1380"]

"""`up` goes on by itself when any of its processes is killed, or the database restarts."""

from contextlib import contextmanager

import httpx

from tests.support.factories import BOARD, jobs
from tests.support.processes import child, children, descendants, kill, processes
from tests.support.product import wait_until
from tests.support.servers import free_port


@contextmanager
def idle_up(installed):
    """Yields the ids of the supervisor and the cluster, which has one worker."""
    with installed.started("up", "--port", free_port(), JOBCACHE_WORKERS="1") as process:
        process.stdout.readline()
        cluster = child(process.pid, "workers")
        wait_until(lambda: len(children(cluster)) == 3)  # the worker, the monitor and the pusher
        yield process.pid, cluster


def test_it_replaces_a_cluster_at_once_whose_idle_worker_was_killed(installed, internet):
    internet.boards[BOARD] = jobs(2)
    with idle_up(installed) as (_, cluster):
        kill(children(cluster)[0])
        wait_until(lambda: cluster not in processes())  # with no work waiting, so by no time-out
        installed("add", BOARD)
        wait_until(lambda: len(installed.ads()) == 2)


def test_it_leaves_no_orphans_when_killed_together_with_its_children(installed):
    with idle_up(installed) as (supervisor, _):
        started = descendants(supervisor)
        kill(*children(supervisor), supervisor)
        try:
            wait_until(lambda: not started.keys() & processes().keys(), 20)
        finally:
            kill(*started.keys() & processes().keys())


def test_it_answers_503_without_its_database_and_as_before_once_that_is_back(installed, postgres):
    installed.env["DATABASE_URL"], port = postgres.database(), free_port()
    headers = {"Authorization": f"Bearer {installed('token', 'tests').out.strip()}"}

    def ask():
        return httpx.get(f"http://127.0.0.1:{port}/api/v1/changes", headers=headers, timeout=120)

    with installed.started("up", "--role", "web", "--port", port) as process:
        process.stdout.readline()
        assert ask().status_code == 200
        postgres.stop()
        refused = ask()
        postgres.start()
        assert [ask().status_code for _ in range(20)] == [200] * 20
    assert (refused.status_code, refused.json()["code"]) == (503, "unavailable")
    assert refused.headers["Retry-After"]

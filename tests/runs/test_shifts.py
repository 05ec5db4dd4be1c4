from threading import Event

import pytest
from django_q.models import OrmQ

from runs import shifts
from runs.worker import BUSY_HOSTS
from tests.support.factories import BOARD


def test_it_asks_for_relief_while_its_last_task_still_runs(jobcache, internet, monkeypatch):
    jobcache("add", BOARD)
    is_asked, was_in_time = Event(), []

    def slow(request):
        was_in_time.append(is_asked.wait(20))
        return {"jobs": []}

    internet.pages["https://boards-api.greenhouse.io/v1/boards/acme/jobs"] = slow
    monkeypatch.setattr(shifts, "SHIFT_SECONDS", 2)
    monkeypatch.setattr(shifts, "async_task", lambda function: is_asked.set())
    shifts.shift()
    assert was_in_time == [True]


@pytest.mark.parametrize(("hosts", "asked"), [(BUSY_HOSTS - 1, False), (BUSY_HOSTS + 5, True)])
def test_it_calls_an_idle_worker_to_many_hosts(jobcache, internet, hosts, asked):
    jobcache("add", *(f"https://firm{number}.example/jobs" for number in range(hosts)))

    shifts.shift()

    assert [queued.func() for queued in OrmQ.objects.all()] == ["runs.shifts.shift"] * asked

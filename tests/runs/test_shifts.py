from threading import Event

from runs import shifts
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

from datetime import timedelta

import pytest

from runs.controls import set_control
from runs.routing import paused_routes
from sources.models import OperatorAction
from tests.support.factories import BOARD, jobs

LEVER = "https://jobs.lever.co/acme"
PAGED = "https://jobs.smartrecruiters.com/acme"


@pytest.mark.parametrize(
    ("scope", "name", "open_ads"),
    [
        ("everything", "", [0, 0]),
        ("family", "lever", [1, 0]),
        ("host", "https://Boards-API.greenhouse.io/v1", [0, 1]),
    ],
)
def test_it_leases_nothing_behind_a_kill_switch(jobcache, internet, scope, name, open_ads):
    internet.boards = {BOARD: jobs(1), LEVER: jobs(1)}
    set_control(scope, name, stopped=True, by="test")

    done = jobcache.read(BOARD, LEVER)
    assert [source["open_ads"] for source in jobcache.sources()] == open_ads
    assert len(internet.requests) == sum(open_ads)
    assert "is stopped" in done.err

    set_control(scope, name, stopped=False, by="test")
    jobcache("run")
    assert len(jobcache.ads()) == 2
    assert OperatorAction.objects.filter(action="set control").count() == 2


def test_it_stops_the_subdomains_of_a_host_and_imports_too(jobcache, internet):
    set_control("host", "www.acme.example", stopped=True, by="test")

    assert jobcache("import", "https://jobs.acme.example/stellen/1").code == 1
    assert internet.requests == []


def test_it_keeps_to_a_daily_quota(jobcache, internet, clock):
    internet.boards = {f"{BOARD}{n}": jobs(1) for n in range(3)}
    set_control("family", "greenhouse", stopped=False, daily_requests=2, by="test")

    assert "quota" in jobcache.read(*internet.boards).err
    assert len(jobcache.ads()) == 2

    clock.shift(timedelta(days=1))
    jobcache("run")
    assert (len(jobcache.ads()), len(internet.requests)) == (3, 4)


def test_it_withholds_a_stopped_executor(store):
    set_control("executor", "jina", stopped=True, by="test")

    assert paused_routes()["jina"].message == "Executor jina is stopped."


def test_it_names_what_it_does_not_know(store):
    with pytest.raises(ValueError, match="no family 'monster'"):
        set_control("family", "monster", stopped=True, by="test")

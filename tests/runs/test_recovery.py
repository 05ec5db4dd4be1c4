"""Getting back to work after failures, rests and outages."""

from datetime import timedelta

import httpx
from django.utils import timezone

from runs import broker, planner
from runs.models import LEASE_TIME, Outage, RateKey
from runs.sessions import start_session
from runs.submit import submit_observation
from scraping.contract.messages import Result
from sources import services, switching
from sources.models import JobSource
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply

PAGED = "https://jobs.smartrecruiters.com/acme"
PAGED_API = "https://api.smartrecruiters.com/v1/companies/acme/postings"


def test_it_retries_failed_details_when_asked_to_read_now(jobcache, internet, clock):
    first, second, _ = internet.boards[PAGED] = jobs(3)
    internet.pages = {f"{PAGED_API}/{job.id}": Reply(status=500) for job in (first, second)}
    assert jobcache.read(PAGED).code == 1

    del internet.pages[f"{PAGED_API}/{first.id}"]
    jobcache("run")
    assert len(jobcache.ads()) == 1
    assert jobcache.read().code == 1
    assert len(jobcache.ads()) == 2

    internet.pages.clear()
    services.rerun(JobSource.objects.get(), by="test")
    assert jobcache("run").code == 0
    assert (len(jobcache.ads()), jobcache.source()["state"]) == (3, "ok")


def test_it_forces_a_task_that_has_often_lost_its_holder(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(2)
    jobcache("add", BOARD)
    planner.plan()
    while broker.grant(start_session()):
        clock.shift(LEASE_TIME * 2)
        broker.expire_leases()

    jobcache.read()

    assert len(jobcache.ads()) == 2


def test_it_keeps_a_rest_that_began_while_the_host_was_leased(jobcache, clock):
    jobcache("add", BOARD, f"{BOARD}2")
    planner.plan()
    session = start_session()
    lease = broker.grant(session)
    RateKey.objects.update(cooling_until=timezone.now() + timedelta(hours=1))
    submit_observation(lease.id, session, Result())

    clock.shift(timedelta(minutes=59))
    assert broker.grant(session) is None
    clock.shift(timedelta(minutes=2))
    assert broker.grant(session)


def test_it_reads_a_switched_source_though_its_old_host_rests(jobcache, internet, clock):
    careers = "https://acme.example/jobs"
    internet.pages[careers] = Reply(status=429, headers={"Retry-After": "7200"})
    internet.boards[BOARD] = jobs(2)
    jobcache.read(careers)
    jobcache.read()

    switching.switch(JobSource.objects.get(), services.board_of(BOARD), "test")
    jobcache("run")

    assert len(jobcache.ads()) == 2


def test_it_takes_dead_hosts_for_an_outage_only_once(jobcache, internet, clock):
    internet.sends_etags = True
    dead = {
        "https://jobs.lever.co/acme": "https://api.lever.co/v0/postings/acme",
        "https://jobs.ashbyhq.com/acme": "https://api.ashbyhq.com/posting-api/job-board/acme",
        PAGED: PAGED_API,
    }
    internet.boards = {url: jobs(1) for url in (BOARD, *dead)}
    jobcache.read(*internet.boards)
    internet.pages = {api: httpx.ConnectError("no such host") for api in dead.values()}

    for _ in range(3):
        clock.shift(timedelta(minutes=1))
        jobcache("run", "--force", BOARD)
        jobcache("run", "--force", *dead)

    assert Outage.objects.count() == 1
    assert [source["state"] for source in jobcache.sources()] == ["ok", *["failing"] * 3]


def test_it_follows_a_running_read_with_the_one_asked_for_meanwhile(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(2)
    jobcache("add", BOARD)
    planner.plan()
    session = start_session()
    lease = broker.grant(session)
    services.rerun(JobSource.objects.get(), by="test")
    planner.plan()
    submit_observation(lease.id, session, Result())

    jobcache("run")

    assert len(jobcache.ads()) == 2

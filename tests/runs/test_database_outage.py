"""A worker whose database is gone for a while."""

import subprocess
import time
from datetime import timedelta
from threading import Event

import pytest
from django.db import OperationalError
from django.utils import timezone

from observations import feed
from runs import broker, planner, worker
from runs.models import LEASE_TIME, RateKey, ScrapeEvent
from runs.sessions import end_session, start_session
from scraping.fake import payloads
from tests.support import careers
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply
from tests.support.product import wait_until

API = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
LEVER, LEVER_API = "https://jobs.lever.co/acme", "https://api.lever.co/v0/postings/acme"
PAGED = "https://jobs.smartrecruiters.com/acme"
PAGED_API = "https://api.smartrecruiters.com/v1/companies/acme/postings"


def test_it_keeps_its_results_and_a_429_until_the_database_is_back(installed, internet, postgres):
    installed.env["DATABASE_URL"] = postgres.database()
    installed("add", BOARD, LEVER)
    is_down = Event()
    listing = {"jobs": [payloads.greenhouse("acme", job) for job in jobs(2)]}
    slow_down = Reply(status=429, headers={"Retry-After": "7200"})
    internet.pages[API] = lambda request: is_down.wait(120) and listing
    internet.pages[LEVER_API] = lambda request: is_down.wait(120) and slow_down

    with installed.started("run", stderr=subprocess.PIPE) as process:
        wait_until(lambda: len(internet.requests) == 2, 180)
        postgres.stop()
        is_down.set()
        assert "The database is away" in process.stderr.readline()
        time.sleep(1)
        postgres.start()
        out, _ = process.communicate(timeout=120)

    assert out.startswith("2 new")
    assert "lever.co asked for a rest" in installed("run", "--force", LEVER).err
    assert len(internet.requests) == 2


def test_it_gives_back_a_lease_that_it_could_not_begin(jobcache, internet, monkeypatch):
    internet.boards[BOARD] = jobs(2)
    failures, message_for = [OperationalError("server closed the connection")], worker.message_for

    def failing_once(lease):
        if failures:
            raise failures.pop()
        return message_for(lease)

    monkeypatch.setattr(worker, "message_for", failing_once)
    monkeypatch.setattr(worker.database, "is_away", lambda: True)
    monkeypatch.setattr(worker.database, "wait_for_return", lambda: True)

    assert jobcache.read(BOARD).code == 0
    assert len(jobcache.ads()) == 2


@pytest.fixture
def cut_off(monkeypatch, clock):
    """Keeps the worker's database thread waiting for a whole lease, while a request is answered."""
    is_wanted, is_stuck, sequence = Event(), Event(), feed.sequence

    def stuck():
        if is_wanted.is_set() and not is_stuck.is_set():
            clock.shift(LEASE_TIME)
            is_stuck.set()
            time.sleep(3)
        return sequence()

    def answering(reply):
        def page(request):
            is_wanted.set()
            is_stuck.wait(20)
            time.sleep(1.5)
            return reply

        return page

    monkeypatch.setattr(feed, "sequence", stuck)
    return answering


def test_it_stops_asking_a_host_when_it_cannot_renew_the_lease(jobcache, internet, cut_off):
    listed = internet.boards[PAGED] = jobs(3)
    for job in listed:
        internet.pages[f"{PAGED_API}/{job.id}"] = payloads.smartrecruiters("acme", job)
    details = [f"{PAGED_API}/{job.id}" for job in listed]
    slow = {url: cut_off(internet.pages[url]) for url in details}
    internet.pages |= {
        url: lambda request, url=url, ad=internet.pages[url]: (
            slow[url](request) if len(internet.requests) == 2 else ad
        )
        for url in details
    }

    assert jobcache.read(PAGED).code == 0

    # The first job, and then all three under a new lease.
    assert len(internet.requests) == 1 + 1 + 3
    assert (len(jobcache.ads()), jobcache.source()["state"]) == (3, "ok")


def test_it_heeds_a_429_that_comes_after_its_lease_has_ended(jobcache, internet, cut_off):
    internet.pages[API] = cut_off(Reply(status=429, headers={"Retry-After": "7200"}))

    jobcache.read(BOARD)

    assert len(internet.requests) == 1
    assert ScrapeEvent.objects.get().error_category == "lease_expired"
    assert RateKey.objects.get().cooling_until > timezone.now() + timedelta(hours=1)


def test_it_keeps_a_crawl_delay_after_a_holder_has_died(jobcache, internet, clock, settings):
    internet.pages[f"{careers.SITE}/robots.txt"] = b"User-agent: *\nCrawl-delay: 1"
    internet.pages[careers.LISTING] = "<title>Jobs</title><p>Zurzeit keine offenen Stellen.</p>"
    settings.HOST_SPACING = 0.01
    jobcache.read(careers.LISTING)
    clock.shift(timedelta(days=1))
    planner.plan()
    session = start_session()
    assert broker.grant(session)

    died_at = timezone.now()
    end_session(session, died=True)

    assert RateKey.objects.get().free_at >= died_at + timedelta(seconds=1)

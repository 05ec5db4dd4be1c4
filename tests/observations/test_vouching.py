"""Whose word closes a job, when sources differ or a listing is not whole."""

from datetime import timedelta

import pytest

from observations.models import Ad
from scraping.fake import payloads
from sources import services
from sources.models import JobSource
from tests.support.factories import BOARD, GERMAN, jobs
from tests.support.internet import Reply

API = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
CAREERS = "https://acme.example/jobs"
FEED = "https://acme.example/jobs.rss"


@pytest.fixture
def shared(jobcache, internet, clock):
    """A board's two jobs, which a careers page links to as well."""
    board = internet.boards[BOARD] = jobs(2)
    jobcache.read(BOARD)
    link_to(internet, board)
    jobcache.read(CAREERS)
    assert [source["open_ads"] for source in jobcache.sources()] == [2, 2]
    return board


def link_to(internet, some_jobs):
    links = [(f"{BOARD}/jobs/{job.id}", job.title) for job in some_jobs]
    links += [(f"{CAREERS}/koch-{n}", f"Koch {n}") for n in range(100, 106)]
    items = "".join(f'<li><a href="{url}">{title}</a></li>' for url, title in links)
    internet.pages[CAREERS] = f"<title>Jobs</title><h1>Offene Stellen</h1><ul>{items}</ul>"


def list_in_part(internet, board):
    items = [payloads.greenhouse("acme", job) for job in board]
    internet.pages[API] = {"jobs": items, "meta": {"total": len(items) + 1}}


def test_it_keeps_open_what_a_partial_read_of_its_board_lists(jobcache, internet, shared):
    list_in_part(internet, shared)
    link_to(internet, shared[:1])
    for _ in range(3):
        jobcache.read()

    assert [source["last_read"] for source in jobcache.sources()] == ["partial", "complete"]
    assert jobcache.ads("closed") == []


def test_it_reopens_what_closed_while_its_board_was_paused(jobcache, internet, shared):
    board = JobSource.objects.get(url=BOARD)
    services.pause(board, by="test")
    link_to(internet, shared[:1])
    jobcache.read()
    jobcache.read()
    assert jobcache.titles("closed") == [shared[1].title]

    services.resume(board, by="test")
    jobcache.read()

    assert jobcache.ads("closed") == []


def test_it_ends_the_hold_of_a_board_that_comes_back_in_part(jobcache, internet, clock):
    board = internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD)
    internet.pages[API] = Reply(status=404)
    jobcache.read()
    assert jobcache.source()["state"] == "held"

    list_in_part(internet, board)
    jobcache.read()

    assert jobcache.source()["state"] == "failing"


def test_it_closes_nothing_for_a_feed_that_has_vanished(jobcache, internet, clock):
    [job] = internet.boards[BOARD] = jobs(1)
    item = f"<title>Koch</title><link>{BOARD}/jobs/{job.id}</link>"
    text = f"<description><![CDATA[{GERMAN}]]></description>"
    internet.pages[FEED] = f"<rss><channel><item>{item}{text}</item></channel></rss>"
    jobcache.read(FEED)
    del internet.pages[FEED]

    for _ in range(3):
        jobcache.read()
        clock.shift(timedelta(hours=25))

    assert (jobcache.source()["state"], Ad.objects.get().status) == ("failing", "open")


def test_it_takes_no_broken_listing_as_a_jobs_own_word(jobcache, internet, clock):
    url = "https://jobs.ashbyhq.com/acme"
    first, second = internet.boards[url] = jobs(2)
    jobcache.read(url)
    api = "https://api.ashbyhq.com/posting-api/job-board/acme"
    internet.pages[api] = {"jobs": [payloads.ashby("acme", first), {"title": second.title}]}
    jobcache.read()
    clock.shift(timedelta(hours=25))
    jobcache("run")
    assert jobcache.ads("closed") == []

    internet.pages[api] = {"jobs": [payloads.ashby("acme", first)]}
    clock.shift(timedelta(hours=1))
    jobcache("run")
    assert jobcache.titles("closed") == [second.title]

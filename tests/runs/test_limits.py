"""Values that no column can hold."""

from scraping.fake import payloads
from tests.support.factories import BOARD, jobs


def test_it_refuses_a_host_name_that_cannot_exist(jobcache):
    done = jobcache("add", f"https://{'a.' * 150}example/jobs")

    assert (done.code, jobcache.sources()) == (1, [])
    assert "longer than" in done.err


def test_it_keeps_the_jobs_of_a_listing_with_an_absurd_total(jobcache, internet):
    listing = {"jobs": [payloads.greenhouse("acme", *jobs(1))], "meta": {"total": 10**30}}
    internet.pages["https://boards-api.greenhouse.io/v1/boards/acme/jobs"] = listing
    jobcache.read(BOARD)

    assert (len(jobcache.ads()), jobcache.source()["last_read"]) == (1, "partial")

from datetime import timedelta

import pytest

from scraping.fake import payloads
from sources import services
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply
from tests.support.pages import SITE, job_page, listing

API = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
JOB = f"{SITE}/stellen/koch"


@pytest.fixture
def wait(jobcache, internet, clock):
    """Runs what is due every six hours, and gives the requests of that time."""

    def wait(hours):
        internet.requests.clear()
        for _ in range(hours // 6):
            clock.shift(timedelta(hours=6))
            jobcache("run")
        return internet.urls

    return wait


def test_it_checks_the_ads_of_a_source_that_fails_for_good(jobcache, internet, wait):
    stays, refused, gone = internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD)
    internet.boards[BOARD] = [stays]
    internet.pages = {API: Reply(status=403), f"{API}/{refused.id}": Reply(status=403)}

    assert not any(url.startswith(f"{API}/") for url in wait(18))
    wait(6)
    assert jobcache.titles("closed") == [gone.title]

    asked = " ".join(wait(48))
    assert [asked.count(f"{API}/{job.id}?") for job in (stays, refused)] == [2, 2]
    assert jobcache.titles("closed") == [gone.title]


def test_it_reopens_what_expired_while_its_board_could_not_be_read(jobcache, internet, wait):
    [job] = jobs(1)
    record = payloads.greenhouse("acme", job) | {"application_deadline": "2027-01-31T00:00:00Z"}
    internet.pages = {f"{API}/{job.id}": record, API: {"jobs": [record]}}
    jobcache.read(BOARD)

    internet.pages[API] = Reply(status=403)
    wait(24)
    assert jobcache.titles() == []

    internet.pages[API] = {"jobs": [record]}
    wait(6)
    assert jobcache.titles() == [job.title]


def test_it_asks_a_board_that_refuses_once_for_a_batch_of_jobs(jobcache, internet, wait):
    internet.boards["https://jobs.ashbyhq.com/acme"] = jobs(5)
    jobcache.read("https://jobs.ashbyhq.com/acme")
    internet.pages["https://api.ashbyhq.com/posting-api/job-board/acme"] = Reply(status=403)

    assert len(wait(24)) == 4 + 1
    assert len(jobcache.ads()) == 5


@pytest.mark.parametrize("paused", [1, 2])
def test_it_checks_a_shared_job_until_all_its_sources_are_paused(
    jobcache, internet, clock, wait, paused
):
    urls = [f"{SITE}/stellen", f"{SITE}/karriere"]
    internet.pages = dict.fromkeys(urls, listing({JOB: "Koch"})) | {JOB: job_page("Koch")}
    for url in urls:
        jobcache.read(url)
    internet.pages[JOB] = job_page("Chefkoch")

    for url in urls[:paused]:
        services.pause(services.find_source(url), by="tests")
    clock.shift(timedelta(days=8))
    wait(6)
    assert jobcache.titles() == ["Chefkoch" if paused == 1 else "Koch"]

from datetime import timedelta

import pytest

from observations.models import Ad, Observation
from scraping.fake import payloads
from sources import services
from sources.models import JobSource
from tests.support.factories import BOARD, FRENCH, jobs
from tests.support.internet import Reply

API = "https://boards-api.greenhouse.io/v1/boards/acme/jobs"
PAGED = "https://jobs.smartrecruiters.com/acme"


@pytest.fixture
def board(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD)
    return internet.boards[BOARD]


@pytest.fixture
def big_board(board, jobcache):
    board += jobs(37)
    jobcache.read()
    return board


def test_it_closes_a_removed_job_even_when_the_second_read_is_a_304(jobcache, internet, board):
    internet.sends_etags = True
    removed = board.pop()
    jobcache.read()
    assert jobcache.titles("closed") == []

    done = jobcache.read()

    assert internet.statuses[-1] == 304
    assert "1 closed" in done.out
    assert jobcache.titles("closed") == [removed.title]
    assert jobcache.source()["open_ads"] == 2


def test_it_keeps_the_time_at_which_a_closed_job_was_last_listed(jobcache, board, clock):
    board.pop()
    for _ in range(2):
        clock.shift(timedelta(days=1))
        jobcache.read()

    [ad] = jobcache.ads("closed")
    assert (ad["last_seen"][:10], ad["closed_at"][:10]) == ("2027-03-01", "2027-03-03")


def test_it_counts_only_misses_in_a_row(jobcache, board):
    for _ in range(2):
        job = board.pop()
        jobcache.read()
        board.append(job)
        jobcache.read()

    assert not Observation.objects.exclude(kind="opened").exists()


def test_it_reopens_a_job_that_is_listed_again(jobcache, board):
    job = board.pop()
    jobcache.read()
    jobcache.read()
    [closed] = jobcache.ads("closed")
    board.append(job)
    jobcache.read()

    assert jobcache.source()["open_ads"] == 3
    kinds = Observation.objects.filter(ad=closed["ad_id"]).order_by("number")
    assert [row.kind for row in kinds] == ["opened", "closed", "reopened"]


def test_it_closes_the_last_jobs_of_a_small_board(jobcache, board):
    board.clear()
    jobcache.read()
    jobcache.read()

    assert jobcache.ads() == []


def test_it_holds_a_large_drop_for_a_day(jobcache, big_board, clock):
    del big_board[12:]
    for _ in range(4):
        jobcache.read()
        assert (jobcache.source()["state"], jobcache.source()["open_ads"]) == ("held", 40)
        clock.shift(timedelta(hours=7))

    jobcache.read()

    assert (jobcache.source()["state"], jobcache.source()["open_ads"]) == ("ok", 12)


def test_it_holds_a_board_that_swaps_all_its_jobs(jobcache, big_board):
    big_board[:] = jobs(50)
    for _ in range(3):
        jobcache.read()

    assert (jobcache.source()["state"], jobcache.source()["open_ads"]) == ("held", 90)


def test_it_lifts_the_hold_when_the_jobs_return(jobcache, big_board):
    everything = big_board[:]
    big_board.clear()
    jobcache.read()
    jobcache.read()
    big_board[:] = everything
    jobcache.read()

    assert (jobcache.source()["state"], jobcache.ads("closed")) == ("ok", [])


def test_it_closes_a_drop_that_the_operator_confirms(jobcache, big_board):
    del big_board[5:]
    jobcache.read()

    services.confirm_drop(JobSource.objects.get(), by="test")
    jobcache("run")

    assert jobcache.source()["open_ads"] == 5


def test_it_holds_a_missing_board_for_a_day(jobcache, internet, board, clock):
    del internet.boards[BOARD]
    jobcache.read()
    jobcache.read()
    assert (jobcache.source()["state"], jobcache.source()["open_ads"]) == ("held", 3)

    clock.shift(timedelta(hours=25))
    jobcache("run")
    assert (jobcache.source()["state"], jobcache.source()["open_ads"]) == ("failing", 0)


def test_it_doubts_an_empty_answer_that_an_unknown_board_would_give(jobcache, internet):
    internet.boards[PAGED] = []
    jobcache.read(PAGED)
    assert "Empty or unknown board" in jobcache.source()["error"]

    internet.boards[PAGED] = jobs(2)
    jobcache.read()
    internet.boards[PAGED] = []
    jobcache.read()
    jobcache.read()
    assert (jobcache.source()["state"], jobcache.source()["open_ads"]) == ("held", 2)


def test_it_checks_the_jobs_that_partial_reads_leave_out(jobcache, internet, board, clock):
    first, _, gone = board
    internet.pages[API] = {"jobs": [payloads.greenhouse("acme", first)], "meta": {"total": 3}}
    board.remove(gone)
    jobcache.read()

    clock.shift(timedelta(hours=25))
    jobcache("run")

    assert jobcache.titles("closed") == [gone.title]


def test_it_checks_an_import_daily_until_it_is_gone(jobcache, internet, clock):
    [job] = internet.boards[BOARD] = jobs(1)
    assert jobcache("import", f"{BOARD}/jobs/{job.id}").code == 0

    for answer, status in [
        (None, "open"),
        (Reply(status=429), "open"),
        (Reply(status=403), "open"),
        (Reply(status=404), "closed"),
    ]:
        internet.pages[f"{API}/{job.id}"] = answer
        internet.requests.clear()
        clock.shift(timedelta(hours=25))
        jobcache("run")
        assert (len(internet.requests), Ad.objects.get().status) == (1, status)


def test_it_lets_a_listing_outweigh_a_past_deadline(jobcache, internet, clock):
    [job] = jobs(1)
    payload = payloads.greenhouse("acme", job) | {"application_deadline": "2027-01-31T00:00:00Z"}
    internet.pages = {f"{API}/{job.id}": payload, API: {"jobs": [payload]}}

    jobcache("import", f"{BOARD}/jobs/{job.id}")
    assert Ad.objects.get().close_reason == "expired"

    jobcache.read(BOARD)
    jobcache("import", f"{BOARD}/jobs/{job.id}")
    assert Ad.objects.get().status == "open"


def test_it_wants_a_second_404_for_a_job_that_is_still_listed(jobcache, internet, clock):
    [job] = internet.boards[PAGED] = jobs(1)
    jobcache.read(PAGED)
    internet.pages[f"https://api.smartrecruiters.com/v1/companies/acme/postings/{job.id}"] = Reply(
        status=404
    )

    for wait, status in [(timedelta(days=7), "open"), (timedelta(minutes=6), "closed")]:
        clock.shift(wait)
        jobcache("run")
        assert Ad.objects.get().status == status


def test_it_checks_what_a_changed_setting_leaves_out(jobcache, internet, board):
    internet.pages[API] = {"jobs": [payloads.greenhouse("acme", board[0])]}
    services.reconfigure(JobSource.objects.get(), by="test", max_pages=5)
    for _ in range(3):
        jobcache.read()

    assert (len(jobcache.ads()), jobcache.source()["open_ads"]) == (3, 1)
    assert sum(url.startswith(f"{API}/") for url in internet.urls) == 2


def test_it_keeps_translations_open_when_a_feed_cannot_show_them(jobcache, internet):
    board = "https://acme.recruitee.com"
    [job] = internet.boards[board] = jobs(1, translations={"fr": {"description": FRENCH}})
    jobcache.read(board)
    internet.pages[f"{board}/api/offers/"] = Reply(status=401)
    internet.pages[f"{board}/api/feeds/offers.xml"] = (
        f"<offers><offer><id>{job.id}</id><slug>job-{job.id}</slug><title>Neu</title>"
        f"<description><![CDATA[{job.text}]]></description></offer></offers>"
    )
    jobcache.read()

    assert jobcache.titles() == ["Neu", job.title]

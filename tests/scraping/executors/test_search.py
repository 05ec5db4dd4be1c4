from datetime import timedelta

import pytest

from runs.previews import ask_for_preview
from runs.routing import credits_left
from scraping.urls import BadURL
from sources.models import JobSource
from sources.services import add_source, board_of, reconfigure
from tests.support.factories import BOARD, jobs
from tests.support.services import firecrawl_error

SEARCH = "search:koch bern"


@pytest.fixture
def job(internet, cloud, local):
    found, _ = internet.boards[BOARD] = jobs(2)
    cloud.hits = local.hits = [f"{BOARD}/jobs/{found.id}?gh_src=google"]
    return found


@pytest.mark.parametrize("name", ["cloud", "hybrid"])
def test_it_reads_hits_through_their_ats(jobcache, mode, cloud, local, job, name):
    mode(name)
    assert jobcache.read(SEARCH).code == 0
    assert (jobcache.titles(), jobcache.source()["last_read"]) == ([job.title], "partial")
    [call] = cloud.calls()
    assert (call["query"], call["tbs"], call["limit"]) == ("koch bern", "qdr:w", 10)
    assert {"jobs.lever.co", "job-boards.greenhouse.io"} <= set(call["includeDomains"])
    assert "scrapeOptions" not in call
    assert (credits_left(), local.requests) == (98, [])


def test_it_takes_only_live_jobs(jobcache, internet, mode, cloud, job):
    mode("cloud")
    cloud.hits += [
        BOARD,
        f"{BOARD}/jobs/999999",
        "https://boards.greenhouse.io/embed/job_board?for=acme",
        "https://recruitee.com/blog/how-to-hire",
        "https://www.example.ch/jobs/4711",
        "javascript:alert(1)",
    ]
    assert jobcache.read(SEARCH).code == 0
    assert jobcache.titles("all") == [job.title]
    assert len(internet.requests) == 2


def test_it_searches_once_a_day_whatever_the_operator_does(jobcache, mode, cloud, job, clock):
    mode("cloud")
    jobcache.read(SEARCH)
    jobcache("run", "--force", SEARCH)
    reconfigure(JobSource.objects.get(), by="test", max_pages=2)
    clock.shift(timedelta(hours=23))
    jobcache.read()
    assert len(cloud.calls()) == 1
    clock.shift(timedelta(hours=2))
    cloud.hits = []
    jobcache.read()
    assert (len(cloud.calls()), jobcache.titles()) == (2, [job.title])


def test_it_gives_one_ad_for_a_hit_that_a_board_lists(jobcache, mode, job):
    mode("cloud")
    jobcache.read(SEARCH, BOARD)
    assert len(jobcache.ads("all")) == 2


def test_it_searches_locally_only_when_told_that_it_can(jobcache, mode, cloud, job):
    assert "FIRECRAWL_API_KEY" in jobcache.read(SEARCH).err
    mode("local")
    assert "FIRECRAWL_LOCAL_SEARCH" in jobcache.read().err
    mode("local", FIRECRAWL_LOCAL_SEARCH=True)
    assert jobcache.read().code == 0
    assert (jobcache.titles(), cloud.requests) == ([job.title], [])


@pytest.mark.parametrize("status", [401, 402, 429, 500])
def test_it_searches_again_after_a_failure(jobcache, mode, cloud, job, clock, status):
    mode("cloud")
    cloud.failure = firecrawl_error(status)
    assert jobcache.read(SEARCH).code == 1
    cloud.failure = None
    clock.shift(timedelta(hours=2))
    jobcache.read()
    assert jobcache.titles() == [job.title]


def test_it_keeps_the_reserve(jobcache, mode, cloud):
    mode("cloud")
    cloud.credits = 51
    assert "FIRECRAWL_CREDIT_RESERVE" in jobcache.read(SEARCH).err
    assert cloud.calls() == []


def test_it_tells_queries_apart_by_meaning(store):
    def is_new(text):
        return add_source(text, by="test")[1]

    assert all(
        map(is_new, ["search:a OR b", "search:a or b", "search:c#", "search:c", "search:c?"])
    )
    assert not is_new("  Search:  A  OR\tB ")


@pytest.mark.parametrize("text", ["search:", "search:  ", "search:a\x00b", "search:" + "a" * 301])
def test_it_refuses_what_is_no_query(store, text):
    with pytest.raises(BadURL):
        add_source(text, by="test")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (None, "set FIRECRAWL_API_KEY"),
        ("cloud", "Preview for 2 credits"),
        ("local", "1 job"),
    ],
)
def test_it_previews_for_free_or_says_why_not(
    jobcache, mode, cloud, job, operator, client, name, shown
):
    if name:
        mode(name, FIRECRAWL_LOCAL_SEARCH="true")
    key = ask_for_preview(board_of(SEARCH))
    jobcache("run")
    client.force_login(operator)
    page = client.get(f"/sources/preview/{key}/").text
    assert shown in page
    assert ("No preview" in page) == (name != "local")
    assert cloud.calls() == []

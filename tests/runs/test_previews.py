import json
from datetime import timedelta

from django.utils import timezone

from observations.models import Ad, Job
from runs.models import RateKey, ScrapeEvent
from runs.previews import ask_for_preview, find_preview, withdraw_preview
from scraping import adapters
from sources.models import JobSource
from tests.support.factories import BOARD, GERMAN, jobs
from tests.support.servers import handler_for, serving

CAREERS = "https://acme.example/jobs"


def preview(jobcache, url=BOARD):
    key = ask_for_preview(adapters.board_for(url))
    jobcache("run")
    return find_preview(key).input.get("found")


def test_it_shows_jobs_and_stores_none(jobcache, internet, tmp_path):
    internet.boards[BOARD] = jobs(30, title="Köchin")
    found = preview(jobcache)
    assert found["listed"] == 30
    assert [job["title"] for job in found["jobs"]] == ["Köchin"] * 8
    assert [model.objects.count() for model in (Ad, Job, JobSource)] == [0, 0, 0]
    assert not (tmp_path / "evidence").exists()
    assert ScrapeEvent.objects.get().requests == 1


def test_it_names_what_went_wrong(jobcache):
    assert preview(jobcache)["problem"]["category"] == "missing_board"


def test_it_opens_a_few_links_of_a_careers_page(jobcache, internet):
    links = "".join(f'<li><a href="/jobs/koch-{n}">Koch {n}</a></li>' for n in range(100, 105))
    internet.pages[CAREERS] = (
        f"<title>Offene Stellen</title><h1>Offene Stellen</h1><ul>{links}</ul>"
    )
    posting = json.dumps({"@type": "JobPosting", "title": "Koch", "description": GERMAN * 5})
    for n in range(100, 105):
        internet.pages[f"{CAREERS}/koch-{n}"] = (
            f'<script type="application/ld+json">{posting}</script>'
        )
    found = preview(jobcache, CAREERS)
    assert [job.get("title") for job in found["jobs"]] == ["Koch", "Koch", None, None, None]
    assert not Job.objects.exists()


def test_it_obeys_robots(jobcache, internet):
    internet.pages["https://acme.example/robots.txt"] = "User-agent: *\nDisallow: /jobs"
    assert preview(jobcache, CAREERS)["problem"]["category"] == "robots"
    assert internet.urls == ["https://acme.example/robots.txt"]


def test_it_keeps_to_the_address_guard(jobcache, internet, settings):
    settings.PROVIDERS = "scraping.fetch.providers.real"
    with serving(handler_for(internet.reply)) as own_server:
        assert preview(jobcache, own_server)["problem"]["category"] == "not_permitted"
    assert internet.requests == []


def test_it_waits_for_a_host_that_asked_for_a_rest(jobcache, internet):
    later = timezone.now() + timedelta(hours=1)
    key = adapters.rate_key(adapters.board_for(BOARD))
    RateKey.objects.create(key=key, free_at=later, cooling_until=later)
    assert preview(jobcache) is None
    assert internet.requests == []


def test_it_makes_no_request_once_withdrawn(jobcache, internet):
    withdraw_preview(ask_for_preview(adapters.board_for(BOARD)))
    jobcache("run")
    assert internet.requests == []

import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from observations import evidence
from observations import replay as stored
from observations.models import Ad, Job, ObjectRef, Observation, Presence
from runs import broker
from runs.messages import message_for
from runs.models import RateKey, Replay
from runs.providers import open_providers
from runs.replay import ONLY_REPLAYS, start_replay
from runs.sessions import start_session
from runs.submit import submit_observation
from scraping import adapters
from scraping.execute import execute
from sources.models import JobSource, OperatorAction
from tests.support.factories import BOARD, FRENCH, jobs
from tests.support.private import job_page
from tests.support.product import cell

OTHER = "https://jobs.lever.co/acme"


@pytest.fixture
def new_rule(monkeypatch):
    """From now on, a family's parser changes each posting."""

    def install(family="greenhouse", change=None):
        adapter = type(adapters.get(family))
        parse = adapter.parse
        change = change or (lambda posting: replace(posting, department=f"Team {posting.title}"))
        monkeypatch.setattr(adapter, "parse", lambda *given: list(map(change, parse(*given))))
        monkeypatch.setattr(adapter, "version", adapter.version + 1)

    return install


@pytest.fixture
def board(jobcache, internet):
    internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD)
    return internet.boards[BOARD]


def rows(*models):
    return [list(model.objects.order_by("pk").values()) for model in models]


def departments(jobcache, status="open"):
    return [cell(ad, "department") for ad in jobcache.ads(status)]


def test_it_shows_what_would_change_and_writes_nothing(jobcache, board, new_rule):
    new_rule()
    before = rows(Ad, Job, Observation, ObjectRef)
    done = jobcache("replay")
    assert "department: 3" in done.out
    assert f'null -> "Team {board[0].title}"' in done.out
    assert "3 ads would change" in done.err
    assert rows(Ad, Job, Observation, ObjectRef) == before


def test_it_applies_a_rule_without_a_fetch_and_as_of_the_fetch(
    jobcache, internet, board, new_rule, clock, api
):
    new_rule()
    clock.shift(timedelta(days=3))
    internet.requests.clear()
    before, seen = rows(Presence, Job), [ad["last_seen"] for ad in jobcache.ads()]
    assert "3 ads changed" in jobcache("replay", "--apply").err

    ad = jobcache.ads()[0]
    assert ad["fields"]["department"]["observed_at"] == ad["fields"]["title"]["observed_at"]
    assert api(f"ads/{ad['ad_id']}/history").json()[-1]["cause"] == "replay"
    assert (rows(Presence, Job), internet.requests) == (before, [])
    assert [ad["last_seen"] for ad in jobcache.ads()] == seen
    assert OperatorAction.objects.filter(action="replay").count() == 1
    assert "0 ads changed" in jobcache("replay", "--apply").err


def test_it_reads_the_newest_payload_and_reopens_nothing(jobcache, internet, board, new_rule):
    internet.boards[BOARD] = [replace(board[0], title="Köchin")]
    jobcache.read()
    jobcache.read()
    new_rule()
    jobcache("replay", "--apply")
    assert departments(jobcache) == ["Team Köchin"]
    assert all(departments(jobcache, "closed"))


def test_it_keeps_to_one_source_even_if_that_is_paused(jobcache, internet, board, new_rule):
    internet.boards[OTHER] = jobs(2)
    jobcache.read(OTHER)
    JobSource.objects.update(paused=True)
    new_rule("greenhouse")
    new_rule("lever")
    assert "2 jobs: 2 ads changed" in jobcache("replay", OTHER, "--apply").err
    assert jobcache("replay", "https://nowhere.example").code == 2


def test_it_corrects_the_language_of_a_page_that_was_checked_since(jobcache, internet, new_rule):
    url = "https://acme.example/jobs/41"
    internet.pages[url] = job_page()
    jobcache("import", url)
    jobcache("import", url)
    new_rule("page", lambda posting: replace(posting, description=FRENCH))
    assert '"de" -> "fr"' in jobcache("replay", "--apply").out
    assert [ad["language"] for ad in jobcache.ads()] == ["fr"]


def test_it_opens_a_bundle_once_per_task(jobcache, internet, new_rule, monkeypatch):
    internet.boards[BOARD] = jobs(7)
    jobcache.read(BOARD)
    opened, read = [], evidence.read_bundle
    monkeypatch.setattr(evidence, "read_bundle", lambda name: opened.append(name) or read(name))
    monkeypatch.setattr(stored, "MOST_JOBS", 3)
    new_rule()
    assert "7 jobs: 7 ads changed" in jobcache("replay", "--apply").err
    assert len(opened) == 3


def test_it_goes_on_past_lost_evidence(jobcache, internet, board, new_rule, tmp_path):
    shutil.rmtree(tmp_path / "evidence")
    internet.boards[BOARD] = board + jobs(1)
    jobcache.read()
    new_rule()
    assert "1 ads changed, 3 payloads lost" in jobcache("replay", "--apply").err
    assert len(jobcache.ads()) == 4


def test_it_keeps_the_values_that_a_broken_rule_cannot_read(jobcache, board, new_rule):
    before = jobcache.ads()
    new_rule(change=lambda posting: {}["missing"])
    done = jobcache("replay", "--apply")
    assert (done.code, jobcache.ads()) == (1, before)
    assert "3 unreadable" in done.err


def test_it_does_not_wait_for_a_host_that_rests(jobcache, board, new_rule):
    later = timezone.now() + timedelta(hours=1)
    RateKey.objects.update(free_at=later, cooling_until=later)
    new_rule()
    assert "3 ads changed" in jobcache("replay", "--apply").err


def test_it_yields_to_a_fetch_that_overtakes_it(jobcache, internet, board, new_rule):
    new_rule()
    start_replay(None, is_dry=False, by="test")
    session = start_session()
    lease = broker.grant(session, ONLY_REPLAYS)
    result = execute(message_for(lease), open_providers())
    internet.boards[BOARD] = [replace(job, title="Köchin") for job in board]
    jobcache("run", "--force", BOARD)

    submit_observation(lease.id, session, result)
    assert jobcache.titles() == ["Köchin"] * 3
    assert Replay.objects.get().finished_at

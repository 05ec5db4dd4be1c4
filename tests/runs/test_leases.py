from datetime import timedelta

import pytest
from django.utils import timezone

from observations.models import Ad, Job, Observation, Presence, Read
from runs import broker, planner
from runs.messages import message_for
from runs.models import LEASE_TIME, Lease, Priority, ScrapeEvent, Task
from runs.policy import Refused
from runs.sessions import start_session
from runs.submit import submit_observation
from scraping.contract.messages import Message, Result
from scraping.execute import execute
from sources import services
from sources.models import JobSource
from tests.support.factories import BOARD, jobs


@pytest.fixture
def session(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(3)
    jobcache("add", BOARD)
    planner.plan()
    return start_session()


def run(lease, internet):
    """Through JSON both ways, as on a remote device."""
    message = Message.model_validate_json(message_for(lease).model_dump_json())
    return Result.model_validate_json(execute(message, internet.providers()).model_dump_json())


def rows():
    models = (Ad, Job, Observation, Presence, Read, ScrapeEvent, Task, JobSource)
    return [list(model.objects.order_by("pk").values()) for model in models]


def test_it_changes_nothing_on_a_repeated_submit(session, internet):
    lease = broker.grant(session)
    result = run(lease, internet)
    assert submit_observation(lease.id, session, result).tally["new"] == 3
    before = rows()

    assert not submit_observation(lease.id, session, result).tally

    assert rows() == before


def test_it_refuses_an_expired_lease_and_hands_the_task_on(session, internet, clock):
    slow = broker.grant(session)
    result = run(slow, internet)
    clock.shift(LEASE_TIME)

    with pytest.raises(Refused):
        submit_observation(slow.id, session, result)
    assert broker.heartbeat(session) == set()
    broker.expire_leases()
    other = start_session()
    second = broker.grant(other)
    with pytest.raises(Refused):
        submit_observation(slow.id, session, result)

    assert (second.task, Ad.objects.count()) == (slow.task, 0)
    assert submit_observation(second.id, other, run(second, internet)).tally["new"] == 3
    assert [event.error_category for event in ScrapeEvent.objects.order_by("at")] == [
        "lease_expired",
        "",
    ]


def test_it_keeps_a_slow_task_with_its_holder_while_the_heart_beats(session, internet, clock):
    lease = broker.grant(session)
    for _ in range(3):
        clock.shift(timedelta(seconds=30))
        assert broker.heartbeat(session) == {lease.id}
        broker.expire_leases()
        assert broker.grant(start_session()) is None

    assert submit_observation(lease.id, session, run(lease, internet)).tally["new"] == 3


def test_it_refuses_the_lease_of_another(session, internet):
    lease = broker.grant(session)
    with pytest.raises(Refused):
        submit_observation(lease.id, start_session(), run(lease, internet))


def test_it_refuses_an_ad_of_another_board(session, internet):
    lease = broker.grant(session)
    result = run(lease, internet)
    forged = result.model_dump_json().replace("io/acme/jobs", "io/victim/jobs")
    result = Result.model_validate_json(forged)
    result.progress.listed = {sighting.job.id for sighting in result.sightings}

    with pytest.raises(Refused, match="lies outside"):
        submit_observation(lease.id, session, result)
    assert not Job.objects.exists()


def test_it_refuses_a_field_outside_the_vocabulary(session, internet):
    text = run(broker.grant(session), internet).model_dump_json()
    with pytest.raises(ValueError, match="notes"):
        Result.model_validate_json(text.replace('"company":', '"notes":'))


def test_it_clamps_the_fetch_time_to_the_lease(session, internet):
    lease = broker.grant(session)
    result = run(lease, internet)
    result.readings[0].fetched_at += timedelta(days=400)
    submit_observation(lease.id, session, result)

    assert all(lease.granted_at <= job.fetched_at <= timezone.now() for job in Job.objects.all())


def test_it_frees_a_host_only_after_its_spacing(session, jobcache, internet, settings, clock):
    settings.HOST_SPACING = 20
    jobcache("add", f"{BOARD}-2")
    planner.plan()
    lease = broker.grant(session)
    assert broker.grant(session) is None

    submit_observation(lease.id, session, run(lease, internet))
    clock.shift(timedelta(seconds=15))
    assert broker.grant(session) is None
    clock.shift(timedelta(seconds=5))
    assert broker.grant(session)


def test_it_counts_a_results_wait_towards_the_spacing(session, jobcache, internet, settings, clock):
    settings.HOST_SPACING = 20
    jobcache("add", f"{BOARD}-2")
    planner.plan()
    lease = broker.grant(session)
    result, ended_at = run(lease, internet), timezone.now()

    clock.shift(timedelta(seconds=10))
    submit_observation(lease.id, session, result, quiet_since=ended_at)
    clock.shift(timedelta(seconds=5))
    assert broker.grant(session) is None
    clock.shift(timedelta(seconds=5))
    assert broker.grant(session)


def test_it_lets_a_rerun_overtake_5000_queued_details(session):
    source = JobSource.objects.get()
    Task.objects.all().delete()
    planner.queue(
        [
            Task(
                kind="fetch_detail",
                input_key=str(n),
                source=source,
                rate_key_id="greenhouse.io",
                priority=Priority.DETAIL,
            )
            for n in range(5000)
        ]
    )

    services.rerun(source, by="test")
    services.rerun(source, by="test")
    planner.plan()

    assert broker.grant(session).task.kind == "discover"
    assert Task.objects.count() == 5001


def test_it_leases_nothing_of_a_paused_source(session):
    source = JobSource.objects.get()
    services.pause(source, by="test")
    assert (broker.grant(session), broker.has_work()) == (None, False)

    services.resume(source, by="test")
    assert broker.grant(session)


def test_it_drops_a_read_made_under_settings_that_have_changed(session, jobcache, internet):
    lease = broker.grant(session)
    result = run(lease, internet)
    services.reconfigure(JobSource.objects.get(), by="test", max_pages=1)
    planner.plan()

    assert not submit_observation(lease.id, session, result).tally
    assert jobcache("run").out.startswith("3 new")


def test_it_backs_off_from_a_task_that_keeps_losing_its_holder(session, clock):
    for _ in range(3):
        assert broker.grant(session)
        clock.shift(LEASE_TIME)
        broker.expire_leases()

    assert broker.grant(session) is None
    assert JobSource.objects.get().error_category == "lease_expired"
    clock.shift(timedelta(minutes=5))
    assert broker.grant(session)


def test_it_renews_its_leases_while_it_starts_many_tasks(jobcache, internet, clock, monkeypatch):
    def slowly(lease):
        clock.shift(LEASE_TIME / 3)
        return message_for(lease)

    boards = [BOARD, "https://jobs.lever.co/acme", "https://jobs.ashbyhq.com/acme"]
    boards += ["https://acme.recruitee.com"]
    internet.boards |= {board: jobs(1) for board in boards}
    monkeypatch.setattr("runs.worker.message_for", slowly)

    assert jobcache.read(*boards).code == 0
    assert list(ScrapeEvent.objects.values_list("error_category", flat=True)) == [""] * 4


def test_it_starts_no_lease_that_ran_out_while_it_stalled(jobcache, internet, clock, monkeypatch):
    was_current = []

    def stall_once(lease):
        was_current.append(Lease.objects.get(pk=lease.pk).expires_at > timezone.now())
        if len(was_current) == 1:
            clock.shift(LEASE_TIME * 2)
        return message_for(lease)

    monkeypatch.setattr("runs.worker.message_for", stall_once)
    jobcache.read(*(f"https://firm{n}.example/jobs" for n in range(6)))

    assert was_current == [True] * 7


def test_it_grants_the_most_urgent_task_of_each_host_while_there_is_room(jobcache, internet):
    count = broker.CLAIMS_AT_ONCE + 10
    urls = [f"https://firm{n}.example/{page}" for n in range(count) for page in ("jobs", "lehre")]
    jobcache("add", *urls)
    planner.plan()
    Task.objects.update(priority=Priority.DETAIL)
    Task.objects.filter(source__url__endswith="lehre").update(priority=Priority.LISTING)
    session = start_session()

    first = list(broker.grants(session, broker.EVERYTHING, count - 3))
    rest = list(broker.grants(session, broker.EVERYTHING, count))

    assert (len(first), len(rest)) == (count - 3, 3)
    assert {lease.task.source.url for lease in first + rest} == set(urls[1::2])
    assert Task.objects.filter(state=Task.State.LEASED).count() == count

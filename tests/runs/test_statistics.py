from datetime import date, timedelta
from uuid import uuid4

from django.utils import timezone

from runs import planner
from runs.models import DayTotal, Rollup, ScrapeEvent, Task, Trend
from runs.statistics.prices import cost_of
from runs.statistics.rollup import days_until, midnight, roll_up
from runs.statistics.trends import collapses, open_ads_on
from scraping.contract.routing import Route, rate_key_of
from sources.models import Binding, JobSource
from tests.support.factories import BOARD, GERMAN, jobs


def totals():
    recent = DayTotal.objects.filter(attempts__gt=0).order_by("day")
    return list(recent.values_list("open_ads", "new", "closed", "attempts"))


def test_it_counts_each_change_once_and_on_its_day(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(5)
    jobcache.read(BOARD)
    roll_up()
    roll_up()
    clock.shift(timedelta(days=1))
    internet.boards[BOARD][:2] = jobs(1)
    jobcache.read()
    jobcache.read()
    clock.shift(timedelta(days=2))
    roll_up()
    assert totals() == [(5, 5, 0, 1), (None, 1, 2, 2)]
    assert DayTotal.objects.get(day=timezone.localdate()).open_ads == 4
    days = days_until(timezone.localdate(), 5)
    assert open_ads_on(days, Trend.objects.get().counts) == [None, 5, 5, 5, 4]


def test_it_carries_a_count_from_before_the_window():
    assert open_ads_on(days_until(date(2027, 3, 1), 2), {"2026-01-01": 7}) == [7, 7]


def test_it_sums_errors_routes_and_freshness(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD, f"{BOARD}-typo")
    roll_up()
    today = DayTotal.objects.get(day=timezone.localdate())
    assert (today.errors, today.routes) == ({"missing_board": 1}, {"api": 1})
    assert Rollup.objects.values_list("figures__fresh", "figures__sources").get() == (1, 2)
    clock.shift(timedelta(hours=7))
    roll_up()
    assert Rollup.objects.get().figures["fresh"] == 0


def test_it_notices_a_field_that_collapses(jobcache, internet, clock):
    internet.boards[BOARD] = jobs(6, text=f"{GERMAN}<p>Pensum 80-100%</p>")
    jobcache.read(BOARD)
    roll_up()
    assert collapses(Trend.objects.get(), timezone.localdate()) == []
    clock.shift(timedelta(days=1))
    for job in internet.boards[BOARD][1:]:
        job.text = GERMAN
    jobcache.read()
    roll_up()
    assert collapses(Trend.objects.get(), timezone.localdate()) == [("workload", 100, 17)]


def test_it_tells_when_a_host_cannot_meet_its_targets(jobcache, settings):
    jobcache("add", *(f"{BOARD}{n}" for n in range(4)))
    Binding.objects.update(freshness=timedelta(minutes=1))
    settings.HOST_SPACING = 30
    planner.plan()
    roll_up()
    [host] = Rollup.objects.get().figures["hosts"]
    assert (host["tasks"], host["seconds"], host["load"]) == (4, 120, 2)


def attempt(**values):
    return ScrapeEvent.objects.create(lease_id=uuid4(), **{"kind": "discover"} | values)


def test_it_counts_an_attempt_that_was_committed_after_midnight(store, clock):
    day = timezone.localdate()
    clock.move_to(midnight(day + timedelta(1)) + timedelta(seconds=1))
    roll_up()
    attempt(at=timezone.now() - timedelta(seconds=2), credits=5)
    roll_up()
    assert DayTotal.objects.get(day=day).credits == 5


def test_it_keeps_embedding_tokens_apart(store):
    attempt(kind="annotate", tokens=300)
    attempt(kind="embed", tokens=5000)
    roll_up()
    today = DayTotal.objects.get(day=timezone.localdate())
    assert (today.tokens, today.embedding_tokens) == (5300, 5000)


def test_it_takes_a_board_for_fresh_between_its_full_listings(jobcache, internet):
    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    JobSource.objects.update(last_listed_at=timezone.now() - timedelta(hours=20))
    for failures, fresh in ((0, 1), (1, 0)):
        JobSource.objects.update(failures=failures)
        roll_up()
        assert Rollup.objects.get().figures["fresh"] == fresh


def test_it_times_a_metered_service_at_its_own_spacing(store):
    key = rate_key_of(Route.CLOUD)
    task = Task(kind="fetch_detail", input_key="pages", rate_key_id=key, priority=2)
    task.input = {"jobs": list("0123456789")}
    planner.queue([task])
    roll_up()
    assert round(Rollup.objects.get().figures["seconds"]) == 61


def test_it_shows_no_cost_that_leaves_something_out(settings):
    assert cost_of() is None
    settings.TOKEN_PRICE = 0.5
    assert cost_of(0, 3_000_000) == 1.5
    assert cost_of(0, 3_000_000, embedding_tokens=1_000_000) is None
    settings.EMBEDDING_PRICE, settings.CREDIT_PRICE = 0.25, 0
    assert cost_of(7, 3_000_000, embedding_tokens=1_000_000) == 1.25

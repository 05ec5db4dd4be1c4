"""Prometheus's text format, read from the store: any web process gives the same answer.

Nothing here counts ads or attempts. Those come from the statistics that the workers sum up.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Min
from django.utils import timezone
from django_q.models import Schedule
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from runs import broker, planner, routing
from runs.models import Alert, DayTotal, Device, Incident, Node, Outage, Rollup, Session, Task
from scraping.contract.errors import Category
from scraping.contract.messages import Kind
from scraping.contract.routing import Route
from sources.models import JobSource, State

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4
GRACE = timedelta(minutes=5)  # a read that is due takes a moment


class StoreCollector(Collector):
    def collect(self) -> list[Metric]:
        return [*_queue(), *_sources(), *_totals(), *_processes()]


def exposition() -> bytes:
    return generate_latest(StoreCollector())


def _metric(name: str, text: str, values: float | Mapping[str, float], label: str = "") -> Metric:
    """One value, or one for each value of the label."""
    family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    if not isinstance(values, Mapping):
        return family(f"jobcache_{name}", text, values)
    metric = family(f"jobcache_{name}", text, labels=[label])
    for key, value in sorted(values.items()):
        metric.add_metric([key], value)
    return metric


def _queue() -> Iterator[Metric]:
    for state in (Task.State.QUEUED, Task.State.LEASED):
        counts = Task.objects.filter(state=state).values_list("kind").annotate(Count("pk"))
        by_kind = dict.fromkeys(map(str, Kind), 0) | dict(counts)
        yield _metric(f"tasks_{state}", f"Tasks that are {state}.", by_kind, "kind")
    ready = broker.ready_tasks().filter(rate_key__cooling_until__lte=timezone.now())
    due = ready.aggregate(count=Count("pk"), since=Min("not_before"))
    yield _metric("tasks_due", "Queued tasks that no back-off, pause or stop holds.", due["count"])
    # With no worker alive, a source that is due never even becomes a task.
    unplanned = planner.due_bindings().aggregate(since=Min("next_read_at"))["since"]
    wait = max(_age(due["since"]), _age(unplanned))
    yield _metric("oldest_due_seconds", "How long the oldest due task or source has waited.", wait)


def _sources() -> Iterator[Metric]:
    states, overdue = dict.fromkeys(State.values, 0), []
    columns = ("state", "last_listed_at", "created_at", "binding__freshness")
    sources, now = JobSource.objects.with_state().values_list(*columns), timezone.now()
    for state, listed_at, created_at, target in sources:
        states[state] += 1
        if state != State.PAUSED and (late := now - (listed_at or created_at) - target) > GRACE:
            overdue.append(round(late.total_seconds()))
    yield _metric("sources", "Sources by state.", states, "state")
    yield _metric("sources_stale", "Sources that are past their freshness target.", len(overdue))
    worst = max(overdue, default=0)
    yield _metric("stalest_source_seconds", "How far the stalest is past its target.", worst)
    incidents = Incident.objects.filter(ended_at=None).count()
    yield _metric("incidents", "Sources that are failing or have gone quiet.", incidents)
    unsent = Alert.objects.filter(sent_at=None, at__gt=now - timedelta(days=1)).exclude(error="")
    yield _metric("alerts_undelivered", "Alerts that the webhook has refused.", unsent.count())


def _totals() -> Iterator[Metric]:
    days = list(DayTotal.objects.order_by("day"))
    open_ads = next((day.open_ads for day in reversed(days) if day.open_ads is not None), 0)
    yield _metric("ads_open", "Open ads.", open_ads)
    for name, column, text in (
        ("ads_opened_total", "new", "Ads that have opened."),
        ("ads_closed_total", "closed", "Ads that have closed."),
        ("attempts_total", "attempts", "Attempts at tasks."),
        ("credits_total", "credits", "Firecrawl credits spent."),
        ("tokens_total", "tokens", "Model tokens spent."),
    ):
        yield _metric(name, text, sum(getattr(day, column) for day in days))
    # A series that begins at zero shows its first increase.
    errors, routes = Counter(dict.fromkeys(map(str, Category), 0)), Counter[str]()
    routes.update(dict.fromkeys(map(str, Route), 0))
    for day in days:
        errors.update(day.errors)
        routes.update(day.routes)
    yield _metric("errors_total", "Failed attempts by category.", errors, "category")
    yield _metric("route_attempts_total", "Attempts by route.", routes, "route")
    summed_at = Rollup.objects.values_list("at", flat=True).first()
    yield _metric("statistics_age_seconds", "The age of ads_open and all totals.", _age(summed_at))
    if Route.CLOUD in settings.EXECUTORS:
        yield _metric("credits_left", "Of FIRECRAWL_DAILY_CREDITS.", routing.credits_left())


def _processes() -> Iterator[Metric]:
    nodes = list(Node.objects.live())
    roles = {"web": sum(n.serves for n in nodes), "worker": sum(n.workers > 0 for n in nodes)}
    yield _metric("nodes", "Running `jobcache up` commands by role.", roles, "role")
    yield _metric("workers", "Worker processes, busy or idle.", sum(n.workers for n in nodes))
    live = Session.objects.live()
    yield _metric(
        "workers_busy",
        "Shifts and runs at work.",
        live.filter(device__kind=Device.Kind.SERVER).count(),
    )
    devices = live.filter(device__kind=Device.Kind.REMOTE).values("device").distinct().count()
    yield _metric("devices", "Remote devices that are connected.", devices)
    lag = _age(Schedule.objects.aggregate(at=Min("next_run"))["at"])
    yield _metric("scheduler_lag_seconds", "How long the oldest due schedule has waited.", lag)
    closed = routing.paused_routes()
    paused = {route: int(route in closed) for route in settings.EXECUTORS}
    yield _metric("executor_paused", "1 while an executor is paused or stopped.", paused, "route")
    offline = Outage.objects.filter(ended_at=None).exists()
    yield _metric("offline", "1 while no host at all can be reached.", int(offline))


def _age(moment: datetime | None) -> int:
    return max(round((timezone.now() - moment).total_seconds()), 0) if moment else 0

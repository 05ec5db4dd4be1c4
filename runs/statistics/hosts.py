"""What waits for each host, and whether its spacing leaves room for the freshness targets."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Case, Count, Sum, When

from observations.models import Job, Read
from runs.models import RateKey, ScrapeEvent, Task
from scraping import adapters
from scraping.contract.messages import Board, Kind
from scraping.contract.routing import METERED, rate_key_of
from sources.models import Binding

DAY = timedelta(days=1)
SHOWN_HOSTS = 12
SERVICE_SPACING = {rate_key_of(route): seconds for route, seconds in METERED.items()}


@dataclass
class Host:
    key: str = ""
    sources: int = 0
    tasks: int = 0
    requests: int = 0  # that those tasks will make
    seconds: float = 0  # to finish them
    daily_requests: float = 0  # that the targets ask for
    load: float = 0  # above 1, a day is too short for them


def survey_hosts(now: datetime) -> dict[str, Any]:
    hosts: dict[str, Host] = defaultdict(Host)
    events = ScrapeEvent.objects.filter(at__gte=now - DAY)
    listings = events.filter(kind=Kind.DISCOVER).values_list("source")
    requests = dict(listings.annotate(Sum("requests")))
    recent = Read.objects.filter(source__in=listings, started_at__gte=now - DAY)
    reads = dict(recent.values_list("source").annotate(Count("pk")))
    pages = {pk: max(requests.get(pk, 0) / count, 1) for pk, count in reads.items()}

    fresh = _add_targets(hosts, pages, now)
    _add_backlog(hosts, pages)
    timed = events.values_list("rate_key").annotate(Sum("latency_ms"), Sum("requests"))
    latency = {key: ms / 1000 / count for key, ms, count in timed if count}
    resting = dict(
        RateKey.objects.filter(cooling_until__gt=now).values_list("key", "cooling_until")
    )
    for key, host in hosts.items():
        pace = max(settings.HOST_SPACING, SERVICE_SPACING.get(key, 0)) + latency.get(key, 0)
        rest = (resting.get(key, now) - now).total_seconds() if host.tasks else 0
        host.key, host.seconds = key, host.requests * pace + rest
        host.load = host.daily_requests * pace / DAY.total_seconds()

    worst = sorted(hosts.values(), key=lambda h: (h.load <= 1, -h.seconds, -h.load, h.key))
    return {
        "sources": sum(host.sources for host in worst),
        "fresh": fresh,
        "tasks": sum(host.tasks for host in worst),
        "seconds": max((host.seconds for host in worst), default=0),
        "host_count": len(worst),
        "hosts": [asdict(host) for host in worst[:SHOWN_HOSTS]],
    }


def _add_targets(hosts: dict[str, Host], pages: dict[int, float], now: datetime) -> int:
    """Returns how many sources are within their target."""
    with_details = Job.objects.filter(needs_detail=True, state=Job.State.OPEN)
    details = dict(with_details.values_list("source").annotate(Count("pk")))
    bindings = Binding.objects.filter(source__paused=False, source__family__in=adapters.registry())
    # Between its daily full listings, a large board is asked only for its new jobs.
    read_well = Case(
        When(source__failures=0, then="source__last_read_at"), default="source__last_listed_at"
    )
    source_columns = ("source__family", "source__key", "source__url")
    rows = bindings.values_list("pk", "freshness", "detail_freshness", *source_columns, read_well)
    fresh = 0
    for pk, freshness, detail_freshness, family, key, url, listed_at in rows:
        host = hosts[adapters.rate_key(Board(family=family, key=key, url=url))]
        host.sources += 1
        host.daily_requests += pages.get(pk, 1) * (DAY / freshness)
        host.daily_requests += details.get(pk, 0) * (DAY / detail_freshness)
        fresh += listed_at is not None and listed_at + freshness >= now
    return fresh


def _add_backlog(hosts: dict[str, Host], pages: dict[int, float]) -> None:
    waiting = Task.objects.filter(state__in=[Task.State.QUEUED, Task.State.LEASED])
    rows = waiting.exclude(source__paused=True).values_list("rate_key", "kind", "source", "input")
    for key, kind, source_id, task_input in rows.iterator():
        hosts[key].tasks += 1
        if kind == Kind.FETCH_DETAIL:
            hosts[key].requests += len(task_input.get("jobs", ())) or 1
        elif kind == Kind.DISCOVER:
            hosts[key].requests += round(pages.get(source_id, 1))

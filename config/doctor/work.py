"""The processes that work on the store, on this host and on others."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Max, Min
from django.utils import timezone
from django_q.models import Schedule

from config import nodes
from config.doctor.findings import Findings, fault, off, ok, warning
from runs import controls, planner, routing
from runs.models import Node, Outage, ScrapeEvent, Session
from sources.models import JobSource, State

PATIENCE = timedelta(minutes=5)
HARMLESS_SKEW = 1  # seconds
START = "Start `jobcache up`, or `jobcache up --role worker`."


def check_workers() -> Findings:
    live = list(Node.objects.live())
    workers = sum(node.workers for node in live)
    overdue = planner.due_bindings().filter(next_read_at__lt=timezone.now() - PATIENCE).count()
    if workers and overdue:
        yield fault(
            f"Workers run, but sources have long been due: {overdue:,}.",
            "Read the workers' log, and start them again.",
        )
    elif workers:
        names = ", ".join(f"{node.workers} on {node.name}" for node in live if node.workers)
        yield ok(f"Workers that are alive: {names}.")
    elif Session.objects.live().filter(run__isnull=False).exists():
        yield ok("`jobcache run` is at work.")
    elif live:
        yield fault("A web server runs, but no worker.", START)
    elif gone := Node.objects.order_by("-heartbeat_at").first():
        since = f"{timezone.localtime(gone.heartbeat_at):%d %b %H:%M}"
        yield fault(f"{gone} was not stopped, and has been silent since {since}.", START)
    elif overdue:
        yield warning(f"None runs. Sources that are due: {overdue:,}.", f"{START} Or use cron.")
    else:
        yield off("None runs.")
    for control in controls.in_force():
        yield warning(control.reason, "Lift it on the console's overview.")
    for route, problem in routing.paused_routes().items():
        yield warning(f"{route} is paused: {problem.message}", "It is tried again by itself.")
    if Outage.objects.filter(ended_at=None).exists():
        yield fault("The workers reach no site at all.", "Check their network, DNS and proxy.")


def check_scheduler() -> Findings:
    next_run = Schedule.objects.aggregate(at=Min("next_run"))["at"]
    if not Node.objects.live().exclude(workers=0).exists():
        yield off("It runs with the workers of `jobcache up`.")
    elif next_run is None or next_run < timezone.now() - PATIENCE:
        yield fault(
            "Its schedules are missing or overdue.",
            "If the workers have just started, wait a minute. Else start them again.",
        )
    else:
        yield ok("Its schedules are on time.")


def check_hosts() -> Findings:
    ours, others = nodes.this_node(), list(Node.objects.live())
    found = [
        *(
            fault(f"{other} {what}.", "It is compared with the settings of this command.")
            for other in others
            for what in nodes.differences(ours, other, nodes.MUST_AGREE)
        ),
        *(
            warning(f"{other} {what}.", "Give all hosts the same settings, and start them again.")
            for other in others
            for what in nodes.differences(ours, other, nodes.SHOULD_AGREE)
        ),
    ]
    yield from found
    if not found:
        yield ok("All that run have these settings.") if others else off("No `jobcache up` runs.")


def check_clock() -> Findings:
    remedy, ahead = "Run NTP on every host, the database's too.", nodes.clock_ahead()
    clocks = [ahead, *Node.objects.live().values_list("clock_ahead", flat=True)]
    newest = ScrapeEvent.objects.aggregate(at=Max("at"))["at"]
    if (spread := max(clocks) - min(clocks)) > HARMLESS_SKEW:
        found = fault if spread > nodes.MOST_SKEW else warning
        yield found(f"The hosts' clocks differ by {spread:.0f} seconds.", remedy)
    elif newest and newest > timezone.now() + PATIENCE:
        yield fault(f"The store holds work of {newest:%Y-%m-%d %H:%M} UTC, the future.", remedy)
    elif abs(ahead) > HARMLESS_SKEW:
        yield warning(f"It differs from the database's by {abs(ahead):.0f} seconds.", remedy)
    else:
        yield ok("It agrees with the store.")


def check_sources() -> Findings:
    sources = JobSource.objects.with_state()
    if settings.PROVIDERS.startswith("scraping.fake"):
        yield warning("PROVIDERS=fake serves invented ads.", "Unset it to read real sites.")
    if troubled := sources.filter(state__in=(State.FAILING, State.HELD)).count():  # type: ignore[misc]
        yield warning(
            f"Failing or held: {troubled:,} of {sources.count():,}.",
            "`jobcache sources` gives each error, and docs/troubleshooting.md its remedy.",
        )
    else:
        yield ok(f"None of {sources.count():,} is failing or held.")

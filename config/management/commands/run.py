import sys
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Count, Q
from django.utils import timezone

from config.management import progress
from config.management.arguments import named_source
from config.management.base import StoreCommand
from runs import broker, controls, planner
from runs.alerts import check_incidents
from runs.models import Lease
from runs.receipt import Receipt
from runs.sessions import end_dead_sessions
from runs.upkeep import keep_up
from runs.webhook import send_alerts
from scraping import adapters
from scraping.contract.messages import Kind
from sources import services
from sources.audit import COMMAND_LINE
from sources.models import JobSource


class Command(StoreCommand):
    help = "Work until nothing is due, details included. A back-off is never waited out."
    needs_catalog = False  # mirroring it would load every adapter

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="*", metavar="SOURCE", help="an id or a URL")
        parser.add_argument("--force", action="store_true", help="read each source now, due or not")

    def handle(self, *, names: list[str], force: bool, **options: Any) -> None:
        sources = [named_source(name) for name in names]
        if force and not sources:
            services.sweep(by=COMMAND_LINE)
            end_dead_sessions()  # which may put their tasks off
            planner.lift_back_offs(Q(source__paused=False))
        for source in sources:
            if source.paused:
                self.tell(f"{source.url} is paused.")
            elif force:
                services.rerun(source, by=COMMAND_LINE)
        only = Q(source__in=sources) if sources else broker.EVERYTHING
        started, grown = timezone.now(), set[str]()

        def on_receipt(lease: Lease, receipt: Receipt) -> None:
            _report_problem(lease, receipt)
            if receipt.tally["new"] and lease.task.family:
                grown.add(lease.task.family)

        tally = progress.work(only, on_receipt)
        if families := [name for name in grown if adapters.get(name).issues_requisitions]:
            from observations.roles.reduction import link_translations

            link_translations(families, started)
        resting = self._report_resting_hosts(only)
        for control in controls.in_force():
            self.tell(control.reason)
        check_incidents()
        send_alerts()
        keep_up()
        self.stdout.write(progress.summary(tally))
        if not tally.total() and not JobSource.objects.exists():
            self.tell("There are no sources yet. Try `jobcache add URL`.")
        if tally["failed"] or (force and resting):
            raise SystemExit(1)

    def _report_resting_hosts(self, only: Q) -> bool:
        waiting = broker.ready_tasks(only).filter(rate_key__cooling_until__gt=timezone.now())
        hosts = waiting.values_list("rate_key", "rate_key__cooling_until").annotate(Count("id"))
        for host, until, tasks in hosts:
            time = f"{timezone.localtime(until):%d %b %H:%M}"
            self.tell(f"{host} asked for a rest until {time}. Tasks waiting: {tasks}.")
        return bool(hosts)


def _report_problem(lease: Lease, receipt: Receipt) -> None:
    if receipt.problem:
        source = lease.task.source
        # Through sys.stderr as it is now, which the progress bar replaces.
        label = "model" if lease.task.kind in (Kind.ANNOTATE, Kind.EMBED) else "import"
        print(f"{source.url if source else label}: {receipt.problem.message}", file=sys.stderr)

"""django-q2's part: a schedule that plans, and shifts in which its workers drain the queue."""

import logging
import time

from django.db.models import Sum
from django.utils import timezone
from django_q.conf import Conf
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from runs import broker, planner
from runs.alerts import check_incidents
from runs.devices.chores import attend_to_devices
from runs.models import Lease, Node, Run, Session
from runs.receipt import Receipt
from runs.statistics.rollup import roll_up_if_due
from runs.trust import undoing
from runs.webhook import send_alerts
from runs.worker import Worker, number_changes

logger = logging.getLogger(__name__)

SHIFT_SECONDS = 120  # well within Q_CLUSTER["timeout"], with time to finish the last tasks
SCHEDULES = {
    "observations.roles.reduction.reduce_for_a_while": Schedule.MINUTES,
    "runs.shifts.tick": Schedule.MINUTES,
    "runs.upkeep.keep_up": Schedule.MINUTES,
}


def install_schedules() -> None:
    for function, schedule_type in SCHEDULES.items():
        defaults = {"func": function, "schedule_type": schedule_type, "minutes": 1}
        Schedule.objects.get_or_create(name=function, defaults=defaults)


def tick() -> None:
    broker.expire_leases()
    attend_to_devices()
    number_changes()
    planner.plan()
    if is_work_waiting():
        wake()
    check_incidents()
    send_alerts()
    roll_up_if_due()


def shift() -> None:
    end, is_relieved = time.monotonic() + SHIFT_SECONDS, False

    def is_over() -> bool:
        nonlocal is_relieved
        if not is_relieved and time.monotonic() > end:
            async_task("runs.shifts.shift")  # now, since one slow host may keep this for minutes
            is_relieved = True
        return is_relieved

    Worker(Run.Trigger.SHIFT, on_receipt=_log, on_busy=wake).work(should_stop=is_over)
    roll_up_if_due()


def _log(lease: Lease, receipt: Receipt) -> None:
    """Without its host or message, which for an import are private."""
    task, problem = lease.task, receipt.problem
    facts = {"task": task.pk, "kind": task.kind, "source": task.source_id or "", **receipt.tally}
    outcome = problem.category if problem else "ok"
    logger.info("A task has ended.", extra={"facts": facts | {"outcome": outcome}})


def wake() -> None:
    """Ask for a shift now, since the scheduler looks only every 30 seconds."""
    is_asked_for = OrmQ.objects.filter(lock__lte=timezone.now()).exists()
    if not is_asked_for and shifts_at_work() < _workers():
        async_task("runs.shifts.shift")


def shifts_at_work(**where: str) -> int:
    return Session.objects.live().filter(run__trigger=Run.Trigger.SHIFT, **where).count()


def _workers() -> int:
    """Of all clusters, which share one queue."""
    return int(Node.objects.live().aggregate(all=Sum("workers"))["all"] or Conf.WORKERS)


def is_work_waiting() -> bool:
    is_due = planner.due_bindings().exists() or planner.due_jobs().exists()
    return is_due or broker.has_work() or undoing.is_under_way()

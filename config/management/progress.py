"""Work in the foreground, with a progress bar where someone is watching."""

import sys
from collections import Counter
from collections.abc import Callable

from django.db.models import Q

from runs import broker
from runs.models import Lease, Run
from runs.receipt import Receipt
from runs.worker import Worker

COUNTS = ("new", "changed", "unchanged", "closed", "failed")


def summary(tally: Counter[str]) -> str:
    counts = tally + Counter(changed=tally["reopened"])
    return ", ".join(f"{counts[name]} {name}" for name in COUNTS)


def work(
    only: Q,
    on_receipt: Callable[[Lease, Receipt], None] = lambda lease, receipt: None,
) -> Counter[str]:
    worker = Worker(Run.Trigger.COMMAND, only, on_receipt)
    if not sys.stderr.isatty():
        return worker.work()

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task("Reading", total=None)

        def advance(lease: Lease, receipt: Receipt) -> None:
            on_receipt(lease, receipt)
            total = worker.tasks_done + worker.tasks_running + broker.ready_tasks(only).count()
            progress.update(
                bar, completed=worker.tasks_done, total=total, description=summary(worker.tally)
            )

        worker.on_receipt = advance
        return worker.work()

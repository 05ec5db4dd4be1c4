"""What a new ad costs in a large store and in a smaller one.

They take turns, since a shared machine's speed drifts by more than the goal allows.
"""

from datetime import timedelta
from statistics import median

from benchmarks.commands import read_new
from benchmarks.report import Report
from benchmarks.stores import Store

ROUNDS = 5


def cost_of_a_new_ad(small: Store, large: Store, report: Report) -> float:
    """In the large store, against the small one. Start-up is left out."""

    def seconds(store: Store, number: int) -> float:
        idle = store.jobcache("run", says="0 unchanged")
        return report.seconds(read_new(store, number)) - report.seconds(idle)

    for store in (small, large):
        store.build()
    with small.copy() as few, large.copy() as many:
        for store in (few, many):
            store.call("benchmarks.growth.put_off_all_reads")
            seconds(store, ROUNDS)  # the first one fills the caches
        return median(seconds(many, number) / seconds(few, number) for number in range(ROUNDS))


def put_off_all_reads() -> None:
    """Or the sources of a kept store might be due."""
    from django.utils import timezone

    from sources.models import Binding

    Binding.objects.update(next_read_at=timezone.now() + timedelta(days=1))

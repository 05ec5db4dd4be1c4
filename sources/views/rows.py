"""All that is shown of a source, for a whole page of them in a fixed number of queries."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count
from django.utils import timezone

from config.charts import sparkline_points
from observations.models import LACKS_DETAILS, Job
from runs.models import Task, Trend
from runs.statistics.rollup import days_until
from runs.statistics.trends import Collapse, collapses, open_ads_on
from scraping.contract.messages import Kind
from sources.advice import ADVICE, HELD, Advice
from sources.models import JobSource

SPARKLINE_DAYS = 14


@dataclass
class Row:
    source: JobSource
    trend: Trend
    waiting: int  # jobs, for their details
    task_state: str  # of the listing's task, if there is one

    @property
    def advice(self) -> Advice | None:
        return HELD if self.source.held_since else ADVICE.get(self.source.error_category)

    @property
    def collapses(self) -> list[Collapse]:
        return collapses(self.trend, timezone.localdate())

    @property
    def is_due(self) -> bool:
        return bool(self.task_state) or self.source.binding.next_read_at <= timezone.now()

    def open_ads(self, days: int) -> list[int | None]:
        past = open_ads_on(days_until(timezone.localdate(), days), self.trend.counts)
        return [*past[:-1], self.source.open_ads if self.source.last_read else None]

    @property
    def sparkline(self) -> str:
        return sparkline_points(self.open_ads(SPARKLINE_DAYS))


def rows_for(ids: Sequence[int]) -> list[Row]:
    sources = (
        JobSource.objects.with_state()
        .select_related("family", "binding", "trend")
        .prefetch_related("tags", "suggestions__family")
        .in_bulk(ids)
    )
    # A job whose page has failed is shown as an error instead.
    lacking = Job.objects.filter(LACKS_DETAILS, source__in=ids, merged_into=None, failures=0)
    waiting = dict(lacking.values_list("source").annotate(jobs=Count("*")))
    keys = [f"{Kind.DISCOVER}:{pk}" for pk in ids]
    tasks = Task.objects.filter(input_key__in=keys).exclude(state=Task.State.DONE)
    states = dict(tasks.values_list("source", "state"))
    return [
        Row(source, getattr(source, "trend", Trend()), waiting.get(pk, 0), states.get(pk, ""))
        for pk in ids
        if (source := sources.get(pk))
    ]

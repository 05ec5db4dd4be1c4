from statistics import median
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

from config.charts import Chart, Series, day_labels
from config.views.pages import is_htmx, needs, parent, render_page
from observations.models import Read
from runs.models import ScrapeEvent
from runs.statistics.prices import cost_of
from runs.statistics.rollup import DAYS, days_until
from scraping.contract.vocabulary import FIELD_NAMES
from sources.ids import row_id
from sources.views.actions import allowed_actions
from sources.views.rows import Row, rows_for

CHARTED_READS = 30
MEASURED_ATTEMPTS = 200
LISTED = 10
IN_NOTES = ("accept", "dismiss", "confirm_drop")  # their buttons stand beside their reason


@needs("sources.view_jobsource")
def source_page(request: HttpRequest, pk: int) -> HttpResponse:
    if not (rows := rows_for([row_id(str(pk))])):
        if is_htmx(request):  # it was deleted while the page was open
            return HttpResponseClientRedirect(reverse("sources"))
        raise Http404
    row, source = rows[0], rows[0].source
    reads = list(source.reads.order_by("-started_at")[:CHARTED_READS])
    attempts = list(source.events.order_by("-at")[:MEASURED_ATTEMPTS])
    days = day_labels(days_until(timezone.localdate()))
    context = {
        "parent": parent("Sources", "sources"),
        "row": row,
        "source": source,
        "actions": [
            action
            for action in allowed_actions(request)
            if action.name not in IN_NOTES and action.applies_to(source)
        ],
        "settings": sorted(source.binding.config.items()),
        "reads": reads[:LISTED],
        "attempts": attempts[:LISTED],
        "changes": source.actions.order_by("-at", "-pk")[:LISTED],
        "open_chart": Chart(days, [Series("open", "accent", row.open_ads(DAYS))], is_line=True),
        "reads_chart": _reads_chart(reads[::-1]),
        "costs": _costs(attempts),
        **_fill(row),
    }
    title = source.name or source.url.removeprefix("https://")
    return render_page(
        request, "sources/detail.html", title, context, live="sources/detail_live.html"
    )


def _reads_chart(reads: list[Read]) -> Chart:
    return Chart(
        [f"{timezone.localtime(read.started_at):%-d %b %H:%M}" for read in reads],
        [
            Series("new", "accent", [read.new for read in reads]),
            Series("changed", "info", [read.changed for read in reads]),
            Series("closed", "plain", [read.closed for read in reads]),
        ],
    )


def _costs(attempts: list[ScrapeEvent]) -> dict[str, Any]:
    """Failed attempts count towards the cost of the ads that did arrive."""
    ads = sum(attempt.ads for attempt in attempts)
    latencies = [attempt.latency_ms / attempt.requests for attempt in attempts if attempt.requests]
    costs = {
        "attempts": len(attempts),
        "failed": sum(bool(attempt.error_category) for attempt in attempts),
        "latency": median(latencies) if latencies else None,
        "slowest": max(latencies, default=None),
        "ads": ads,
    }
    for name in ("requests", "bytes", "credits", "tokens"):
        costs[name] = sum(getattr(attempt, name) for attempt in attempts) / ads if ads else None
    costs["money"] = cost_of(costs["credits"] or 0, costs["tokens"] or 0)
    return costs


def _fill(row: Row) -> dict[str, Any]:
    trend = row.trend
    sample = trend.fill[max(trend.fill)] if trend.fill else {}
    fallen = {collapse.field for collapse in row.collapses}
    names = [name for name in FIELD_NAMES if not name.endswith("_normalized")]
    return {
        "sample": sample.get(""),
        "fill": [(name, sample.get(name, 0), name in fallen) for name in names],
    }

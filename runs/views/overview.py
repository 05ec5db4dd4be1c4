from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from config.charts import Chart, Series, day_labels, shares
from config.views.pages import needs, render_page
from runs.models import DayTotal, Outage, Rollup
from runs.statistics.prices import cost_of
from runs.statistics.rollup import days_until, midnight
from runs.statistics.trends import open_ads_on
from runs.views.controls import controls_context
from sources.models import JobSource, State
from sources.views.filters import count_by_state

RECENT_DAYS = 7


@needs("runs.view_daytotal")
def overview(request: HttpRequest) -> HttpResponse:
    """Apart from the sources' states, it shows only what runs.statistics has summed up."""
    days = days_until(timezone.localdate())
    stored = DayTotal.objects.in_bulk(days)
    totals = [stored.get(day) or DayTotal(day=day) for day in days]
    counts = {str(t.day): t.open_ads for t in totals if t.open_ads is not None}
    open_ads, labels = open_ads_on(days, counts), day_labels(days)
    recent = totals[-RECENT_DAYS:]

    def bars(**tones: str) -> Chart:
        return Chart(labels, [Series(n, tone, _column(totals, n)) for n, tone in tones.items()])

    states = count_by_state(JobSource.objects.with_state())
    context = {
        "rollup": Rollup.objects.first(),
        "outage": Outage.objects.filter(ended_at=None).first(),
        "today": totals[-1],
        "open_ads": open_ads[-1] or 0,
        "states": [(name, states[name]) for name in State.values if name in states],
        "needing_care": sum(states.get(name, 0) for name in (State.FAILING, State.HELD)),
        "open_chart": Chart(labels, [Series("open", "accent", open_ads)], is_line=True),
        "change_chart": bars(new="accent", closed="plain"),
        "credit_chart": bars(credits="warn"),
        "token_chart": bars(tokens="info"),
        **_spending(totals),
        "recent_since": midnight(recent[0].day),
        "attempts": sum(_column(recent, "attempts")),
        "errors": shares(sum(map(Counter, _column(recent, "errors")), Counter())),
        "routes": shares(sum(map(Counter, _column(recent, "routes")), Counter())),
        **controls_context(),
    }
    return render_page(
        request, "runs/overview.html", "Overview", context, live="runs/overview_live.html"
    )


def _spending(totals: list[DayTotal]) -> dict[str, Any]:
    credits, tokens, embedded, new = (
        sum(_column(totals, name)) for name in ("credits", "tokens", "embedding_tokens", "new")
    )
    whole = cost_of(credits, tokens, embedded)
    return {
        "credits": credits,
        "tokens": tokens,
        "credit_cost": cost_of(credits),
        "token_cost": cost_of(0, tokens, embedded),
        "cost": whole,
        "cost_per_ad": whole / new if whole and new else None,
    }


def _column(totals: list[DayTotal], name: str) -> list[Any]:
    return [getattr(total, name) for total in totals]

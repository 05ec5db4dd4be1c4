from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from config.views.pages import Pager, is_htmx, needs, render_page
from runs.controls import in_force
from sources.models import CATEGORIES, Family, JobSource, State, Tag
from sources.views.actions import allowed_actions
from sources.views.filters import ORDERS, SUGGESTED, SourceFilter, count_by_state, with_suggestions
from sources.views.rows import rows_for


@needs("sources.view_jobsource")
def source_list(request: HttpRequest) -> HttpResponse:
    context = _rows(request)
    if is_htmx(request):
        return render(request, "sources/rows.html", context)
    context |= {
        "families": Family.objects.filter(name__in=JobSource.objects.values("family")),
        "tags": Tag.objects.values_list("name", flat=True).distinct(),
        "categories": CATEGORIES,
        "orders": [(name, label) for name, (label, _) in ORDERS.items()],
        "actions": allowed_actions(request),
    }
    return render_page(request, "sources/list.html", "Sources", context)


def _rows(request: HttpRequest) -> dict[str, Any]:
    form = SourceFilter(request.GET)
    matching = form.in_any_state()
    counts = count_by_state(matching)
    everything = sum(counts.values())
    counts |= {"": everything, SUGGESTED: with_suggestions(matching).count()}
    state = form.cleaned_data.get("state", "")
    tabs = [("", "All"), *State.choices, (SUGGESTED, "Board found")]
    pager = Pager(request, form.sources().values_list("pk", flat=True))
    return {
        "in_force": in_force(),
        "pager": pager,
        "rows": rows_for(pager.rows),
        "state": state,
        "tabs": [
            (name, label, counts.get(name, 0))
            for name, label in tabs
            if counts.get(name) or name in ("", state)
        ],
        "total": counts.get(state, 0),
        "has_sources": bool(everything) or JobSource.objects.exists(),
    }

"""The search page. Its form, its address and the API all name a filter alike."""

from collections.abc import Iterator
from contextlib import nullcontext
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from config.charts import Chart, Series, day_labels
from config.views.pages import is_htmx, needs, render_page
from observations.search.find import Results, search
from observations.search.query import MAX_QUERY, BadQuery, F, Query, TrendQuery, read_query
from observations.search.spelling import as_meant
from observations.search.table import current_table
from observations.search.trend import Week, trend
from observations.semantic.setup import model_name

ONE_CHOICE = ("workload", "salary", "age")
SHOWN_CHOICES = 6
MENUS = {
    ("radius", "Radius"): {"10": "10 km", "": "25 km", "50": "50 km", "100": "100 km"},
    ("status", "Status"): {"": "Open", "closed": "Closed", "all": "Open and closed"},
    ("mode", "Finding"): {"": "By words", "roles": "Also translations"},
    ("sort", "Order"): {"": "Best first", "newest": "Newest first"},
}


class Choice(NamedTuple):
    value: str
    label: str
    roles: int
    is_chosen: bool


class Facet(NamedTuple):
    name: str
    is_one_choice: bool
    first: list[Choice]
    more: list[Choice]

    @property
    def is_set(self) -> bool:
        return any(choice.is_chosen for choice in self.first)


def asked(parameters: QueryDict, model: type[F]) -> F:
    """A form also sends its empty fields, and the page's links carry the paging along."""
    elsewhere = Query.model_fields.keys() - model.model_fields.keys()
    given = {
        name: filled
        for name, values in parameters.lists()
        if (filled := list(filter(str.strip, values))) and name not in elsewhere
    }
    if "near" not in given:
        given.pop("radius", None)
    if model is TrendQuery:
        given.pop("status", None)
    return read_query(model, given)


@needs("observations.view_ad")
def search_page(request: HttpRequest) -> HttpResponse:
    try:
        query = asked(request.GET, Query)
        is_next_page = bool(query.cursor and is_htmx(request))
        # The hits and their trend share one look at the index, but no search waits for an embedder.
        with nullcontext() if query.mode == "hybrid" else current_table():
            results = _as_typed_so_far(request, query)
            meant = as_meant(request.GET.get("q", ""), results["corrections"])
            of_hits = asked(request.GET, TrendQuery).model_copy(update={"q": meant})
            weeks = [] if is_next_page else trend(of_hits)
        context: dict[str, Any] = {
            "results": results,
            "meant": meant or None,  # for the downloads, which correct nothing
            "hits": _hits(results),
            "facets": _facets(query, results),
        }
        context["completed"] = (
            request.GET.get("q") if request.GET.get("q", "") == f"{query.q}*" else ""
        )
        if is_next_page:
            return render(request, "search/hits.html", context)
        context |= _charts(weeks)
    except BadQuery as error:
        context = {"error": str(error), "facets": _kept_choices(request.GET)}
    if is_htmx(request):
        return render(request, "search/results.html", context)
    return render_page(request, "search/page.html", "Search", context | {"menus": _menus(request)})


def _as_typed_so_far(request: HttpRequest, query: Query) -> Results:
    """If no ad has the last word, it may be half typed. The page's links then follow suit."""
    results = search(query)
    if query.q[-1:].isalpha() and (results["corrections"] or not results["total"]):
        begun = search(query.model_copy(update={"q": f"{query.q}*"}))
        if begun["total"] and len(query.q) < MAX_QUERY:
            request.GET = request.GET.copy()  # type: ignore[assignment]
            request.GET["q"] = f"{query.q}*"  # type: ignore[misc]
            return begun
    return results


def _menus(request: HttpRequest) -> Iterator[tuple[str, str, str, dict[str, str]]]:
    for (name, label), options in MENUS.items():
        chosen = request.GET.get(name, "")
        if name == "mode" and model_name():
            options = options | {"hybrid": "Also by meaning"}
        yield name, label, chosen, options | {chosen: options.get(chosen, chosen)}


def _hits(results: Results) -> list[tuple[Any, Any]]:
    return [(ad, results["matches"][ad["ad_id"]]) for ad in results["hits"]]


def _facets(query: Query, results: Results) -> list[Facet]:
    facets = []
    for name, counts in results["facets"].items():
        value = getattr(query, name)
        chosen = value if isinstance(value, list) else [str(value)] * (value is not None)
        choices = [Choice(c["value"], c["label"], c["count"], c["value"] in chosen) for c in counts]
        # A choice that is not among the counts must stay in the form, to be taken back.
        listed = {choice.value for choice in choices}
        choices += [Choice(value, value, 0, True) for value in chosen if value not in listed]
        first = [c for n, c in enumerate(choices) if n < SHOWN_CHOICES or c.is_chosen]
        if first:
            facets.append(
                Facet(name, name in ONE_CHOICE, first, [c for c in choices if c not in first])
            )
    return facets


def _kept_choices(parameters: QueryDict) -> Iterator[Facet]:
    """While a town is half typed, the ticks must not be lost."""
    for name in Query().facets:
        if chosen := [Choice(value, value, 0, True) for value in parameters.getlist(name) if value]:
            yield Facet(name, name in ONE_CHOICE, chosen, [])


def _charts(weeks: list[Week]) -> dict[str, Any]:
    if not any(chain.from_iterable((week["open"], week["closed"]) for week in weeks)):
        return {}
    labels = day_labels([date.fromisoformat(week["week"]) for week in weeks])
    flows = [
        Series("new", "good", [week["new"] for week in weeks]),
        Series("closed", "plain", [week["closed"] for week in weeks]),
    ]
    stock = Series("open", "info", [week["open"] for week in weeks])
    return {
        "open_chart": Chart(labels, [stock], is_line=True),
        "flow_chart": Chart(labels, flows),
        "backlog": sum(week["backlog"] for week in weeks),
    }

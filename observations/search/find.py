"""The one search function, for the console, the API, the command and MCP."""

import math
from typing import cast

from django.db.models import QuerySet
from typing_extensions import TypedDict

from observations import schemas
from observations.models import SearchEntry
from observations.search.expressions import stems_of
from observations.search.facets import Count, Counter
from observations.search.pay import AnnualPay, annual_pay
from observations.search.query import Query
from observations.search.ranking import best_first, features_of
from observations.search.selection import Selection
from observations.search.snippets import Highlighter, Piece
from observations.search.table import current_table
from observations.search.widening import Widening
from observations.shape import Json, public_ads_by_id
from sources.prepared import prepared


class Match(TypedDict):
    """Why an ad is a hit. `features` add up to `score`."""

    score: float
    features: dict[str, float]
    title: list[Piece]
    snippet: list[Piece]
    annual_salary: AnnualPay | None


class Results(TypedDict):
    total: int  # roles
    hits: list[schemas.Ad]  # the best one of each role
    facets: dict[str, list[Count]]
    matches: dict[str, Match]  # by ad id
    corrections: dict[str, str]
    next: str | None


def search(query: Query) -> Results:
    """Raises BadQuery for what only the store can tell, such as an unknown source or town."""
    offset, as_of = _position(query.cursor)
    end = offset + query.limit
    widening = Widening(query)
    with current_table() as table:
        selection, added = widening.select(table, as_of)
        rows, now = selection.rows, selection.now
        features = features_of(selection.text, rows, now) | added
        order = table.numbers["posted"][rows] if query.sort == "newest" else sum(features.values())
        page = {
            int(table.ids[rows[at]]): {name: float(values[at]) for name, values in features.items()}
            for at in best_first(table, rows, order, end)[offset:]  # type: ignore[arg-type]
        }
        counter = Counter(table, rows, now)
        facets = {name: _facet(selection, counter, name) for name in query.facets}
    ads = ads_of_entries(list(page))
    if query.status == "open":  # a later page keeps the place of an ad that has closed since
        ads = {entry: ad for entry, ad in ads.items() if ad["status"] == "open"}
    highlighter = Highlighter([term for wish in selection.text.wishes for term in stems_of(wish)])
    return {
        "total": counter.total,
        "hits": cast(list[schemas.Ad], list(ads.values())),
        "facets": dict(facets.items()),
        "matches": {ad["ad_id"]: _match(ad, page[entry], highlighter) for entry, ad in ads.items()},
        "corrections": selection.text.corrections,
        "next": f"{end}-{math.ceil(now * 1e6)}" if offset < end < counter.total else None,
    }


def _position(cursor: str | None) -> tuple[int, float | None]:
    if cursor is None:
        return 0, None
    offset, microseconds = map(int, cursor.split("-"))
    return offset, microseconds / 1e6


def _facet(selection: Selection, counter: Counter, name: str) -> list[Count]:
    """A facet ignores its own filter, so that it shows what another choice would find."""
    if name in selection.passes:
        counter = Counter(selection.table, selection.rows_without(name), selection.now)
    return counter.facet(name)


def ads_of_entries(entries: list[int]) -> dict[int, Json]:
    ad_ids = dict(_ad_ids(entries))
    ads = public_ads_by_id(ad_ids.values())
    return {entry: ads[ad_ids[entry]] for entry in entries if ad_ids.get(entry) in ads}


@prepared
def _ad_ids(entries: list[int]) -> QuerySet[SearchEntry, tuple[int, str]]:
    return SearchEntry.objects.filter(id__in=entries).values_list("id", "ad")


def _match(ad: Json, features: dict[str, float], highlighter: Highlighter) -> Match:
    title, text = (ad["fields"].get(name, {}).get("cell", "") for name in ("title", "description"))
    rounded = {name: round(value, 3) for name, value in features.items() if round(value, 3)}
    return {
        "score": round(sum(rounded.values()), 3),
        "features": rounded,
        "title": highlighter.marked(title, ad["language"]),
        "snippet": highlighter.snippet(text, ad["language"]),
        "annual_salary": annual_pay(ad["fields"]),
    }

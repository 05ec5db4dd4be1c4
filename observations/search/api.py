from typing import Annotated, Any

import ninja
from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from observations import schemas
from observations.models import BadResult
from observations.search import reports
from observations.search.find import Results, search
from observations.search.query import NO_NUL, Query, TrendQuery, read_query
from observations.search.trend import Week, trend

router = ninja.Router(tags=["search"])

ERRORS = {frozenset({400, 401, 403, 422, 503}): schemas.Error}


class Trend(TypedDict):
    weeks: list[Week]


class Report(BaseModel):
    model_config = ConfigDict(extra="forbid")

    query: Query
    ad_id: Annotated[str, Field(max_length=100, pattern=NO_NUL)] | None = None
    reason: BadResult.Reason = BadResult.Reason.IRRELEVANT
    note: str = Field("", max_length=reports.MAX_NOTE, pattern=NO_NUL)


class Reported(TypedDict):
    id: int


# Ninja documents `query`, but drops the parameters that it does not know. So they are read again.


@router.get("/search", response={200: Results, **ERRORS}, url_name="search-ads")
def search_ads(request: HttpRequest, query: ninja.Query[Query]) -> Any:
    """Ads by their words and by filters: one hit for each role, and exact counts for facets."""
    return search(read_query(Query, dict(request.GET.lists())))


@router.get("/search/trend", response={200: Trend, **ERRORS})
def search_trend(request: HttpRequest, query: ninja.Query[TrendQuery]) -> Any:
    """How many roles of a search were open, new and closed in each week."""
    return {"weeks": trend(read_query(TrendQuery, dict(request.GET.lists())))}


@router.post("/search/reports", response={201: Reported, **ERRORS})
def report_bad_result(request: HttpRequest, body: Report) -> Any:
    """Tell the operators that a search gave a bad result. They will see its query."""
    by = f"token {request.auth}"[:200]  # type: ignore[attr-defined]
    made = reports.report(body.query, body.ad_id, body.reason, body.note, by)
    return ninja.Status(201, {"id": made.pk})

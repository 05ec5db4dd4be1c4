"""The tools. Each is a model of its arguments, whose docstring an assistant reads."""

from typing import Annotated, Any

from django.db.models import Count, Q
from pydantic import BaseModel, ConfigDict, Field

from observations import answers
from observations.answers import Id, Moment
from observations.cells import timestamp
from observations.search.find import search
from observations.search.query import CODES, MAX_LIMIT, Facet, Query, TrendQuery
from observations.search.trend import trend
from observations.shape import Json
from sources.models import JobSource, State

SOURCES_ON_A_PAGE = 100


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Search(Query):
    """Find job ads by words, in German, French, Italian or English, and by filters. Gives one ad
    for each role. For counts alone, name `facets` and set `limit` to 0."""

    # An assistant pays for each token that it reads.
    facets: Annotated[list[Facet], CODES] = Field([], description="The facets to count")
    limit: int = Field(5, ge=0, le=MAX_LIMIT, description="Hits on a page")

    def answer(self) -> Any:
        return search(self)


class Lookup(Arguments):
    """The ads of the job at a URL, open or closed. Any known form of the URL will do. Nothing is
    fetched."""

    url: str
    language: str | None = Field(None, description="Only the ads in this language, such as de")

    def answer(self) -> Json:
        return answers.lookup(self.url, self.language)


class OneAd(Arguments):
    """One ad with the evidence for each field: as it is, or as it was known at some time."""

    ad_id: Id
    as_of: Moment | None = None

    def answer(self) -> Json:
        return answers.ad(self.ad_id, self.as_of)


class History(Arguments):
    """Every change to an ad, oldest first, with old and new values."""

    ad_id: Id

    def answer(self) -> Json:
        return {"history": answers.ad_history(self.ad_id)}


class OneRole(Arguments):
    """All ads of one role: its translations, and its copies on other sites."""

    role_id: Id

    def answer(self) -> Json:
        return answers.role(self.role_id)


class Trend(TrendQuery):
    """How many roles of a search were open, new and closed in each week. `backlog` counts roles
    that were found in that week but are older."""

    def answer(self) -> Json:
        return {"weeks": trend(self)}


class SourceHealth(Arguments):
    """How many sources are in each state, and a page of them with their last read and error. Use
    it to judge how complete and fresh the ads are."""

    state: State | None = None
    after: int = Field(0, ge=0, lt=10**18, description="The `next` of the page before")

    def answer(self) -> Json:
        sources = JobSource.objects.with_state()
        counts = dict(sources.values_list("state").annotate(Count("id")))  # type: ignore[misc]
        wanted = sources.filter(Q(state=self.state) if self.state else Q(), id__gt=self.after)
        page = list(wanted.order_by("id")[:SOURCES_ON_A_PAGE])
        return {
            "states": {state: counts.get(state, 0) for state in State.values},
            "sources": [_health(source) for source in page],
            "next": page[-1].pk if len(page) == SOURCES_ON_A_PAGE else None,
        }


def _health(source: JobSource) -> Json:
    return {
        "id": source.pk,
        "url": source.url,
        "name": source.name or None,
        "state": source.state,
        "open_ads": source.open_ads,
        "last_read": source.last_read or None,
        "last_read_at": source.last_read_at and timestamp(source.last_read_at),
        "error": source.error or None,
    }


TOOLS: dict[str, Any] = {
    "search": Search,
    "lookup": Lookup,
    "ad": OneAd,
    "history": History,
    "role": OneRole,
    "trend": Trend,
    "source_health": SourceHealth,
}

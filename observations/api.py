from typing import Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, ConfigDict, Field

from observations import answers, changes, schemas
from observations.answers import Id, Moment
from observations.match import Matches, MatchRequest, match
from observations.search.query import BadQuery, SimilarQuery, read_query
from observations.semantic.recall import Similar, similar

router = Router(tags=["ads"])

MAX_BATCH = 100


class Urls(BaseModel):
    model_config = ConfigDict(extra="forbid")

    urls: list[str] = Field(max_length=MAX_BATCH)
    language: str | None = None


def gives(schema: Any, *statuses: int) -> dict[Any, Any]:
    return {200: schema, frozenset({400, 401, 403, 404, 422, *statuses}): schemas.Error}


def refuse_all_but(request: HttpRequest, *parameters: str) -> None:
    """Ninja drops what it does not know, and a misspelt `cursor` would start the feed anew."""
    for name in request.GET.keys() - parameters:
        raise BadQuery(f"{name}: there is no such filter")


@router.get("/lookup", response=gives(schemas.Role))
def lookup(request: HttpRequest, url: str, language: str | None = None) -> Any:
    """The ads of the job at a URL. Any known form of the URL will do."""
    refuse_all_but(request, "url", "language")
    return answers.lookup(url, language)


@router.post("/lookup", response=gives(schemas.Batch))
def batch_lookup(request: HttpRequest, body: Urls) -> Any:
    """One result for each URL, in their order. A URL that is bad or unknown fails alone."""
    return {"results": answers.lookup_each(body.urls, body.language)}


@router.get("/ads/{ad_id}", response=gives(schemas.Ad))
def ad(request: HttpRequest, ad_id: Id, as_of: Moment | None = None) -> Any:
    """One ad, with the evidence for each field: as it is, or as it was known at some time."""
    refuse_all_but(request, "as_of")
    return answers.ad(ad_id, as_of)


@router.get("/ads/{ad_id}/history", response=gives(list[schemas.Observation]))
def ad_history(request: HttpRequest, ad_id: Id) -> Any:
    """Every change to an ad, oldest first."""
    refuse_all_but(request)
    return answers.ad_history(ad_id)


@router.get("/ads/{ad_id}/similar", response=gives(Similar, 503))
def similar_ads(request: HttpRequest, ad_id: Id, query: Query[SimilarQuery]) -> Any:
    """Other roles that are near in meaning, among those that the filters select."""
    return similar(ad_id, read_query(SimilarQuery, dict(request.GET.lists())))


@router.get("/roles/{role_id}", response=gives(schemas.Role))
def role(request: HttpRequest, role_id: Id) -> Any:
    """The ads of one role, in all its languages."""
    refuse_all_but(request)
    return answers.role(role_id)


class Position(BaseModel):
    cursor: str = Field(
        "", pattern=changes.CURSOR, description="Of the last page; none for the start, or `now`"
    )
    limit: int = Field(100, ge=1, le=changes.MAX_PAGE)


@router.get("/changes", response=gives(schemas.FeedPage, 410))
def change_feed(request: HttpRequest, position: Query[Position]) -> Any:
    """Every change to every ad, each once, and those of one ad in their order."""
    refuse_all_but(request, *Position.model_fields)
    return changes.changes_after(position.cursor, position.limit)


@router.post("/match", response=gives(Matches, 503))
def match_text(request: HttpRequest, body: MatchRequest) -> Any:
    """The roles that fit a text, such as a résumé, with reasons. Nothing of it is stored."""
    return match(body)

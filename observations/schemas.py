"""The API's answers, for validation and for its OpenAPI document."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, get_args

import pydantic
from typing_extensions import TypedDict

from observations import models
from scraping.contract import vocabulary


class Evidence(TypedDict):
    method: vocabulary.Method
    object: str
    quote: NotRequired[str]


if TYPE_CHECKING:
    Fields = dict[str, Any]
else:

    def _field(name: str, claim: Any) -> Any:
        cell = pydantic.SkipValidation[get_args(claim)[0]]  # it was checked on its way in
        parts = {"cell": cell, "observed_at": str, "evidence": list[Evidence]}
        return TypedDict(f"{name.title().replace('_', '')}Field", parts)

    _claims = vocabulary.Fields.__annotations__.items()
    Fields = TypedDict("Fields", {n: _field(n, claim) for n, claim in _claims}, total=False)


class Ad(TypedDict):
    ad_id: str
    role_id: str
    url: str
    language: str
    status: Literal["open", "closed", "erased"]
    first_seen: str
    last_seen: str
    closed_at: str | None
    superseded_by: str | None
    sources: list[str]
    fields: Fields


class Role(TypedDict):
    role_id: str
    ads: list[Ad]


class Change(TypedDict):
    old: Any
    new: Any
    evidence: list[Evidence]


def _one_of(choices: list[Any]) -> Any:
    return pydantic.Field(json_schema_extra={"enum": choices})


class Observation(TypedDict):
    ad_id: str
    number: int
    kind: Annotated[str, _one_of(models.Observation.Kind.values)]
    cause: Annotated[str, _one_of(models.Cause.values)]
    reason: str | None
    at: str
    changes: dict[str, Change]


class FeedEntry(Observation):
    """`role_id`, `url` and `language` are the ad's as it is today."""

    cursor: str
    role_id: str
    url: str
    language: str


class FeedPage(TypedDict):
    changes: list[FeedEntry]
    cursor: str
    has_more: bool


class Error(TypedDict):
    code: str
    detail: str


class Found(TypedDict):
    """What one URL of a batch leads to. With an `error`, there are no ads."""

    url: str
    role_id: str | None
    ads: list[Ad]
    error: Error | None


class Batch(TypedDict):
    results: list[Found]

"""The API's answers, for validation and for its OpenAPI document."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from scraping.contract.vocabulary import Method


class Evidence(TypedDict):
    method: Method
    object: str
    quote: NotRequired[str]


class Field(TypedDict):
    cell: Any
    observed_at: str
    evidence: list[Evidence]


class Ad(TypedDict):
    ad_id: str
    role_id: str
    url: str
    language: str
    status: Literal["open", "closed"]
    first_seen: str
    last_seen: str
    closed_at: str | None
    superseded_by: str | None
    sources: list[str]
    fields: dict[str, Field]


class Role(TypedDict):
    role_id: str
    ads: list[Ad]


class Change(TypedDict):
    old: Any
    new: Any
    evidence: list[Evidence]


class Observation(TypedDict):
    ad_id: str
    number: int
    kind: str
    cause: str
    reason: str | None
    at: str
    changes: dict[str, Change]


class Error(TypedDict):
    code: str
    detail: str

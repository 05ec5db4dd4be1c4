"""What the API and MCP both answer about single ads and roles."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator, Field, StringConstraints

from observations.history import ad_as_of, history
from observations.lookup import ads_of_role, current_role, find_role
from observations.models import Ad
from observations.shape import Json, public_ads
from scraping.urls import BadURL

NO_AD = "No ad has this id."


class NotFound(LookupError):
    """Its message is for the person who asked."""


def _moment(typed: Any) -> datetime:
    """Only ISO 8601: pydantic would take `2027` for seconds since 1970."""
    try:
        if len(text := str(typed)) <= len("2027-03-01"):
            return datetime.combine(date.fromisoformat(text), time.max, UTC)
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("give a date or a time: 2027-03-01, or 2027-03-01T09:00Z") from None


Id = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
Moment = Annotated[
    AwareDatetime,
    BeforeValidator(_moment, json_schema_input_type=AwareDatetime | date),
    Field(description="A time with its offset, or a date, which means the end of that UTC day"),
]


def lookup(url: str, language: str | None = None) -> Json:
    """Raises BadURL."""
    return _role(find_role(url), language)


def lookup_each(urls: list[str], language: str | None = None) -> list[Json]:
    """In their order. A URL that is bad or unknown fails alone."""
    found = {url: _found(url, language) for url in set(urls)}
    return [found[url] for url in urls]


def role(role_id: str) -> Json:
    return _role(current_role(role_id))


def ad(ad_id: str, as_of: datetime | None = None) -> Json:
    if as_of is None:
        for found in public_ads(Ad.objects.filter(id=ad_id)):
            return found
        raise NotFound(NO_AD)
    if then := ad_as_of(_stored(ad_id), as_of):
        return then
    raise NotFound("This ad was not known yet at that time.")


def ad_history(ad_id: str) -> list[Json]:
    return history(_stored(ad_id))


def _stored(ad_id: str) -> Ad:
    if found := Ad.objects.select_related("job").filter(id=ad_id).first():
        return found
    raise NotFound(NO_AD)


def _found(url: str, language: str | None) -> Json:
    try:
        return {"url": url, "error": None} | lookup(url, language)
    except (NotFound, BadURL) as why:
        error = {"code": "bad_url" if isinstance(why, BadURL) else "not_found", "detail": str(why)}
        return {"url": url, "error": error, "role_id": None, "ads": []}


def _role(role_id: str | None, language: str | None = None) -> Json:
    ads = list(public_ads(ads_of_role(role_id))) if role_id else []
    if language:
        ads = [ad for ad in ads if ad["language"] == language.lower().split("-")[0]]
    if not ads:
        raise NotFound("No such ad is known.")
    return {"role_id": role_id, "ads": ads}

"""What the API and MCP both answer about single ads and roles."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator, Field, StringConstraints

from observations.history import ad_as_of, history
from observations.lookup import ad_ids_of_roles, addresses_of, current_role, find_role, find_roles
from observations.models import Ad
from observations.shape import Json, public_ads_by_id
from scraping.urls import BadURL

NO_AD = "No ad has this id."
NO_ROLE = "No such ad is known."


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
    """One answer for each URL, in their order. A URL that is bad or unknown fails alone."""
    asked, errors = {}, {}
    for url in set(urls):
        try:
            asked[url] = addresses_of(url)
        except BadURL as why:
            errors[url] = {"code": "bad_url", "detail": str(why)}
    roles = find_roles(asked)
    ads = _ads_by_role(set(roles.values()), language)

    def answer(url: str) -> Json:
        if found := ads.get(roles.get(url) or ""):
            return {"url": url, "error": None, "role_id": roles[url], "ads": found}
        error = errors.get(url, {"code": "not_found", "detail": NO_ROLE})
        return {"url": url, "error": error, "role_id": None, "ads": []}

    return list(map(answer, urls))


def role(role_id: str) -> Json:
    return _role(current_role(role_id))


def ad(ad_id: str, as_of: datetime | None = None) -> Json:
    if as_of is None:
        if found := public_ads_by_id([ad_id]).get(ad_id):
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


def _role(role_id: str | None, language: str | None = None) -> Json:
    if not (ads := role_id and _ads_by_role({role_id}, language)[role_id]):
        raise NotFound(NO_ROLE)
    return {"role_id": role_id, "ads": ads}


def _ads_by_role(role_ids: set[str], language: str | None) -> dict[str, list[Json]]:
    ids = ad_ids_of_roles(role_ids)
    ads = {
        ad_id: ad
        for ad_id, ad in public_ads_by_id(set().union(*ids.values())).items()
        if not language or ad["language"] == language.lower().split("-")[0]
    }
    return {role: [ads[ad_id] for ad_id in ids[role] if ad_id in ads] for role in ids}

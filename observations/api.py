from typing import Annotated, Any

from django.http import Http404, HttpRequest
from ninja import Router
from pydantic import StringConstraints

from observations import schemas
from observations.history import history
from observations.lookup import ads_of_role, current_role, find_role
from observations.models import Ad
from observations.shape import public_ads

router = Router(tags=["ads"])

Id = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]


def answers(schema: Any) -> dict[Any, Any]:
    return {200: schema, frozenset({400, 401, 403, 404, 422}): schemas.Error}


@router.get("/lookup", response=answers(schemas.Role))
def lookup(request: HttpRequest, url: str, language: str | None = None) -> Any:
    """The ads of the job at a URL. Any known form of the URL will do."""
    return _role(find_role(url), language)


@router.get("/ads/{ad_id}", response=answers(schemas.Ad))
def ad(request: HttpRequest, ad_id: Id) -> Any:
    """One ad, with the evidence for each field."""
    for found in public_ads(Ad.objects.filter(id=ad_id)):
        return found
    raise Http404("No ad has this id.")


@router.get("/ads/{ad_id}/history", response=answers(list[schemas.Observation]))
def ad_history(request: HttpRequest, ad_id: Id) -> Any:
    """Every change to an ad, oldest first."""
    if found := Ad.objects.filter(id=ad_id).first():
        return history(found)
    raise Http404("No ad has this id.")


@router.get("/roles/{role_id}", response=answers(schemas.Role))
def role(request: HttpRequest, role_id: Id) -> Any:
    """The ads of one role, in all its languages."""
    return _role(current_role(role_id))


def _role(role_id: str | None, language: str | None = None) -> Any:
    ads = list(public_ads(ads_of_role(role_id))) if role_id else []
    if language:
        ads = [ad for ad in ads if ad["language"] == language.lower().split("-")[0]]
    if not ads:
        raise Http404("No such ad is known.")
    return {"role_id": role_id, "ads": ads}

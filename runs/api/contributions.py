from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError
from pydantic import ConfigDict
from typing_extensions import TypedDict

from observations import schemas
from observations.shape import public_ads
from runs import contributions, shifts
from runs.imports import imported_ads
from runs.models import Contribution
from runs.policy import Refused
from runs.submit import submit_observation
from scraping.contract.messages import Observation
from scraping.contract.vocabulary import Fields

router = Router(tags=["contributions"])


class LeaseRequest(Schema):
    model_config = ConfigDict(extra="forbid")

    url: str


class ContributedAd(Schema):
    model_config = ConfigDict(extra="forbid")

    language: str = Field(pattern=r"^[a-z]{2,3}$")
    fields: Fields


class ContributionStatus(TypedDict):
    id: UUID
    status: Literal["leased", "expired", "parked", "confirmed", "refused"]
    url: str
    expires_at: datetime
    detail: str
    shared: list[str]
    ads: list[schemas.Ad]


ANSWERS = {
    frozenset({200, 201, 202}): ContributionStatus,
    frozenset({400, 401, 403, 404, 409, 422}): schemas.Error,
}


@router.post("/contributions", response=ANSWERS)
def lease_a_url(request: HttpRequest, body: LeaseRequest) -> Any:
    """Get a lease for one job's URL. What you have read there is then PUT under its id."""
    try:
        return Status(201, _status(contributions.lease(body.url, _token(request))))
    except Refused as error:
        raise HttpError(403, str(error)) from None


@router.put("/contributions/{lease_id}", response=ANSWERS)
def contribute(request: HttpRequest, lease_id: UUID, body: ContributedAd) -> Any:
    """Nothing is shared until an anonymous read confirms the ad. Sending it again is safe."""
    found = _own(request, lease_id)
    if "title" not in body.fields:
        raise HttpError(422, "fields: it needs a title, by which the ad is confirmed.")
    observation = Observation(language=body.language, url=found.url, fields=body.fields)
    try:
        submit_observation(lease_id, found.lease.session, contributions.result(found, observation))
    except Refused as error:
        raise HttpError(409, str(error)) from None
    status = _status(_own(request, lease_id))
    if status["status"] == "parked":
        shifts.wake()
    return Status(202 if status["status"] == "parked" else 200, status)


@router.get("/contributions/{lease_id}", response=ANSWERS)
def contribution_status(request: HttpRequest, lease_id: UUID) -> Any:
    """Only to the token that sent it. `shared` names the fields that it has added to the ad."""
    return Status(200, _status(_own(request, lease_id)))


def _token(request: Any) -> Any:
    return request.auth


def _own(request: HttpRequest, lease_id: UUID) -> Contribution:
    own = Contribution.objects.filter(pk=lease_id, token=_token(request).pk)
    if found := own.select_related("lease__session__device", "request").first():
        return found
    raise Http404("No contribution of this token has this id.")


def _status(found: Contribution) -> dict[str, Any]:
    status, detail = contributions.status_of(found)
    return {
        "id": found.pk,
        "status": status,
        "url": found.url,
        "expires_at": found.lease.expires_at,
        "detail": detail,
        "shared": found.shared,
        "ads": list(public_ads(imported_ads(found.request))) if found.request else [],
    }

import time
from threading import BoundedSemaphore
from typing import Any, Literal
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from ninja import Field, Router, Schema, Status
from typing_extensions import TypedDict

from observations import schemas
from observations.shape import public_ads
from runs import shifts
from runs.imports import imported_ads, scrape_url
from runs.models import Import

router = Router(tags=["imports"])

MAX_WAIT = 30
POLL_SECONDS = 0.05
# Waiting takes one of the web server's threads. Past this many, a caller gets 202 at once.
_waiters = BoundedSemaphore(8)


class ImportRequest(Schema):
    url: str
    wait: float = Field(10, ge=0, le=MAX_WAIT, description="Seconds to wait for the ad.")


class ImportStatus(TypedDict):
    id: UUID
    status: Literal["pending", "done"]
    status_url: str
    url: str
    role_id: str | None
    ads: list[schemas.Ad]


ANSWERS = {
    frozenset({200, 202}): ImportStatus,
    frozenset({400, 401, 403, 404, 422, 503}): schemas.Error,
}


@router.post("/imports", response=ANSWERS)
def create_import(request: HttpRequest, response: HttpResponse, body: ImportRequest) -> Any:
    """Read one job page. Sending it again is safe, and gives the same import.

    A refusal is a 422 whose `code` is `not_permitted`, `robots`, `blocked`, `not_a_job` or `gone`.
    A 503 (`unavailable`, `needs_setup`) may pass.
    """
    found = scrape_url(body.url, _token_id(request))
    if not found.finished_at:
        shifts.wake()
        _wait_for(found, body.wait)
    return _answer(found, response)


@router.get("/imports/{import_id}", response=ANSWERS, url_name="import")
def import_status(request: HttpRequest, response: HttpResponse, import_id: UUID) -> Any:
    """Answers as the POST does, and only to the token that sent it."""
    if found := Import.objects.filter(pk=import_id, token=_token_id(request)).first():
        return _answer(found, response)
    raise Http404("No import of this token has this id.")


def _token_id(request: Any) -> int:
    return int(request.auth.pk)


def _wait_for(found: Import, seconds: float) -> None:
    if not _waiters.acquire(blocking=False):
        return
    try:
        deadline = time.monotonic() + seconds
        while not found.finished_at and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            found.refresh_from_db()
    finally:
        _waiters.release()


def _answer(found: Import, response: HttpResponse) -> Status[Any]:
    if found.code:
        may_pass = found.code in (Import.Code.UNAVAILABLE, Import.Code.NEEDS_SETUP)
        return Status(503 if may_pass else 422, {"code": found.code, "detail": found.detail})
    status_url = reverse("api-1:import", args=[found.pk])
    if not found.finished_at:
        response["Location"], response["Retry-After"] = status_url, "2"
    ads = list(public_ads(imported_ads(found)))
    body = {
        "id": found.pk,
        "status": "done" if found.finished_at else "pending",
        "status_url": status_url,
        "url": found.url,
        "role_id": ads[0]["role_id"] if ads else None,
        "ads": ads,
    }
    return Status(200 if found.finished_at else 202, body)

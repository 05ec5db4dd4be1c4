"""The routes that `jobcache device` uses. Both sides run the same code, so they have no schema."""

import logging
from typing import Any, TypeVar
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import Router
from ninja.security import HttpBearer
from pydantic import ValidationError

from observations import feed
from runs import broker, database, shifts
from runs.devices import enrolment, leasing, uploads
from runs.models import Device, Lease, Session
from runs.policy import Refused
from runs.sessions import end_session
from runs.submit import submit_observation
from runs.trust import standing
from scraping.contract import devices as wire
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Result
from scraping.contract.model import Model
from scraping.device.build import build

M = TypeVar("M", bound=Model)

logger = logging.getLogger(__name__)

SMALL_BODY = 100_000
UNSTORED = Problem(category=Category.INTERNAL, message="The device's result could not be stored.")


class Rejection(Exception):
    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


class DeviceSecret(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Device:
        if not (device := enrolment.find(token)):
            raise Rejection(401, "unknown_device", "The server knows no such device.")
        if not device.may_work:
            raise Rejection(403, device.state, f"The server has {device.state} this device.")
        _check_build(request)
        return device


router = Router(auth=DeviceSecret())


@router.post("/enrol", auth=None, include_in_schema=False)
def enrol(request: HttpRequest) -> HttpResponse:
    _check_build(request)  # before the code is used up
    if credentials := enrolment.enrol(_parsed(request, wire.Enrolment).code):
        return _answer(credentials)
    raise Rejection(403, "bad_code", "This code is unknown, used up, or more than a day old.")


@router.post("/sessions", include_in_schema=False)
def start(request: HttpRequest) -> HttpResponse:
    session = leasing.start(_device(request), _parsed(request, wire.Hello))
    return _answer(wire.Welcome(session=session.pk))


@router.post("/sessions/{int:session_id}/poll", include_in_schema=False)
def poll(request: HttpRequest, session_id: int) -> HttpResponse:
    return _answer(leasing.poll(_session(request, session_id), _parsed(request, wire.Poll)))


@router.delete("/sessions/{int:session_id}", include_in_schema=False)
def end(request: HttpRequest, session_id: int) -> HttpResponse:
    end_session(_session(request, session_id))
    return HttpResponse(status=204)


@router.post("/leases/{uuid:lease_id}/upload", include_in_schema=False)
def upload(request: HttpRequest, lease_id: UUID) -> HttpResponse:
    lease = _lease_with_evidence(request, lease_id)
    return _answer(uploads.upload_for(lease, _parsed(request, wire.UploadRequest).size))


@router.put("/leases/{uuid:lease_id}/evidence", include_in_schema=False)
def put_evidence(request: HttpRequest, lease_id: UUID) -> HttpResponse:
    lease = _lease_with_evidence(request, lease_id)
    bundle = _body(request, wire.MAX_BYTES)
    try:
        is_written = not uploads.is_direct() and uploads.store_once(lease, bundle)
    except OSError as error:
        logger.error("Evidence could not be stored: %s", error)
        raise Rejection(503, "unavailable", "The server cannot store evidence now.") from None
    if not is_written:
        raise Rejection(409, "refused", "This lease's evidence cannot be written here again.")
    return HttpResponse(status=204)


@router.post("/leases/{uuid:lease_id}/result", include_in_schema=False)
def result(request: HttpRequest, lease_id: UUID) -> HttpResponse:
    lease = _lease(request, lease_id)
    report = _parsed(request, wire.Report, wire.MAX_BYTES)
    bundle = uploads.name_of(lease) if report.has_evidence else ""
    try:
        submit_observation(lease.id, lease.session, report.result, bundle)
    except database.ERRORS:
        raise
    except Exception as error:  # whatever a device sends, the server then does the task itself
        is_stray = isinstance(error, Refused)
        logger.warning("%s: %s", lease.session.device, error, exc_info=not is_stray)
        _hand_to_the_server(lease)
        raise Rejection(409, "refused", str(error) if is_stray else UNSTORED.message) from None
    finally:
        feed.sequence()
        if broker.has_work():
            shifts.wake()
    return HttpResponse(status=204)


def _hand_to_the_server(lease: Lease) -> None:
    try:
        submit_observation(lease.id, lease.session, Result(problem=UNSTORED))
    except Refused:  # it was only late
        return
    standing.doubt(lease.session.device_id)


def _check_build(request: HttpRequest) -> None:
    if request.headers.get(wire.BUILD_HEADER) != build():
        detail = f"The server runs another version of JobCache ({build()}). Install that one here."
        raise Rejection(409, "other_version", detail)


def _device(request: Any) -> Device:
    device: Device = request.auth
    return device


def _session(request: HttpRequest, session_id: int) -> Session:
    if session := _device(request).sessions.filter(pk=session_id, ended_at=None).first():
        return session
    raise Rejection(404, "session_ended", "This device has no such session.")


def _lease(request: HttpRequest, lease_id: UUID) -> Lease:
    own = Lease.objects.filter(pk=lease_id, session__device=_device(request))
    if lease := own.select_related("session__device", "task").first():
        return lease
    raise Rejection(409, "refused", "This device has no such lease.")


def _lease_with_evidence(request: HttpRequest, lease_id: UUID) -> Lease:
    lease = _lease(request, lease_id)
    if lease.ended_at or lease.expires_at <= timezone.now() or not leasing.is_stored(lease):
        raise Rejection(409, "refused", "This lease has ended, or takes no evidence.")
    return lease


def _body(request: HttpRequest, most: int) -> bytes:
    length = request.headers.get("Content-Length", "")
    if not length.isdecimal() or float(length) > most:
        raise Rejection(413, "too_large", f"A body states its length, of at most {most:,} bytes.")
    return request.read(most)


def _parsed(request: HttpRequest, model: type[M], most: int = SMALL_BODY) -> M:
    try:
        return model.model_validate_json(_body(request, most))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise Rejection(422, "invalid", f"{where}: {first['msg']}"[:500]) from None


def _answer(body: Model) -> HttpResponse:
    return HttpResponse(body.model_dump_json(), content_type="application/json")

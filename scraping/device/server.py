"""A device's side of the wire."""

from contextlib import suppress
from ipaddress import ip_address
from typing import TypeVar
from urllib.parse import urlsplit
from uuid import UUID

import httpx
from pydantic import ValidationError

from scraping.contract import devices as wire
from scraping.contract.model import Model
from scraping.device.build import build
from scraping.fetch.download import AGENT

M = TypeVar("M", bound=Model)

TIMEOUT = httpx.Timeout(60, connect=5)
POLL_TIMEOUT = 10


class Away(Exception):
    """The server did not answer, or not as itself. That may pass."""


class Rejected(Exception):
    """Asking again would not help."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


def checked_url(url: str) -> str:
    """Raises ValueError."""
    parts = urlsplit(url.strip())
    is_origin = parts.hostname and parts.port != 0 and not parts.path.strip("/")
    if parts.scheme not in ("http", "https") or not is_origin or parts.username or parts.query:
        raise ValueError("The server's URL must look like https://jobs.example.ch.")
    if parts.scheme == "http" and not _is_loopback(parts.hostname or ""):
        raise ValueError("The server's URL must start with https://, or the secret would leak.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


class Server:
    def __init__(self, url: str, secret: str = "") -> None:
        headers = {"User-Agent": AGENT, wire.BUILD_HEADER: build()}
        self.client = httpx.Client(
            base_url=f"{url}/api/v1/devices/",
            headers=headers | ({"Authorization": f"Bearer {secret}"} if secret else {}),
            timeout=TIMEOUT,
            trust_env=url.startswith("https:"),  # no proxy is shown a secret in the clear
        )
        self.bucket = httpx.Client(timeout=TIMEOUT)  # which must never see the secret

    def enrol(self, code: str) -> wire.Credentials:
        return _parsed(self._post("enrol", wire.Enrolment(code=code)), wire.Credentials)

    def start(self, hello: wire.Hello) -> wire.Welcome:
        return _parsed(self._post("sessions", hello), wire.Welcome)

    def poll(self, session: int, poll: wire.Poll) -> wire.Orders:
        return _parsed(self._post(f"sessions/{session}/poll", poll, POLL_TIMEOUT), wire.Orders)

    def end(self, session: int) -> None:
        self._send("DELETE", f"sessions/{session}", b"", POLL_TIMEOUT)

    def upload(self, lease: UUID, bundle: bytes) -> None:
        asked = self._post(f"leases/{lease}/upload", wire.UploadRequest(size=len(bundle)))
        upload = _parsed(asked, wire.Upload)
        if not upload.url:
            self._send("PUT", f"leases/{lease}/evidence", bundle)
            return
        try:
            response = self.bucket.put(upload.url, content=bundle, headers=upload.headers)
        except httpx.HTTPError as error:  # its message may quote the signed URL
            raise Away(f"The bucket did not answer ({type(error).__name__}).") from None
        if not response.is_success:
            raise Away(f"The bucket answered HTTP {response.status_code}.")

    def report(self, lease: UUID, report: wire.Report) -> None:
        self._post(f"leases/{lease}/result", report)

    def close(self) -> None:
        self.client.close()
        self.bucket.close()

    def _post(self, path: str, body: Model, timeout: httpx.Timeout | int = TIMEOUT) -> bytes:
        return self._send("POST", path, body.model_dump_json().encode(), timeout)

    def _send(
        self, method: str, path: str, body: bytes, timeout: httpx.Timeout | int = TIMEOUT
    ) -> bytes:
        try:
            response = self.client.request(method, path, content=body, timeout=timeout)
        except httpx.HTTPError as error:
            raise Away(f"The server did not answer: {error or type(error).__name__}") from None
        if response.is_success:
            return response.content
        if response.is_client_error and response.status_code != 429:
            with suppress(ValueError, KeyError, TypeError):  # else it is a proxy that answers
                raise Rejected(response.json()["code"], response.json()["detail"])
        raise Away(f"The server answered HTTP {response.status_code}.")


def _parsed(body: bytes, model: type[M]) -> M:
    try:
        return model.model_validate_json(body)
    except ValidationError:
        raise Away("The answer is not that of a JobCache server.") from None

"""What a device and its server say to each other, around the messages and their results."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from scraping.contract.messages import Message, Result
from scraping.contract.model import Model

LEASE_SECONDS = 45
MAX_TASK_SECONDS = 300
MAX_TASKS = 200
MAX_BYTES = 64_000_000  # of a result, and of an evidence bundle
BUILD_HEADER = "JobCache-Build"

Name = Annotated[str, Field(max_length=500, pattern=r"^[^\x00-\x1f]*$")]


class Offer(Model):
    """What a device can do, and how much of it its owner allows. Each can read over HTTP."""

    browser: bool = False
    embedder: Name = ""  # the model that it runs
    private_hosts: list[Name] = Field(default_factory=list, max_length=100)  # that it may reach
    tasks: int = Field(8, ge=1, le=MAX_TASKS)  # at a time
    daily_megabytes: int | None = Field(None, ge=1, le=10**7)


class Enrolment(Model):
    code: Name


class Credentials(Model):
    name: str
    secret: str


class Hello(Model):
    pid: int = Field(ge=0, lt=2**31)
    offer: Offer


class Welcome(Model):
    session: int


class Poll(Model):
    running: list[UUID] = Field(max_length=MAX_TASKS)
    wants_more: bool


class Assignment(Model):
    lease: UUID
    message: Message
    wants_evidence: bool


class Orders(Model):
    held: list[UUID]  # these leases have been extended
    assignments: list[Assignment]


class UploadRequest(Model):
    size: int = Field(gt=0, le=MAX_BYTES)


class Upload(Model):
    """Where one lease's evidence may be PUT, once. Without a URL, it goes through the server."""

    url: str = ""
    headers: dict[str, str] = Field(default_factory=dict)


class Report(Model):
    result: Result
    has_evidence: bool = False

from contextlib import closing
from datetime import datetime
from hashlib import sha256
from threading import BoundedSemaphore
from typing import Any, Literal
from uuid import UUID

from django.http import Http404
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError

from observations.schemas import Error
from runs.cloud_turns import cloud_turn
from runs.providers import open_providers
from scraping.contract.errors import Category, ScrapeError
from scraping.fetch.pdf import PdfError
from sources.models import Resume
from sources.resumes import resolve_resume, resumes_of
from sources.transactions import retried

router = Router(tags=["résumés"])

# A read takes one of the web server's threads for as long as it lasts.
_readers = BoundedSemaphore(4)
CODES = {
    Category.NOT_PERMITTED: "not_permitted",
    Category.ROBOTS: "robots",
    Category.BLOCKED: "blocked",
    Category.GONE: "gone",
    Category.TOO_LARGE: "too_large",
    Category.NOT_A_JOB: "not_a_resume",
    Category.NEEDS_SETUP: "needs_setup",
}
ERRORS = {frozenset({400, 401, 403, 404, 422, 429, 503}): Error}
NOT_FOUND = "No résumé of this token has this id."


class ResumeRequest(Schema):
    url: str
    cloud: bool = Field(False, description="Whether the Firecrawl cloud may be shown the link.")


class ResumeSummary(Schema):
    id: UUID
    url: str
    kind: Literal["pdf", "page"]
    route: str
    checked_at: datetime
    expires_at: datetime | None


class ResumeText(ResumeSummary):
    text: str
    hash: str = Field(description="SHA-256 of the text.")

    @staticmethod
    def resolve_hash(resume: Resume) -> str:
        return sha256(resume.text.encode()).hexdigest()


@router.post("/resumes", response={200: ResumeText, **ERRORS})
def read_resume(request: Any, body: ResumeRequest) -> Any:
    """The text at a link as it is today. The same link gives the same résumé, kept up to date."""
    if not _readers.acquire(blocking=False):
        raise HttpError(429, "Too many résumés are being read. Try again in a few seconds.")
    try:
        with closing(open_providers()) as providers:
            cloud = cloud_turn if body.cloud else None
            return resolve_resume(body.url, request.auth.pk, providers, cloud=cloud)
    except ScrapeError as error:
        code = error.code if isinstance(error, PdfError) else CODES.get(error.category)
        refusal = {"code": code or "unavailable", "detail": error.problem.message}
        return Status(422 if code and error.category != Category.NEEDS_SETUP else 503, refusal)
    finally:
        _readers.release()


@router.get("/resumes", response={200: list[ResumeSummary], **ERRORS})
def list_resumes(request: Any, after: UUID | None = None) -> Any:
    """This token's résumés in order of id, 500 at a time, without their text."""
    resumes = resumes_of(request.auth.pk).defer("text").order_by("id")
    return (resumes.filter(id__gt=after) if after else resumes)[:500]


@router.get("/resumes/{resume_id}", response={200: ResumeText, **ERRORS})
def resume(request: Any, resume_id: UUID) -> Any:
    """As it was last read. Nothing is fetched."""
    if found := resumes_of(request.auth.pk).filter(pk=resume_id).first():
        return found
    raise Http404(NOT_FOUND)


@router.delete("/resumes/{resume_id}", response={204: None, **ERRORS})
def delete_resume(request: Any, resume_id: UUID) -> Any:
    """Its link and its text are gone at once."""
    deleted, _ = retried(Resume.objects.filter(token=request.auth.pk, pk=resume_id).delete)()
    if not deleted:
        raise Http404(NOT_FOUND)
    return Status(204, None)

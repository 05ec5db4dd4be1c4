"""Résumés: a table and a code path of their own, shared with nothing."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from scraping.contract.hashing import digest
from scraping.contract.messages import CacheEntry
from scraping.fetch.providers import CloudTurn, Providers
from scraping.urls import tidy_url
from sources.models import Resume
from sources.transactions import retried

# A page's bytes change with every fetch, so only time can tell that its text is out of date.
PAGE_LIFE = timedelta(hours=24)


def resumes_of(token_id: int) -> QuerySet[Resume]:
    return Resume.objects.filter(token=token_id).exclude(expires_at__lte=timezone.now())


def resolve_resume(
    link: str, token_id: int, providers: Providers, *, cloud: CloudTurn | None
) -> Resume:
    """Today's text at a link. Raises BadURL or ScrapeError, and then changes nothing."""
    from scraping.resume import FetchedResume, read_resume

    url = tidy_url(link)
    known = None
    if stored := resumes_of(token_id).filter(url_hash=digest(url)).first():
        if stored.kind == Resume.Kind.PAGE:
            return stored
        version = CacheEntry(
            etag=stored.etag, last_modified=stored.last_modified, body_hash=stored.bytes_hash
        )
        known = FetchedResume(stored.text, True, stored.route, version)
    fetched, now = read_resume(url, providers, known, cloud=cloud), timezone.now()
    values = {
        "url": url,
        "kind": Resume.Kind.PDF if fetched.is_pdf else Resume.Kind.PAGE,
        "route": fetched.route,
        "text": fetched.text,
        "bytes_hash": fetched.version.body_hash,
        "etag": fetched.version.etag,
        "last_modified": fetched.version.last_modified,
        "checked_at": now,
        "expires_at": None if fetched.is_pdf else now + PAGE_LIFE,
    }
    keep = retried(Resume.objects.update_or_create)
    return keep(values, token_id=token_id, url_hash=digest(url))[0]


@retried
def forget_stale_resumes() -> None:
    """Those that have expired, and those that nobody can ask for or delete any more."""
    stale = Q(expires_at__lte=timezone.now()) | Q(token__revoked_at__isnull=False)
    Resume.objects.filter(stale).delete()

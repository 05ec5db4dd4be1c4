"""Put into a lease's message all that its executor needs."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from observations.lookup import jobs_by_id
from observations.models import Presence
from observations.schedule import EARLIEST_SHARE
from runs.annotating import add_excerpts
from runs.boards import add_scout
from runs.import_results import asked_for
from runs.listings import is_continued
from runs.models import Lease, Priority
from runs.planner import TASK_SECONDS
from runs.previews import add_preview
from runs.replay import stored_payloads
from runs.routing import add_routing
from scraping import adapters
from scraping.contract.messages import Kind, Message, Progress
from scraping.models import ROBOTS_SCOPE, PageCache, as_entries
from scraping.urls import origin
from sources.models import JobSource
from sources.permissions import permitted_families
from sources.prepared import prepared

FULL_READ_EVERY = timedelta(days=1)
JOBS_WORTH_A_WINDOW = 1000
WINDOW_OVERLAP = timedelta(days=1)  # a vendor's dates may be local, and its index late


def message_for(lease: Lease) -> Message:
    task, source = lease.task, lease.task.source
    device = lease.session.device
    message = Message(kind=task.step, spacing=settings.HOST_SPACING, seconds=TASK_SECONDS)
    if task.step == Kind.DISCOVER:
        assert source
        _add_listing(message, lease, source)
    elif task.kind == Kind.PREVIEW:
        add_preview(message, task)
    elif task.kind == Kind.SCOUT:
        add_scout(message, task)
    elif task.kind == Kind.PARSE:
        message.payloads = stored_payloads(task)
    elif task.kind not in (Kind.ANNOTATE, Kind.EMBED):
        _add_jobs(message, task.input["jobs"], source)
        if imported := asked_for(task):
            message.is_import, message.jobs = True, message.jobs or imported
    if task.kind == Kind.VERIFY:
        from runs.trust.verifying import ask_in_full

        ask_in_full(message, task, device)
    elif device.is_on_probation:  # or it could earn trust by saying that nothing has changed
        message.known, message.cache, message.since = {}, {}, None
    if source:
        message.needs_rendering = source.binding.needs_rendering
    if not (message.board and adapters.get(message.board.family).public_api):
        message.permitted = permitted_families()
    if task.kind != Kind.VERIFY:  # a device may have planted rules that keep its witness out
        _add_robots(message)
    add_routing(message, task, device)
    if task.kind == Kind.ANNOTATE:
        add_excerpts(message, task)
    elif task.kind == Kind.EMBED:
        from runs.embedding import add_texts

        add_texts(message, TASK_SECONDS)
    return message


def _add_listing(message: Message, lease: Lease, source: JobSource) -> None:
    binding, so_far, reader = source.binding, lease.task.input, lease.session.device.outside_id
    message.board, message.token, message.max_pages = source.board, binding.token, binding.max_pages
    if is_continued(lease):
        message.progress = Progress.model_validate(so_far["progress"])
    message.known = dict(_fingerprints(source.pk, binding.revision))
    if binding.cached_by == reader:
        message.cache = as_entries(_cached_pages(binding.cache_scope, timezone.now()))
    if len(message.known) >= JOBS_WORTH_A_WINDOW and lease.task.priority != Priority.WAITED_FOR:
        message.since = _window_start(source, lease.granted_at)


@prepared
def _fingerprints(source_id: int, revision: int) -> QuerySet[Presence, tuple[str, str]]:
    """A job that comes back, or that another revision listed, is reported as if it were new."""
    listed = Presence.objects.filter(source=source_id, last_seen=None, revision=revision)
    return listed.values_list("listed_id", "fingerprint")


@prepared
def _cached_pages(scope: str, now: datetime) -> QuerySet[PageCache, tuple[str, Any]]:
    return PageCache.objects.filter(scope=scope).fresh(now)


def _window_start(source: JobSource, now: datetime) -> datetime | None:
    """Between a healthy source's daily full reads, its scheduled reads ask only for new jobs."""
    last_full, last, freshness = (
        source.last_listed_at,
        source.last_read_at,
        source.binding.freshness,
    )
    if not (last_full and last and source.vouches) or source.failures or source.held_since:
        return None
    is_scheduled = now - last >= freshness * EARLIEST_SHARE
    can_wait = now - last_full < FULL_READ_EVERY * EARLIEST_SHARE
    return last_full - WINDOW_OVERLAP if is_scheduled and can_wait else None


def _add_jobs(message: Message, job_ids: list[str], source: JobSource | None) -> None:
    for job in jobs_by_id(job_ids):
        if not job.is_worth_a_look:
            continue
        message.jobs.append(job.ref_for(source))
        message.known[job.id] = job.detail_fingerprint
    # The token goes to its own board and to no other.
    if source and all(ref.board.url == source.url for ref in message.jobs):
        message.token = source.binding.token


def _add_robots(message: Message) -> None:
    urls = [job.url for job in message.jobs]
    if message.board and not adapters.get(message.board.family).public_api:
        urls.append(message.board.url)
    if urls:
        # With the hosts that these redirect to most often.
        sites = {origin(url) for url in urls}
        sites |= {site.replace("://", "://www.") for site in sites}
        message.robots = as_entries(_cached_robots(sites, timezone.now()))


@prepared
def _cached_robots(sites: Collection[str], now: datetime) -> QuerySet[PageCache, tuple[str, Any]]:
    return PageCache.objects.filter(scope=ROBOTS_SCOPE, key__in=sites).fresh(now)

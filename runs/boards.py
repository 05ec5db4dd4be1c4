"""Keep each source on the right board: suggest, switch, and notice when a board has moved."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.db.models import Q, QuerySet
from django.utils import timezone

from observations.ledger import Origin
from observations.models import Job
from observations.takeover import take_over_page_ads
from runs.models import Priority, Task
from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.errors import Category
from scraping.contract.messages import Board, Kind, Message, Progress, Result, Verdict
from scraping.urls import origin as origin_of
from sources.models import Binding, JobSource
from sources.suggestions import AUTOMATIC, obvious_board, suggest, switch_by_itself
from sources.switching import SCOUT_EVERY, switch

# A page that has more jobs of its own than this is not just a frame for the board.
FEW_OWN_JOBS = 5
SCOUT_AGAIN_AFTER = timedelta(days=1)
SCOUT_PAGES = 6
SCOUT_SECONDS = 30


def after_read(source: JobSource, result: Result, origin: Origin) -> bool:
    """Returns whether the source has switched."""
    progress = result.progress or Progress()
    if progress.boards is not None:
        suggest(source, progress.boards, is_all=_went_well(result))
        board = obvious_board(source, progress.boards) if _went_well(result) else None
        if board and _own_jobs(source, board) <= FEW_OWN_JOBS:
            switch_by_itself(source, board)
            return True
        feed = next((b for b in progress.boards if b.family == "rss" and b.url == source.url), None)
        if feed and source.family_id == adapters.PAGE:  # its URL did not give it away
            switch(source, feed, AUTOMATIC)
            return True
    take_over_page_ads(source, origin)
    if adapters.get(source.family_id).authority == Authority.ATS and _has_vanished(result):
        is_rested = Q(scouted_at=None) | Q(scouted_at__lt=origin.now - SCOUT_AGAIN_AFTER)
        Binding.objects.filter(is_rested, source=source).update(scout_at=origin.now)
    return False


def due_scouts() -> QuerySet[Binding]:
    return Binding.objects.filter(scout_at__lte=timezone.now(), source__paused=False)


def scout_tasks(bindings: list[Binding]) -> list[Task]:
    """The caller queues them."""
    now, tasks = timezone.now(), []
    for binding in bindings:
        source = binding.source
        binding.scouted_at, binding.scout_at = now, now + SCOUT_EVERY if source.home_url else None
        if url := source.home_url or _employers_site(source):
            task = Task(
                kind=Kind.SCOUT,
                input_key=f"{Kind.SCOUT}:{source.pk}",
                source=source,
                family=adapters.PAGE,
                rate_key_id=adapters.rate_key(_page(url)),
                priority=Priority.DETAIL,
                input={"url": url},
            )
            tasks.append(task)
    Binding.objects.bulk_update(bindings, ["scouted_at", "scout_at"])
    return tasks


def add_scout(message: Message, task: Task) -> None:
    message.board = _page(task.input["url"])
    message.max_pages, message.seconds = SCOUT_PAGES, SCOUT_SECONDS


def after_scout(task: Task, result: Result) -> None:
    if task.source and result.boards is not None:
        suggest(task.source, result.boards, is_all=_went_well(result))


def _page(url: str) -> Board:
    return Board(family=adapters.PAGE, key=url, url=url)


def _went_well(result: Result) -> bool:
    return bool(result.verdict and result.progress and not (result.problem or result.progress.gaps))


def _own_jobs(source: JobSource, board: Board) -> int:
    listed = source.presences.filter(last_seen=None, job__family=adapters.PAGE)
    return listed.exclude(job__url__startswith=f"{origin_of(board.url)}/").count()


def _has_vanished(result: Result) -> bool:
    if result.problem:
        return result.problem.category == Category.MISSING_BOARD
    progress = result.progress or Progress()
    has_jobs = progress.listed or progress.left_out or progress.is_window
    return result.verdict != Verdict.FAILED and not has_jobs


def _employers_site(source: JobSource) -> str:
    """A board that was added directly may still have shown its ads on the employer's site."""
    jobs = Job.objects.filter(presences__source=source).order_by("-presences__first_seen")
    urls = jobs.values_list("url", flat=True)[:20]
    return next((origin_of(url) for url in urls if not adapters.for_host(urlsplit(url))), "")

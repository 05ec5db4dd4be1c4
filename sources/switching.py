"""Read a source through the board that its careers page embeds, and go back again."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from scraping import adapters
from scraping.contract.messages import Board
from sources.audit import Actor, record
from sources.models import Binding, JobSource, Suggestion
from sources.services import identity_of, pause, read_now, resume
from sources.transactions import retried

# They suit one site or board, and would cut or leak to another. A token is not even kept.
PAGE_SETTINGS = ("config", "max_pages", "needs_rendering")
# What describes the employer or the operator's wish, wherever the jobs are read.
LASTING_CONFIG = ("company", "countries", "time_zone")
SCOUT_EVERY = timedelta(days=30)


class CannotSwitch(Exception):
    pass


@retried
def switch(source: JobSource, board: Board, by: Actor) -> JobSource:
    """Returns the source that now reads the board. If another did already, this one is paused.

    Raises CannotSwitch.
    """
    source = _locked(source)
    if (source.identity, source.family_id) == (identity_of(board), board.family):
        return source
    if (source.family_id == adapters.SEARCH) != (board.family == adapters.SEARCH):
        raise CannotSwitch("A search and a site cannot replace each other. Add a new source.")
    is_page = source.family_id == adapters.PAGE
    home_url = source.url if is_page else source.home_url
    source.suggestions.filter(url=board.url).delete()
    if other := _another(source, board):
        JobSource.objects.filter(pk=other.pk, home_url="").update(home_url=home_url)
        _decline(source, board)
        pause(source, by=by)
        resume(other, by=by)
        read_now(other)
        record(by, "switch", source, to=board.url, source_id=other.pk)
        return JobSource.objects.get(pk=other.pk)

    binding, was = source.binding, source.url
    if is_page:
        source.home_url, source.home_identity = source.url, source.identity
        source.home_settings = {name: getattr(binding, name) for name in PAGE_SETTINGS}
    config = {name: binding.config[name] for name in LASTING_CONFIG if name in binding.config}
    _repoint(
        source,
        board,
        config=board.config | config,
        max_pages=None,
        needs_rendering=False,
        scout_at=timezone.now() + SCOUT_EVERY,
    )
    record(by, "switch", source, was=was, to=board.url)
    return source


def accept(suggestion: Suggestion, by: Actor) -> JobSource:
    return switch(suggestion.source, suggestion.board, by)


@retried
def dismiss(suggestion: Suggestion, by: Actor) -> None:
    if Suggestion.objects.filter(pk=suggestion.pk, dismissed=False).update(dismissed=True):
        record(by, "dismiss", suggestion.source, board=suggestion.url)


@retried
def switch_back(source: JobSource, by: Actor) -> JobSource:
    """Returns the source that reads the careers page again. Raises CannotSwitch."""
    source = _locked(source)
    if not source.home_url:
        raise CannotSwitch(f"{source} was not switched from a careers page.")
    left, page = source.board, adapters.board_for(source.home_url)
    settings = source.home_settings
    source.home_url, source.home_identity, source.home_settings = "", "", {}
    if other := _another(source, page):
        source.save(update_fields=["home_url", "home_identity", "home_settings"])
        resume(other, by=by)
        read_now(other)
        source = JobSource.objects.get(pk=other.pk)
    else:
        _repoint(source, page, scout_at=None, **settings)
    _decline(source, left)  # or it would switch by itself again
    record(by, "switch back", source, was=left.url)
    return source


def _locked(source: JobSource) -> JobSource:
    return JobSource.objects.select_for_update().get(pk=source.pk)


def _another(source: JobSource, board: Board) -> JobSource | None:
    return JobSource.objects.filter(identity=identity_of(board)).exclude(pk=source.pk).first()


def _repoint(source: JobSource, board: Board, **settings: Any) -> None:
    """The ads stay. The new revision makes the next read check what it no longer lists."""
    source.url, source.key, source.family_id = board.url, board.key, board.family
    source.identity = identity_of(board)
    source.last_read, source.vouches, source.failures = "", False, 0
    source.error_category, source.error = "", ""
    source.held_since, source.drop_confirmed = None, False
    source.save()
    Binding.objects.filter(source=source).update(
        adapter=board.family,
        risk=adapters.get(board.family).risk,
        token="",
        revision=F("revision") + 1,
        **settings,
    )
    read_now(source)
    source.refresh_from_db()


def _decline(source: JobSource, board: Board) -> None:
    source.suggestions.update_or_create(
        url=board.url, defaults={"family_id": board.family, "key": board.key, "dismissed": True}
    )

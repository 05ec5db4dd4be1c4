"""All that an operator can do to a source. The pages, the admin and the commands call these."""

import re
from collections.abc import Collection
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from scraping import adapters
from scraping.contract.hashing import digest
from scraping.contract.messages import Board
from scraping.urls import plain_form
from sources.audit import Actor, record, record_each
from sources.ids import row_id
from sources.models import Binding, JobSource, Tag
from sources.transactions import NOT_SERIALISABLE, again, retried

# A change to one of these may change what a read lists.
SCOPE_SETTINGS = frozenset({"config", "token", "max_pages", "needs_rendering"})


def identity_of(board: Board) -> str:
    return digest(board.url if board.family == adapters.SEARCH else plain_form(urlsplit(board.url)))


def board_of(pasted: str) -> Board:
    """Raises BadURL."""
    return adapters.source_for(pasted)


def find_source(text: str) -> JobSource | None:
    """By id, or by any URL that would add it."""
    if text.strip().isdecimal():
        return JobSource.objects.filter(pk=row_id(text.strip())).first()
    return next(iter(sources_by_identity([identity_of(board_of(text))]).values()), None)


def add_source(pasted: str, *, by: Actor, urgent: bool = False) -> tuple[JobSource, bool]:
    """Returns the source, and whether it is new. Raises BadURL. Makes no request."""
    source = draft_source(board_of(pasted))
    source.binding.urgent = urgent
    known = save_sources([source], by=by)
    return known.get(source.identity, source), not known


def draft_source(board: Board) -> JobSource:
    """A source and its binding, both unsaved."""
    source = JobSource(
        identity=identity_of(board), url=board.url, family_id=board.family, key=board.key
    )
    risk = adapters.get(board.family).risk
    source.binding = Binding(adapter_id=board.family, risk=risk, config=board.config)
    return source


def sources_by_identity(identities: Collection[str]) -> dict[str, JobSource]:
    """A source that was switched to a board still stands for its careers page."""
    found = JobSource.objects.in_bulk(list(identities), field_name="identity")
    rest = [identity for identity in identities if identity not in found]
    for at in range(0, len(rest), 500):
        switched = JobSource.objects.filter(home_identity__in=rest[at : at + 500])
        found |= {source.home_identity: source for source in switched}
    return found


def save_sources(
    drafts: Collection[JobSource], *, by: Actor, tags: Collection[Tag] = ()
) -> dict[str, JobSource]:
    """Save the drafts that are new, with their tags. Returns the sources that the others are."""
    identities = [draft.identity for draft in drafts]
    known = sources_by_identity(identities)
    while new := [draft for draft in drafts if draft.identity not in known]:
        try:
            new_tags = [tag for tag in tags if tag.source.identity not in known]
            again(partial(_insert, new, new_tags, by), NOT_SERIALISABLE)
            break
        except IntegrityError:  # someone else was faster
            before, known = known, sources_by_identity(identities)
            if len(known) == len(before):
                raise
    return known


@transaction.atomic
def _insert(new: list[JobSource], tags: list[Tag], by: Actor) -> None:
    JobSource.objects.bulk_create(new, batch_size=500)
    Binding.objects.bulk_create([source.binding for source in new], batch_size=500)
    Tag.objects.bulk_create(tags)
    record_each(by, "add", new)


@retried
def pause(source: JobSource, *, by: Actor) -> None:
    if JobSource.objects.filter(pk=source.pk, paused=False).update(paused=True):
        record(by, "pause", source)


@retried
def resume(source: JobSource, *, by: Actor) -> None:
    if JobSource.objects.filter(pk=source.pk, paused=True).update(paused=False):
        record(by, "resume", source)


@retried
def rerun(source: JobSource, *, by: Actor) -> None:
    read_now(source)
    record(by, "rerun", source)


@retried
def sweep(*, by: Actor) -> None:
    """Read every source once, due or not, behind whatever a person waits for."""
    Binding.objects.filter(source__paused=False).update(next_read_at=timezone.now())
    record(by, "sweep", "all sources")


@retried
def confirm_drop(source: JobSource, *, by: Actor) -> None:
    """The held ads close with the read that this asks for, if they are still missing then."""
    if JobSource.objects.filter(pk=source.pk, held_since__isnull=False).update(drop_confirmed=True):
        read_now(source)
        record(by, "confirm drop", source)


@retried
def rename(source: JobSource, name: str, *, by: Actor) -> bool:
    """Returns whether the name is new. `runs.renaming` also brings it to the source's ads."""
    if is_new := bool(JobSource.objects.filter(pk=source.pk).exclude(name=name).update(name=name)):
        record(by, "rename", source, name=[source.name, name])
    return is_new


@retried
def reconfigure(source: JobSource, *, by: Actor, **settings: Any) -> None:
    binding = Binding.objects.select_for_update().get(source=source)
    changed = {name: value for name, value in settings.items() if getattr(binding, name) != value}
    if not changed:
        return
    revision = F("revision") + int(bool(SCOPE_SETTINGS & changed.keys()))
    Binding.objects.filter(source=source).update(**changed, revision=revision)
    read_now(source)
    pairs = {name: (getattr(binding, name), value) for name, value in changed.items()}
    old, new = pairs.pop("config", ({}, {}))
    pairs |= {
        f"config.{key}": (old.get(key), new.get(key))
        for key in sorted(old | new)
        if old.get(key) != new.get(key)
    }
    shown = {
        name: "(secret)" if name == "token" else ["none" if v is None else str(v) for v in pair]
        for name, pair in pairs.items()
    }
    record(by, "reconfigure", source, **shown)


def parse_tags(text: str) -> list[str]:
    """From "Banks; Zürich, banks" to ["banks", "zürich"]."""
    parts = re.split(r"[,;|]", text.replace("\x00", "").lower())
    return sorted({" ".join(part.split())[:50].strip() for part in parts} - {""})


@retried
def tag(source: JobSource, names: Collection[str], *, by: Actor) -> None:
    if new := sorted(set(names) - set(source.tags.values_list("name", flat=True))):
        tags = [Tag(source=source, name=name) for name in new]
        Tag.objects.bulk_create(tags, ignore_conflicts=True)
        record(by, "tag", source, tags=new)


@retried
def untag(source: JobSource, names: Collection[str], *, by: Actor) -> None:
    tags = source.tags.filter(name__in=names)
    if gone := [tag.name for tag in tags]:
        tags.delete()
        record(by, "untag", source, tags=gone)


def read_now(source: JobSource) -> None:
    Binding.objects.filter(source=source).update(next_read_at=timezone.now(), urgent=True)

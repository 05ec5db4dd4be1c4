"""A source's name is the company of those of its ads that state none."""

from django.db.models import F

from runs.models import Task
from runs.replay import replay_afresh
from scraping.contract.messages import Kind
from sources import services
from sources.audit import Actor
from sources.models import Binding, JobSource
from sources.transactions import retried


@retried
def rename_source(source: JobSource, name: str, *, by: Actor) -> None:
    """No read parses an unchanged ad again, so the stored evidence is replayed."""
    if not services.rename(source, name, by=by):
        return
    if source.tasks.filter(kind=Kind.DISCOVER, state=Task.State.LEASED).exists():
        # That read has the old name. A new revision makes it start again.
        Binding.objects.filter(source=source).update(revision=F("revision") + 1)
    if source.presences.exists():
        replay_afresh(source, is_dry=False)

"""The one background task that embeds. It follows the change feed, so ingest knows nothing of it.

This module is imported only where an embedder is set up, or once was.
"""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from observations import feed
from observations.semantic import vectors
from observations.semantic.setup import model_name
from runs.models import Priority, Task
from runs.routing import spent
from scraping.contract.messages import Kind, Message, Result
from scraping.contract.routing import Route, rate_key_of

AFTER_TROUBLE = timedelta(minutes=10)


def due_task() -> Task | None:
    if Task.objects.filter(input_key=Kind.EMBED).exclude(state=Task.State.DONE).exists():
        return None
    feed.sequence()
    if not vectors.is_behind(model_name()):
        return None
    return Task(
        kind=Kind.EMBED,
        input_key=Kind.EMBED,
        rate_key_id=rate_key_of(Route.EMBEDDER),
        priority=Priority.BACKGROUND,
    )


def add_texts(message: Message, seconds: float) -> None:
    """After the routing, which knows only the language model's allowance."""
    if model := model_name():
        message.texts = vectors.lacking_texts(model)
        message.spacing, message.seconds = 0, seconds
        message.routing.tokens = max(settings.EMBEDDING_TOKENS - spent(Route.EMBEDDER, "tokens"), 0)


def keep_vectors(task: Task, result: Result) -> None:
    if not (model := model_name()):
        return
    vectors.store(model, result.vectors)
    if vectors.is_behind(model):
        task.state = Task.State.QUEUED
    if result.problem:
        Task.objects.filter(pk=task.pk).update(not_before=timezone.now() + AFTER_TROUBLE)

"""The one background task that embeds. It follows the change feed, so ingest knows nothing of it.

This module is imported only where an embedder is set up, or once was.
"""

from datetime import timedelta

import numpy as np
from django.conf import settings
from django.utils import timezone

from observations import feed
from observations.models import Chunk, VectorState
from observations.semantic import vectors
from observations.semantic.setup import model_name
from runs.devices.passing import pass_on
from runs.models import Device, Priority, Task
from runs.policy import Refused
from runs.routing import spent
from runs.trust.vectors import compare_with, hold_some_back
from scraping.contract.messages import Kind, Message, Result
from scraping.contract.routing import Route, rate_key_of
from scraping.fetch.services.embedders import unpacked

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
    """Call it once the message has its routing: it replaces the language model's allowance."""
    if model := model_name():
        message.texts = vectors.lacking_texts(model)
        message.spacing, message.seconds = 0, seconds
        message.routing.tokens = max(settings.EMBEDDING_TOKENS - spent(Route.EMBEDDER, "tokens"), 0)


def keep_vectors(task: Task, result: Result, device: Device) -> None:
    if not (model := model_name()):
        return
    made, needs = result.vectors, ""
    if device.is_server:
        compare_with(made, device)
    else:
        asked = vectors.lacking_texts(model)
        made = {key: vector for key, vector in made.items() if key in asked}
        if not all(np.isfinite(unpacked([vector])).all() for vector in made.values()):
            raise Refused("A vector holds what is no number.")
        needs = Task.Needs.SERVER if hold_some_back(made, device) or not made else ""
    vectors.store(model, made, device.outside_id)
    if vectors.is_behind(model):
        pass_on(task, needs)
    if result.problem:
        Task.objects.filter(pk=task.pk).update(not_before=timezone.now() + AFTER_TROUBLE)


def forget_vectors_of(device: Device) -> None:
    """The ads' vectors are then combined anew, and only the chunks that it made are embedded."""
    Chunk.objects.filter(device_id=device.pk).delete()
    VectorState.objects.all().delete()

"""The one background task that puts changed ads to the model. It lasts until none is left."""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db.models import Max

from observations import annotations
from observations.ledger import Origin
from observations.models import Observation
from runs.models import Priority, Task
from scraping.contract.messages import Kind, Message, Result
from scraping.contract.routing import MODEL_FAILURES, Route, rate_key_of

AFTER_TROUBLE = timedelta(minutes=30)
KEPT_FOR_LISTINGS = 0.25  # of the day's tokens: a whole source may depend on them


def due_task() -> Task | None:
    """It looks only at the newest change, so that an idle planner never scans the ads."""
    if not (settings.MODEL_FIELDS and Route.MODEL in settings.EXECUTORS):
        return None
    changes = Observation.objects.aggregate(newest=Max("id"))["newest"]
    tasks = Task.objects.filter(rate_key=rate_key_of(Route.MODEL), kind=Kind.ANNOTATE)
    last = tasks.order_by("-created_at").first()
    if last and (last.state != Task.State.DONE or last.input.get("changes") == changes):
        return None
    return Task(
        kind=Kind.ANNOTATE,
        input_key=Kind.ANNOTATE,
        rate_key_id=rate_key_of(Route.MODEL),
        priority=Priority.BACKGROUND,
        input={"changes": changes},
    )


def add_excerpts(message: Message, task: Task) -> None:
    """Call it once the message has its routing, whose token allowance it cuts."""
    if model := _model():
        questions = list(annotations.open_questions(model).items())
        # Excerpts that the endpoint always refuses must not stay first in line.
        skipped = task.input.get("troubles", 0) * MODEL_FAILURES % max(len(questions), 1)
        message.excerpts = dict(questions[skipped:] + questions[:skipped])
        message.routing.tokens -= round(settings.DAILY_TOKENS * KEPT_FOR_LISTINGS)


def keep_annotations(task: Task, result: Result, origin: Origin) -> Counter[str]:
    if not (model := _model()):
        task.input = {}  # so that it is planned again when it is switched on again
        return Counter()
    tally = annotations.store_annotations(result.annotations, model, origin)
    if annotations.due_ads().exists():
        task.state = Task.State.QUEUED
    if result.problem and not result.annotations:
        task.input["troubles"] = task.input.get("troubles", 0) + 1
        Task.objects.filter(pk=task.pk).update(not_before=origin.now + AFTER_TROUBLE)
    return tally


def _model() -> str:
    name: str = settings.EXECUTORS.get(Route.MODEL, {}).get("name", "")
    return name if settings.MODEL_FIELDS else ""

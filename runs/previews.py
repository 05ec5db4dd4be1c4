"""Show what a source would list. It is a task like any other, whose result stays in its row."""

from typing import Any
from uuid import uuid4

from runs.models import Priority, Task
from runs.planner import queue
from runs.routing import usable_routes
from scraping import adapters
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Board, Kind, Message, Progress, Result, Sighting
from scraping.contract.routing import Route, rate_key_of
from sources.ids import row_id
from sources.models import JobSource
from sources.transactions import retried

SETTINGS = ("max_pages", "needs_rendering")
SHOWN_FIELDS = ("title", "locations", "workload")


@retried
def ask_for_preview(board: Board, *, source: JobSource | None = None, is_paid: bool = False) -> str:
    """Returns the key of its task. `source` lends its binding's settings, saved or not.

    `is_paid` says that the operator has agreed to `price_of_preview`.
    """
    settings = {name: getattr(source.binding, name) for name in SETTINGS} if source else {}
    task = Task(
        kind=Kind.PREVIEW,
        input_key=f"{Kind.PREVIEW}:{uuid4().hex}",
        family=board.family,
        rate_key_id=adapters.rate_key(board),
        priority=Priority.WAITED_FOR,
        input={"board": board.model_dump(), "settings": settings, "of": source and source.pk},
    )
    if is_paid and price_of_preview(board):
        task.rate_key_id, task.input["is_paid"] = rate_key_of(Route.CLOUD), True
    queue([task])
    return str(Task.objects.exclude(state=Task.State.DONE).get(input_key=task.input_key).pk)


def price_of_preview(board: Board) -> int:
    """In credits. Only a search may spend any: it is one call at a known price."""
    if board.family != adapters.SEARCH or Route.CLOUD not in usable_routes():
        return 0
    from scraping.fetch.services.firecrawl import SEARCH_PRICE

    return SEARCH_PRICE


def find_preview(key: str) -> Task | None:
    return Task.objects.filter(pk=row_id(key), kind=Kind.PREVIEW).first()


def withdraw_preview(key: str) -> None:
    """Nobody looks at it any more. One that has begun is left to finish."""
    if task := find_preview(key):
        Task.objects.filter(pk=task.pk, state=Task.State.QUEUED).update(state=Task.State.DONE)


def add_preview(message: Message, task: Task) -> None:
    message.board = Board.model_validate(task.input["board"])
    for name, value in task.input["settings"].items():
        setattr(message, name, value)
    if source := JobSource.objects.filter(pk=task.input["of"], url=message.board.url).first():
        message.token = source.binding.token


def keep_preview(task: Task, result: Result) -> None:
    progress = result.progress or Progress()
    problem = result.problem or next(iter([*progress.gaps, *progress.notes]), None)
    if result.routing.handovers:  # the cloud asked for a rest, and a preview is not queued again
        problem = Problem(category=Category.RATE_LIMITED, message="Try again in a minute.")
    task.input["found"] = {
        "listed": len(progress.listed),
        "total": progress.total,
        "pages": len(progress.asked),
        "goes_on": result.verdict is None and not result.problem,
        "jobs": [_job(sighting) for sighting in result.sightings],
        "boards": [board.model_dump() for board in result.boards or []],
        "problem": problem and problem.model_dump(mode="json"),
    }


def _job(sighting: Sighting) -> dict[str, Any]:
    claims: Any = sighting.reading.observations[0].fields if sighting.reading else {}
    cells = {name: claims[name]["cell"] for name in SHOWN_FIELDS if name in claims}
    return cells | {"url": sighting.job.url}

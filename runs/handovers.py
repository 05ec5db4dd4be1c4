"""Move a page from its site's rate key to that of a metered service, and back."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from observations.models import Job
from runs import planner
from runs.import_results import asked_for
from runs.models import RateKey, Task
from scraping import adapters
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Kind, Result
from scraping.contract.routing import LISTING, METERED, Route, rate_key_of

ROUTES_BY_KEY = {rate_key_of(route): route for route in METERED}


def held_route(task: Task) -> Route | None:
    return ROUTES_BY_KEY.get(task.rate_key_id)


def site_key(task: Task) -> str:
    """The key under which a task that was handed over began."""
    if task.kind == Kind.DISCOVER and task.source:
        return adapters.rate_key(task.source.board)
    if imported := asked_for(task):
        return planner.discreet_key(imported[0].board)
    job = Job.objects.filter(id__in=task.input.get("jobs", [])).first()
    return adapters.rate_key(job.ref.board) if job else ""


def split_rests(task: Task, result: Result) -> tuple[Result, Problem | None]:
    """Under a service's key, give the site its rest, and leave the service's on the result."""
    if not (route := held_route(task)):
        return result, None
    rest = max(settings.HOST_SPACING, result.cool_down)
    until = timezone.now() + timedelta(seconds=rest)
    site = RateKey.objects.filter(key=site_key(task))
    site.filter(free_at__lt=until).update(free_at=until)
    if result.cool_down:
        site.filter(cooling_until__lt=until).update(cooling_until=until)
    result = result.model_copy(update={"cool_down": result.routing.rest})
    if not result.routing.rest:
        return result, None
    message = f"{route} asked for a rest of {result.routing.rest:.0f} seconds. The page waits."
    return result, Problem(category=Category.RATE_LIMITED, message=message)


def hand_over(task: Task, result: Result) -> None:
    """Queue pages under the key of the route that they need. Call it after saving the task."""
    wanted = result.routing.handovers
    if task.kind == Kind.VERIFY:
        return
    if task.kind != Kind.DISCOVER:
        if jobs := [job for job in task.input.get("jobs", []) if job in wanted]:
            planner.queue([_follow_up(task, job, wanted[job]) for job in jobs])
    elif task.state == Task.State.QUEUED and (LISTING in wanted or held_route(task)):
        key = rate_key_of(wanted[LISTING]) if LISTING in wanted else site_key(task)
        RateKey.objects.bulk_create([RateKey(key=key)], ignore_conflicts=True)
        Task.objects.filter(pk=task.pk).update(rate_key=key)


def _follow_up(task: Task, job_id: str, route: Route) -> Task:
    return Task(
        kind=task.kind,
        input_key=f"{task.kind}:{route}:{job_id}",
        source_id=task.source_id,
        family=task.family,
        rate_key_id=rate_key_of(route),
        priority=task.priority,
        input=task.input | {"jobs": [job_id]},
    )

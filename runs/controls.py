"""Kill switches and daily quotas. The broker asks before every lease."""

from urllib.parse import urlsplit

from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from runs.models import Control, Task
from scraping import adapters
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Result
from scraping.contract.routing import Route
from scraping.urls import bare_host, tidy_url
from sources.audit import Actor, record
from sources.prepared import prepared
from sources.transactions import retried

Scope = Control.Scope


@retried
def set_control(
    scope: str, name: str = "", *, stopped: bool, daily_requests: int | None = None, by: Actor
) -> None:
    """With neither a stop nor a quota, the control is removed. Raises ValueError."""
    name = checked_name(Scope(scope), name.strip())
    values = {"stopped": stopped, "daily_requests": daily_requests}
    control, _ = Control.objects.update_or_create(scope=scope, name=name, defaults=values)
    record(by, "set control", control, **values)
    if not stopped and daily_requests is None:
        control.delete()


def checked_name(scope: Scope, name: str) -> str:
    if scope == Scope.EVERYTHING:
        return ""
    if scope == Scope.HOST:
        url = urlsplit(tidy_url(name))
        vendor = adapters.for_host(url)  # its API, its boards and its tenants are one rate key
        return (vendor and vendor.domain_of(url)) or bare_host(url)
    known = list(adapters.registry() if scope == Scope.FAMILY else Route)
    if name not in known:
        raise ValueError(f"There is no {scope} {name!r}. Choose from {', '.join(known)}.")
    return name


def in_force() -> list[Control]:
    return [control for control in _controls() if control.is_in_force]


def stopped_routes() -> dict[Route, Problem]:
    return {
        Route(control.name): Problem(category=Category.NEEDS_SETUP, message=control.reason)
        for control in in_force()
        if control.scope == Scope.EXECUTOR
    }


def allowed_tasks() -> Q:
    allowed = Q()
    for control in in_force():
        match control.scope:
            case Scope.EVERYTHING:
                allowed &= Q(pk=None)
            case Scope.FAMILY:
                allowed &= ~Q(family=control.name)
            case Scope.HOST:
                allowed &= ~Q(rate_key=control.name) & ~Q(
                    rate_key__key__endswith=f".{control.name}"
                )
    return allowed


def count_requests(task: Task, result: Result) -> None:
    """A quota is checked between leases, so the tasks then running may overshoot it."""
    applies = {
        (Scope.EVERYTHING, ""),
        (Scope.FAMILY, task.family),
        (Scope.EXECUTOR, result.route),
        *((Scope.HOST, name) for name in _host_and_parents(task.rate_key_id)),
    }
    today, requests = timezone.localdate(), result.cost.requests
    for control in _controls():
        if (control.scope, control.name) in applies:
            used = Case(When(day=today, then=F("used") + requests), default=requests)
            Control.objects.filter(pk=control.pk).update(used=used, day=today)


def covers_host(host: str) -> bool:
    return Control.objects.filter(scope=Scope.HOST, name__in=_host_and_parents(host)).exists()


def stops_host(host: str) -> bool:
    names = _host_and_parents(host)
    return any(control.scope == Scope.HOST and control.name in names for control in in_force())


@prepared
def _controls() -> QuerySet[Control]:
    return Control.objects.all()


def _host_and_parents(host: str) -> list[str]:
    labels = host.split(".")
    return [".".join(labels[at:]) for at in range(len(labels))]

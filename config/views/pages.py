"""What every page of the console shares: who may see it, its frame, its pager and its answers."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django_htmx.http import trigger_client_event

T = TypeVar("T")
View = Callable[..., HttpResponse]

ROWS = 50
LAST_PAGE = 10**6


def needs(permission: str) -> Callable[[View], View]:
    """Send strangers to the login page, and refuse staff who lack the permission."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            if not admin.site.has_permission(request):
                if is_htmx(request):  # else the login page would be swapped into a table
                    return HttpResponse(status=401, headers={"HX-Refresh": "true"})
                return redirect_to_login(request.get_full_path())
            require(request, permission)
            return view(request, *args, **kwargs)

        return never_cache(guarded)

    return decorate


def require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(permission):
        raise PermissionDenied


def actor(request: HttpRequest) -> User:
    return cast(User, request.user)


def is_htmx(request: HttpRequest) -> bool:
    return bool(request.htmx)  # type: ignore[attr-defined]


def render_page(
    request: HttpRequest, template: str, title: object, context: dict[str, Any], *, live: str = ""
) -> HttpResponse:
    """For a template that extends console/base.html. htmx gets only its `live` part."""
    if live and is_htmx(request):
        return render(request, live, context)
    return render(request, template, admin.site.each_context(request) | {"title": title} | context)


def parent(title: object, route: str, *args: object) -> dict[str, Any]:
    """The link before a page's title."""
    return {"title": title, "url": reverse(route, args=args)}


def render_dialog(
    request: HttpRequest,
    heading: str,
    confirm: str,
    form: forms.Form | None = None,
    *,
    template: str = "console/dialog.html",
    **context: Any,
) -> HttpResponse:
    """It posts to the URL that it came from. It shows `explanation` and heeds `is_dangerous`."""
    context |= {"heading": heading, "confirm": confirm, "form": form}
    return render(request, template, context)


def done(message: str, *, failed: bool = False) -> HttpResponse:
    """The answer to an action: it closes the dialog, shows a notice and refreshes live parts."""
    return tell(HttpResponse(status=204), message, failed=failed)


def tell(response: HttpResponse, message: str, *, failed: bool = False) -> HttpResponse:
    notice = {"message": message[:500], "failed": failed, "target": "body"}
    return trigger_client_event(response, "done", notice)


class Pager(Generic[T]):
    """One page of rows, for console/pager.html. It never counts, so a large table costs no more."""

    def __init__(self, request: HttpRequest, rows: QuerySet[Any, T], size: int = ROWS) -> None:
        asked = request.GET.get("page", "")[:9]
        self.number = min(max(int(asked), 1), LAST_PAGE) if asked.isdecimal() else 1
        start = (self.number - 1) * size
        found: list[T] = list(rows[start : start + size + 1])
        self.rows, self.has_next = found[:size], len(found) > size
        self.first, self.last = start + 1, start + len(self.rows)

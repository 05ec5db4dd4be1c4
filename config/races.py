"""Django's own write transactions cannot be `retried`, so their views are run again."""

from collections.abc import Callable
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from sources.transactions import DEADLOCK, NOT_SERIALISABLE, again, sqlstate

RACES = (NOT_SERIALISABLE, DEADLOCK)


class RetryAdminViews(MiddlewareMixin):
    """Each of them writes in one transaction, or does what can be done twice."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        match = request.resolver_match
        has_lost = isinstance(error, DatabaseError) and sqlstate(error) in RACES
        if not (has_lost and match and match.app_name == "admin"):
            return None
        view: Callable[..., Any] = match.func
        return again(lambda: view(request, *match.args, **match.kwargs), *RACES)  # type: ignore[no-any-return]

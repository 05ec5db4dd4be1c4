"""The API's root: tokens, and one shape for every error."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.admin.views.decorators import staff_member_required
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI, Swagger
from ninja.errors import (
    AuthenticationError,
    AuthorizationError,
    HttpError,
    Throttled,
    ValidationError,
)
from ninja.security import HttpBearer

from config import limits
from config.errors import error
from config.models import ApiToken, Scope
from observations import api as ads
from observations.answers import NotFound
from observations.changes import LostCursor
from observations.mcp import api as mcp
from observations.search import api as search
from observations.search.query import BadQuery
from observations.semantic.setup import Unavailable
from runs import database
from runs.api import contributions, devices, imports
from scraping.urls import BadURL
from sources import api as resumes


class TokenWith(HttpBearer):
    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = ApiToken.objects.find(token)
        if found and self.scope not in found.scopes:
            raise AuthorizationError(message=f"This token lacks the scope '{self.scope}'.")
        if found:
            limits.check(request, found)
        return found


class LocalSwagger(Swagger):
    """Ninja's page loads its script from a CDN unless Ninja is an installed app."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        return render(request, "api/docs.html", {"schema_url": self.get_openapi_url(api, kwargs)})


def for_staff_or_token(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        has_token = ApiToken.objects.find(
            request.headers.get("Authorization", "").removeprefix("Bearer ")
        )
        return (view if has_token else staff_member_required(view))(request, **kwargs)

    return guarded


class DocumentedAPI(NinjaAPI):
    def get_openapi_schema(self, **kwargs: Any) -> Any:
        """With the errors that the limits add to every route."""
        schema = super().get_openapi_schema(**kwargs)
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for path in schema["paths"].values():
            for operation in path.values():
                for status, meaning in limits.REFUSALS.items():
                    operation["responses"][status] = {"description": meaning, "content": content}
        return schema


api = DocumentedAPI(
    title="JobCache",
    version="1",
    description="To try a route, make a token with `jobcache token NAME` or under"
    " [API tokens](/admin/config/apitoken/), and give it to **Authorize**.",
    docs=LocalSwagger(),
    docs_decorator=for_staff_or_token,
)
api.add_router("", ads.router, auth=TokenWith(Scope.READ))
api.add_router("", search.router, auth=TokenWith(Scope.READ))
api.add_router("", mcp.router, auth=TokenWith(Scope.READ))
api.add_router("", imports.router, auth=TokenWith(Scope.IMPORT))
api.add_router("", contributions.router, auth=TokenWith(Scope.CONTRIBUTE))
api.add_router("/devices", devices.router)
api.add_router("", resumes.router, auth=TokenWith(Scope.RESUME))


@api.exception_handler(AuthenticationError)
def no_token(request: HttpRequest, exception: AuthenticationError) -> HttpResponse:
    response = error(401, "This needs a live token, sent as `Authorization: Bearer TOKEN`.")
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(Throttled)
def throttled(request: HttpRequest, exception: Throttled) -> HttpResponse:
    response = error(429, "This token has used up its requests. See Retry-After.")
    response["Retry-After"] = str(exception.wait)
    return response


@api.exception_handler(devices.Rejection)
def rejected(request: HttpRequest, exception: devices.Rejection) -> HttpResponse:
    return error(exception.status, str(exception), exception.code)


@api.exception_handler(LostCursor)
def lost_cursor(request: HttpRequest, exception: LostCursor) -> HttpResponse:
    return error(410, str(exception), "lost_cursor")


@api.exception_handler(AuthorizationError)
@api.exception_handler(HttpError)
def http_error(request: HttpRequest, exception: HttpError) -> HttpResponse:
    return error(exception.status_code, str(exception))


@api.exception_handler(Http404)
@api.exception_handler(NotFound)
def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error(404, str(exception))


@api.exception_handler(BadURL)
def bad_url(request: HttpRequest, exception: BadURL) -> HttpResponse:
    return error(422, str(exception), "bad_url")


@api.exception_handler(BadQuery)
def bad_query(request: HttpRequest, exception: BadQuery) -> HttpResponse:
    return error(422, str(exception), "invalid")


@api.exception_handler(Unavailable)
def no_embedder(request: HttpRequest, exception: Unavailable) -> HttpResponse:
    return error(503, str(exception), "unavailable")


@api.exception_handler(InterfaceError)
@api.exception_handler(OperationalError)
def no_database(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not database.is_away():
        raise exception
    response = error(503, "The database does not answer. Try again shortly.", "unavailable")
    response["Retry-After"] = "5"
    return response


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, exception: ValidationError) -> HttpResponse:
    reasons = (f"{_field(found['loc'])}: {found['msg']}" for found in exception.errors)
    return error(422, "; ".join(reasons).replace("Value error, ", ""), "invalid")


def _field(location: tuple[str | int, ...]) -> str:
    """For an item of a list, the list's name."""
    return next(part for part in reversed(location) if isinstance(part, str))

"""The API's root: tokens, and one shape for every error."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib.admin.views.decorators import staff_member_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, AuthorizationError, HttpError, ValidationError
from ninja.security import HttpBearer

from config.models import ApiToken, Scope
from observations import api as ads
from observations.search import api as search
from observations.search.query import BadQuery
from runs import api as imports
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


api = NinjaAPI(
    title="JobCache", version="1", docs=LocalSwagger(), docs_decorator=for_staff_or_token
)
api.add_router("", ads.router, auth=TokenWith(Scope.READ))
api.add_router("", search.router, auth=TokenWith(Scope.READ))
api.add_router("", imports.router, auth=TokenWith(Scope.IMPORT))
api.add_router("", resumes.router, auth=TokenWith(Scope.RESUME))


def error(request: HttpRequest, status: int, detail: str, code: str = "") -> HttpResponse:
    body = {"code": code or HTTPStatus(status).phrase.lower().replace(" ", "_"), "detail": detail}
    return api.create_response(request, body, status=status)


@api.exception_handler(AuthenticationError)
@api.exception_handler(AuthorizationError)
@api.exception_handler(HttpError)
def http_error(request: HttpRequest, exception: HttpError) -> HttpResponse:
    return error(request, exception.status_code, str(exception))


@api.exception_handler(Http404)
def not_found(request: HttpRequest, exception: Http404) -> HttpResponse:
    return error(request, 404, str(exception))


@api.exception_handler(BadURL)
def bad_url(request: HttpRequest, exception: BadURL) -> HttpResponse:
    return error(request, 422, str(exception), "bad_url")


@api.exception_handler(BadQuery)
def bad_query(request: HttpRequest, exception: BadQuery) -> HttpResponse:
    return error(request, 422, str(exception), "invalid")


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, exception: ValidationError) -> HttpResponse:
    reasons = (f"{_field(found['loc'])}: {found['msg']}" for found in exception.errors)
    return error(request, 422, "; ".join(reasons), "invalid")


def _field(location: tuple[str | int, ...]) -> str:
    """For an item of a list, the list's name."""
    return next(part for part in reversed(location) if isinstance(part, str))

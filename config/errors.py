"""One shape for every error under /api/, also for those that Django answers before any view."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse

View = Callable[[HttpRequest], HttpResponse]

DETAILS = {
    400: "The request is malformed, has too many parameters, or names an unknown host.",
    404: "There is no such route. See /api/v1/openapi.json.",
    405: "This route does not take this method. See the Allow header.",
    500: "JobCache failed. The cause is in its log.",
}
CODES = {413: "too_large", 422: "invalid"}  # their phrases differ between versions of Python


def error(status: int, detail: str, code: str = "") -> HttpResponse:
    code = code or CODES.get(status) or HTTPStatus(status).phrase.lower().replace(" ", "_")
    return JsonResponse({"code": code, "detail": detail}, status=status)


def api_errors(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        status = response.status_code
        if status < 400 or not request.path_info.startswith("/api/"):
            return response
        if not response.get("Content-Type", "").startswith("application/json"):
            response.content = error(status, DETAILS.get(status, "It was refused.")).content
            response["Content-Type"] = "application/json"
            response["Content-Length"] = str(len(response.content))
        return response

    return middleware

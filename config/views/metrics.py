from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from config.errors import error
from config.metrics import CONTENT_TYPE, exposition
from config.models import ApiToken, Scope


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token = ApiToken.objects.find(request.headers.get("Authorization", "").removeprefix("Bearer "))
    if token is None:
        response = error(401, "This needs a token: jobcache token prometheus --scope metrics")
        response["WWW-Authenticate"] = "Bearer"
        return response
    if Scope.METRICS not in token.scopes:
        return error(403, f"This token lacks the scope '{Scope.METRICS}'.")
    return HttpResponse(exposition(), content_type=CONTENT_TYPE)

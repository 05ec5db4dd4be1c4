import httpx
from asgiref.sync import async_to_sync
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from ninja import Router
from ninja.errors import HttpError

router = Router()

FORWARDED = ("accept", "content-type", "mcp-")  # the token is not


@router.post("/mcp", include_in_schema=False)
def mcp(request: HttpRequest) -> HttpResponse:
    from observations.mcp.server import answer_http

    own = f"{request.scheme}://{request.get_host()}"
    if request.headers.get("Origin", own) not in (own, settings.PUBLIC_URL):
        raise HttpError(403, "MCP is not served to the pages of other sites.")
    headers = [
        (name.encode("latin-1"), value.encode("latin-1", "replace"))
        for name, value in request.headers.items()
        if name.lower().startswith(FORWARDED)
    ]
    asked = httpx.Request("POST", own + request.path, headers=headers, content=request.body)
    answer = async_to_sync(answer_http)(asked)
    return HttpResponse(answer.content, status=answer.status_code, headers=dict(answer.headers))

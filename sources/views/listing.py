from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from runs.shifts import wake
from scraping.urls import BadURL
from sources import services
from sources.models import JobSource

ACTIONS = {"pause": services.pause, "resume": services.resume, "rerun": services.rerun}


@staff_member_required
@permission_required("sources.view_jobsource", raise_exception=True)
def source_list(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        return render(request, "sources/rows.html", _rows(request))
    context = admin.site.each_context(request) | _rows(request) | {"title": "Sources"}
    return render(request, "sources/list.html", context)


@require_POST
@staff_member_required
@permission_required("sources.add_jobsource", raise_exception=True)
def add(request: HttpRequest) -> HttpResponse:
    url = request.POST.get("url", "")
    try:
        source, is_new = services.add_source(url, by=cast(User, request.user), urgent=True)
    except BadURL as error:
        return render(request, "sources/add.html", {"url": url, "error": error})
    wake()
    response = render(request, "sources/add.html", {"source": source, "is_new": is_new})
    response["HX-Trigger"] = "sources-changed"
    return response


@require_POST
@staff_member_required
@permission_required("sources.change_jobsource", raise_exception=True)
def act(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    if action not in ACTIONS:
        raise Http404
    ACTIONS[action](get_object_or_404(JobSource, pk=pk), by=cast(User, request.user))
    wake()
    return HttpResponse(status=204, headers={"HX-Trigger": "sources-changed"})


def _rows(request: HttpRequest) -> dict[str, Any]:
    sources = JobSource.objects.failing_first().select_related("family", "binding")
    return {"page": Paginator(sources, 50).get_page(request.GET.get("page"))}

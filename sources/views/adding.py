"""The paste box: what it detected, a preview of the jobs, and adding."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from config.templatetags.console import span
from config.views.pages import actor, needs, tell
from runs.controls import allowed_tasks
from runs.models import Task
from runs.previews import ask_for_preview, find_preview, price_of_preview, withdraw_preview
from runs.shifts import wake
from runs.statistics.prices import cost_of
from scraping import adapters
from scraping.contract.messages import Board
from scraping.urls import BadURL
from sources import services
from sources.pasted import address_of
from sources.views.filters import chosen_sources
from sources.views.forms import EditForm

ADD = "sources.add_jobsource"


@needs(ADD)
@require_POST
def detect(request: HttpRequest) -> HttpResponse:
    """Makes no request, so it can follow each keystroke."""
    context = _found(request) if request.POST.get("url", "").strip() else {}
    shown = find_preview(key := request.POST.get("preview", ""))
    # A quick Enter overtakes the last keystroke, which must not take its preview away.
    if shown and "board" in context and shown.input["board"]["url"] == context["board"].url:
        context |= _progress(key)
    else:
        withdraw_preview(key)
    return render(request, "sources/found.html", context)


@needs(ADD)
@require_POST
def preview_pasted(request: HttpRequest) -> HttpResponse:
    withdraw_preview(request.POST.get("preview", ""))
    context = _found(request)
    if board := context.get("board"):
        context |= _progress(ask_for_preview(board, is_paid="pay" in request.POST))
        wake()
    return render(request, "sources/found.html", context)


@needs(ADD)
@require_POST
def add(request: HttpRequest) -> HttpResponse:
    withdraw_preview(request.POST.get("preview", ""))
    context = _found(request)
    if "error" in context or context["known"]:
        return render(request, "sources/found.html", context)
    source, _ = services.add_source(context["address"], by=actor(request), urgent=True)
    wake()
    return trigger_client_event(tell(HttpResponse(), f"Added {source.url}."), "added")


@needs("sources.change_jobsource")
@require_POST
def preview_edit(request: HttpRequest) -> HttpResponse:
    """Of the first of the chosen sources, with the settings as the form now has them."""
    withdraw_preview(request.POST.get("preview", ""))
    if not (sources := chosen_sources(request.GET)):
        raise Http404
    form, source = EditForm(sources, request.POST), sources[0]
    if not form.is_valid():
        error = next(iter(form.errors.values()))[0]
        return render(request, "sources/found.html", {"error": error})
    for name, value in form.settings_for(source).items():
        setattr(source.binding, name, value)  # and never saved
    key = ask_for_preview(source.board, source=source, is_paid="pay" in request.POST)
    wake()
    return render(request, "sources/preview.html", _progress(key))


@needs(ADD)
def preview(request: HttpRequest, key: str) -> HttpResponse:
    return render(request, "sources/preview.html", _progress(key))


def _found(request: HttpRequest) -> dict[str, Any]:
    try:
        address = address_of(request.POST.get("url", ""))
        board = services.board_of(address)
    except BadURL as error:
        return {"error": error}
    return {
        "address": address,
        "board": board,
        "adapter": adapters.get(board.family),
        "known": services.find_source(address),
    }


def _progress(key: str) -> dict[str, Any]:
    if not (task := find_preview(key)):
        raise Http404
    credits = price_of_preview(Board.model_validate(task.input["board"]))
    offer = (
        credits and not task.input.get("is_paid") and {"credits": credits, "cost": cost_of(credits)}
    )
    return {"preview": task, "waits_for": _what_it_waits_for(task), "offer": offer}


def _what_it_waits_for(task: Task) -> str:
    if task.state == Task.State.DONE:
        return "This preview was withdrawn."
    if task.state == Task.State.LEASED:
        return "Reading…"
    if not Task.objects.filter(allowed_tasks(), pk=task.pk).exists():
        return "A kill switch or a quota holds this back. See the overview."
    if (rest := task.rate_key.cooling_until - timezone.now()).total_seconds() > 0:
        return f"{task.rate_key_id} has asked for a rest of {span(rest)} more."
    return f"Waiting for its turn at {task.rate_key_id}…"

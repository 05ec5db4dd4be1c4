"""The console's buttons and dialogs for the actions on sources."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.views.decorators.http import require_POST

from config.views.pages import actor, done, needs, render_dialog, require
from runs.shifts import wake
from sources.models import Suggestion
from sources.views.actions import ACTIONS, CHANGE, SUGGESTION_ACTIONS
from sources.views.filters import chosen_sources


@needs(CHANGE)
def act(request: HttpRequest, name: str) -> HttpResponse:
    """A dialog's selection is in the query, and a plain button's may be in the body."""
    if not (action := ACTIONS.get(name)):
        raise Http404
    require(request, action.permission)
    is_post = request.method == "POST"
    if not (is_post or action.form):
        return HttpResponseNotAllowed(["POST"])
    if not (sources := chosen_sources(request.GET or request.POST)):
        return done("No source is selected, or it has been deleted.", failed=True)
    form = action.form(sources, request.POST if is_post else None) if action.form else None
    if form and not form.is_valid():
        return render_dialog(
            request,
            action.heading(sources),
            action.confirmation,
            form,
            template=form.template,
            explanation=form.explanation,
            is_dangerous=form.is_dangerous,
        )
    message, failed = action.run(sources, actor(request), form)
    return done(message, failed=failed)


@needs(CHANGE)
@require_POST
def act_on_suggestion(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    if name not in SUGGESTION_ACTIONS:
        raise Http404
    if not (suggestion := Suggestion.objects.filter(pk=pk).first()):
        return done("That suggestion is gone.", failed=True)
    service, past = SUGGESTION_ACTIONS[name]
    service(suggestion, actor(request))
    wake()
    return done(f"{past} {suggestion.url}.")

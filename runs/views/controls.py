"""The overview's buttons: kill switches, quotas, a sweep and a test alert."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from config.views.pages import actor, done, needs, render_dialog
from runs.controls import checked_name, set_control
from runs.models import Alert, Control
from runs.routing import paused_routes
from runs.shifts import wake
from scraping import adapters
from scraping.contract.routing import Route
from sources import services
from sources.audit import record
from sources.models import Family, JobSource

CONTROL = "runs.change_control"
SHOWN_ALERTS = 6


class ControlForm(forms.Form):
    scope = forms.ChoiceField(label="Applies to", choices=Control.Scope.choices, initial="host")
    name = forms.CharField(
        required=False,
        max_length=255,
        help_text="Of the family, host or executor. A host includes its subdomains.",
        widget=forms.TextInput({"list": "names", "autocomplete": "off"}),
    )
    stopped = forms.BooleanField(label="Stop it now", required=False)
    daily_requests = forms.IntegerField(
        label="Requests a day",
        required=False,
        min_value=0,
        max_value=10**9,
        help_text="Leave it empty for no quota.",
    )

    def clean(self) -> None:
        if self.errors:
            return
        scope, name = Control.Scope(self.cleaned_data["scope"]), self.cleaned_data["name"]
        try:
            checked_name(scope, name)
        except ValueError as error:
            self.add_error("name", str(error) if name else f"Name the {scope}.")
        if not self.cleaned_data["stopped"] and self.cleaned_data["daily_requests"] is None:
            raise forms.ValidationError("Stop it, or give it a quota.")


def controls_context() -> dict[str, Any]:
    controls = list(Control.objects.all())
    return {
        "controls": controls,
        "in_force": [control for control in controls if control.is_in_force],
        "is_all_stopped": any(c.stopped and c.scope == Control.Scope.EVERYTHING for c in controls),
        "paused_routes": paused_routes(),
        "restricted": Family.objects.filter(needs_permission=True),
        "alerts": Alert.objects.order_by("-at")[:SHOWN_ALERTS],
        "has_webhook": bool(settings.ALERT_WEBHOOK),
    }


@needs(CONTROL)
def edit_control(request: HttpRequest) -> HttpResponse:
    form = ControlForm(request.POST or None, initial=_named(request).values().first())
    if form.is_valid():
        set_control(**form.cleaned_data, by=actor(request))
        wake()
        return done("Saved. It holds from the next lease on.")
    return render_dialog(
        request,
        "Kill switch or quota",
        "Save",
        form,
        template="runs/control.html",
        names=[*sorted(adapters.registry()), *Route],
    )


@needs(CONTROL)
@require_POST
def flip_control(request: HttpRequest) -> HttpResponse:
    """`to` is stop, start or remove. Only the last takes a quota away."""
    scope, name, to = (request.GET.get(key, "") for key in ("scope", "name", "to"))
    known = _named(request).first() if to != "remove" else None
    quota = known.daily_requests if known else None
    try:
        set_control(scope, name, stopped=to == "stop", daily_requests=quota, by=actor(request))
    except ValueError as error:
        return done(str(error), failed=True)
    wake()
    return done(
        "Stopped. Running tasks finish, and no new one starts." if to == "stop" else "Done."
    )


def _named(request: HttpRequest) -> Any:
    scope, name = (request.GET.get(key, "").replace("\x00", "") for key in ("scope", "name"))
    return Control.objects.filter(scope=scope, name=name)


@needs("sources.change_jobsource")
def sweep(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        services.sweep(by=actor(request))
        wake()
        return done("The sweep has begun.")
    count = JobSource.objects.filter(paused=False).count()
    return render_dialog(
        request,
        "Start a full sweep",
        "Start",
        explanation=f"Every active source ({count:,}) is read once, due or not."
        " Each host keeps its spacing, and kill switches and quotas hold.",
    )


@needs("runs.add_alert")
@require_POST
def send_test_alert(request: HttpRequest) -> HttpResponse:
    Alert.objects.create(text=f"A test alert from JobCache, asked for by {request.user}.")
    record(actor(request), "test alert", "the webhook")
    return done("The test alert goes out within a minute.")

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from config.views.pages import actor, done, needs, render_dialog, render_page
from runs.devices import enrolment
from runs.devices.roster import roster
from runs.models import Device, Verification
from runs.shifts import wake
from runs.trust import standing

SHOWN_VERIFICATIONS = 15
CHANGES = {
    "trust": (standing.trust, "Its results are stored at once from now on. Spot checks go on."),
    "suspend": (
        standing.suspend,
        "It gets no more work. What it wrote in the last 30 days is undone, and read again.",
    ),
    "revoke": (standing.revoke, "It is shut out for good. What it has written stays."),
}


class InvitationForm(forms.Form):
    name = forms.CharField(max_length=100)
    is_trusted = forms.BooleanField(
        label="Trust it from the start", required=False, help_text="For a machine of your own."
    )


class CostForm(forms.Form):
    cost = forms.IntegerField(
        min_value=0, max_value=1000, help_text="Of those that could run a task, the cheapest does."
    )


@needs("runs.view_device")
def devices(request: HttpRequest) -> HttpResponse:
    verifications = Verification.objects.select_related("device", "source", "witness").defer("file")
    context = {
        "rows": roster(),
        "verifications": verifications.order_by("-pk")[:SHOWN_VERIFICATIONS],
        "most_trust": standing.MOST_TRUST,
        "enough_trust": standing.ENOUGH_TRUST,
    }
    return render_page(
        request, "devices/list.html", "Devices", context, live="devices/list_live.html"
    )


@needs("runs.add_device")
def invite(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        try:
            code = enrolment.invite(**form.cleaned_data, by=actor(request))
        except ValueError as error:
            form.add_error("name", str(error))
        else:
            server = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
            return render(request, "devices/code.html", {"code": code, "server": server})
    return render_dialog(request, "Invite a device", "Invite", form)


@needs("runs.change_device")
def change(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    if action not in CHANGES:
        raise Http404
    device = get_object_or_404(Device.objects.outside(), pk=pk)
    carry_out, explanation = CHANGES[action]
    if request.method == "POST":
        try:
            carry_out(device.pk, by=actor(request))
        except ValueError as error:
            return done(str(error), failed=True)
        wake()
        return done("Done.")
    return render_dialog(
        request,
        f"{action.title()} {device}",
        action.title(),
        explanation=explanation,
        is_dangerous=action != "trust",
    )


@needs("runs.change_device")
def set_cost(request: HttpRequest, pk: int) -> HttpResponse:
    device = get_object_or_404(Device, pk=pk)
    form = CostForm(request.POST or None, initial={"cost": device.cost})
    if form.is_valid():
        standing.set_cost(device.pk, form.cleaned_data["cost"], by=actor(request))
        return done("Saved.")
    return render_dialog(request, f"The cost of {device}", "Save", form)

"""Record or revoke the permission to read a site whose terms restrict it."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from config.views.pages import actor, done, needs, render_dialog
from runs.shifts import wake
from sources import permissions
from sources.models import Family


class PermissionForm(forms.Form):
    note = forms.CharField(label="Who gave you permission, and when?", max_length=1000)


@needs("sources.change_family")
def permit(request: HttpRequest, name: str) -> HttpResponse:
    family = get_object_or_404(Family, name=name, needs_permission=True)
    form = PermissionForm(request.POST or None)
    if form.is_valid():
        permissions.permit(family, form.cleaned_data["note"], by=actor(request))
        wake()
        return done(f"{family} may be read.")
    return render_dialog(
        request,
        f"Record permission for {family}",
        "Record",
        form,
        explanation="Its terms restrict automated reading, so it is off until you have asked.",
    )


@needs("sources.change_family")
@require_POST
def revoke(request: HttpRequest, name: str) -> HttpResponse:
    family = get_object_or_404(Family, name=name)
    permissions.revoke(family, by=actor(request))
    return done(f"{family} is no longer read.")

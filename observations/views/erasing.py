"""Erase an ad, after asking."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django_htmx.http import HttpResponseClientRefresh

from config.views.pages import actor, needs, parent, render_dialog, render_page
from observations.erasure import linked_jobs
from observations.models import Ad
from runs.erasing import erase
from runs.scrubbing import is_erasure_pending
from sources.audit import Actor

ERASE = "observations.delete_ad"


class EraseForm(forms.Form):
    is_dangerous = True
    explanation = (
        "The job is erased in all its languages, with its history and evidence, and is never read"
        " again. Only its ids stay. This cannot be undone."
    )

    def __init__(self, job_ids: Collection[str], data: Any) -> None:
        super().__init__(data)
        self.job_ids = job_ids
        if linked := set[str]().union(*map(linked_jobs, job_ids)) - set(job_ids):
            label = f"Also erase {len(linked)} other job{pluralize(len(linked))} of the same role"
            self.fields["linked"] = forms.BooleanField(label=label, required=False)

    def apply(self, by: Actor) -> int:
        """Returns the number of ads. The scheduler cleans the files within a minute."""
        with_linked = self.cleaned_data.get("linked", False)
        return sum(len(erase(pk, by=by, with_linked=with_linked)) for pk in self.job_ids)


@needs(ERASE)
def erase_ad(request: HttpRequest, pk: str) -> HttpResponse:
    ad = get_object_or_404(Ad, pk=pk)
    form = EraseForm([ad.job_id], request.POST if request.method == "POST" else None)
    if form.is_valid():
        form.apply(actor(request))
        return HttpResponseClientRefresh()
    return render_dialog(
        request,
        f"Erase “{ad}” for good?",
        "Erase",
        form,
        explanation=form.explanation,
        is_dangerous=True,
    )


def erased_page(request: HttpRequest, ad: Ad) -> HttpResponse:
    context = {"parent": parent("Ads", "ads"), "ad": ad, "is_pending": is_erasure_pending()}
    return render_page(request, "observations/erased.html", ad, context)

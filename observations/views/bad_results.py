"""Report a bad search result, and work through the reports."""

from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.http import require_POST

from config.views.pages import Pager, actor, done, needs, render_dialog, render_page
from observations.models import BadResult
from observations.search import reports
from observations.search.query import BadQuery, Query
from observations.views.search import asked
from sources.audit import record

Reason = BadResult.Reason


class ReportForm(forms.Form):
    reason = forms.ChoiceField(label="What is wrong?", choices=Reason.choices)
    note = forms.CharField(
        max_length=reports.MAX_NOTE,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Operators will see it with your query and your name.",
    )


@needs("observations.add_badresult")
def report(request: HttpRequest, ad_id: str | None = None) -> HttpResponse:
    form = ReportForm(request.POST if request.method == "POST" else None)
    if not ad_id:
        form.fields["reason"] = forms.ChoiceField(
            choices=Reason.choices, initial=Reason.MISSING, disabled=True, widget=forms.HiddenInput
        )
    if form.is_valid():
        reason, note = form.cleaned_data["reason"], form.cleaned_data["note"]
        try:
            reports.report(asked(request.GET, Query), ad_id, reason, note, str(request.user))
            return done("Thank you. It is in the queue of bad results.")
        except BadQuery as error:
            form.add_error(None, str(error))
    heading = "Report a bad result" if ad_id else "Report a missing ad"
    return render_dialog(request, heading, "Report", form)


@needs("observations.view_badresult")
def queue(request: HttpRequest) -> HttpResponse:
    is_resolved = "resolved" in request.GET
    found = BadResult.objects.filter(resolved_at__isnull=not is_resolved).select_related("ad")
    pager = Pager(
        request, found.order_by("-resolved_at", "id") if is_resolved else found.order_by("id")
    )
    rows = [(row, urlencode(row.query, doseq=True)) for row in pager.rows]
    context = {"pager": pager, "rows": rows, "is_resolved": is_resolved}
    return render_page(
        request, "search/queue.html", "Bad results", context, live="search/queue_rows.html"
    )


@needs("observations.change_badresult")
@require_POST
def resolve(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(BadResult, pk=pk)
    if BadResult.objects.filter(pk=pk, resolved_at=None).update(resolved_at=timezone.now()):
        record(actor(request), "resolve bad result", found)
    return done("Resolved.")

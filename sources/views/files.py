"""Import and export of sources."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from config.views.pages import actor, done, needs, parent, render_dialog, render_page
from runs.shifts import wake
from sources.source_export import CONTENT_TYPES, export_sources
from sources.source_import import Report, import_sources
from sources.starter import TAG, add_starter_list
from sources.tables import MAX_BYTES, BadFile
from sources.views.filters import SourceFilter

SHOWN_LINES = 300


class ImportForm(forms.Form):
    file = forms.FileField(
        required=False,
        label="A CSV or XLSX file, or a plain list",
        help_text="It needs a column named url. Name, tags and the rest are optional.",
    )
    text = forms.CharField(
        required=False,
        label="Or paste addresses, one a line",
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
    )

    def content(self) -> bytes:
        """Raises BadFile."""
        if not self.is_valid():
            raise BadFile(next(iter(self.errors.values()))[0])
        upload, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if bool(upload) == bool(text):
            raise BadFile("Choose a file or paste addresses, one of the two.")
        return bytes(upload.read(MAX_BYTES + 1)) if upload else str(text).encode()


@needs("sources.add_jobsource")
def import_page(request: HttpRequest) -> HttpResponse:
    """The form stays while its report is swapped in, so a checked file is not chosen twice."""
    if request.method != "POST":
        context = {"form": ImportForm(), "parent": parent("Sources", "sources")}
        return render_page(request, "sources/import.html", "Import", context)
    try:
        content = ImportForm(request.POST, request.FILES).content()
        report = import_sources(content, by=actor(request), dry_run="import" not in request.POST)
    except BadFile as error:
        return render(request, "sources/import_report.html", {"error": error})
    wake()
    return render(request, "sources/import_report.html", _shown(report))


@needs("sources.add_jobsource")
def starter_list(request: HttpRequest) -> HttpResponse:
    report = add_starter_list(by=actor(request), dry_run=request.method != "POST")
    if not report.dry_run:
        wake()
        return done(report.summary)
    return render_dialog(
        request,
        "Add the starter list",
        "Add them",
        explanation=f"Large Swiss and EU employers, tagged “{TAG}”: {report.summary}"
        " JobCache then visits each one's site to find its careers page and its board.",
    )


def _shown(report: Report) -> dict[str, Any]:
    lines = sorted(report.lines, key=lambda line: line.status != "failed")
    return {"report": report, "lines": lines[:SHOWN_LINES], "more": len(lines[SHOWN_LINES:])}


@needs("sources.view_jobsource")
def export(request: HttpRequest, format: str) -> HttpResponse:
    if format not in CONTENT_TYPES:
        raise Http404
    return HttpResponse(
        export_sources(SourceFilter(request.GET).sources(), format),
        content_type=CONTENT_TYPES[format],
        headers={"Content-Disposition": f'attachment; filename="sources.{format}"'},
    )

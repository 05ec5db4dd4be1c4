"""See what today's rules would change in the stored ads, and then apply it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from config.templatetags.cells import cell_text
from config.views.pages import actor, needs, parent, render_page, require
from observations.views.diffs import diff
from runs import shifts
from runs.models import Replay
from runs.replay import start_replay
from sources.ids import row_id
from sources.models import JobSource

RECENT = 20


@needs("runs.view_replay")
def replays(request: HttpRequest) -> HttpResponse:
    asked = request.GET.get("source")
    source = None
    if asked is not None:
        source = get_object_or_404(JobSource, pk=row_id(asked))
    if request.method == "POST":
        return _start(request, source, is_dry=True)
    recent = Replay.objects.select_related("source").defer("examples").order_by("-created_at")
    context = {"source": source, "replays": recent[:RECENT]}
    return render_page(request, "replay/list.html", "Replay", context)


@needs("runs.view_replay")
def replay_page(request: HttpRequest, pk: int) -> HttpResponse:
    replay = get_object_or_404(Replay.objects.select_related("source"), pk=pk)
    if request.method == "POST":
        return _start(request, replay.source, is_dry=False)
    for example in replay.examples:
        sides = (cell_text(example[side], example["field"]) for side in ("old", "new"))
        example["pieces"] = diff(*sides)
    context = {
        "parent": parent("Replay", "replays"),
        "replay": replay,
        "fields": [
            (name, count, [example for example in replay.examples if example["field"] == name])
            for name, count in sorted(replay.fields.items(), key=lambda item: -item[1])
        ],
    }
    title = f"Of {replay.source or 'all sources'}"
    return render_page(
        request, "replay/replay.html", title, context, live="replay/replay_live.html"
    )


def _start(request: HttpRequest, source: JobSource | None, *, is_dry: bool) -> HttpResponse:
    require(request, "runs.add_replay")
    replay = start_replay(source, is_dry=is_dry, by=actor(request))
    shifts.wake()
    return redirect("replay", replay.pk)

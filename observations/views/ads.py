from contextlib import suppress

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from config.views.pages import Pager, needs, render_page
from observations.lookup import find_role
from observations.models import Ad, Job, Presence, Status
from scraping.urls import BadURL
from sources.ids import row_id
from sources.models import JobSource


@needs("observations.view_ad")
def ad_list(request: HttpRequest) -> HttpResponse:
    """Each order has an index, so no page sorts more than one source's ads."""
    is_closed = request.GET.get("status") == Status.CLOSED
    if is_closed:
        ads = Ad.objects.filter(closed_at__isnull=False, status=Status.CLOSED).order_by(
            "-closed_at"
        )
    else:
        ads = Ad.objects.filter(status=Status.OPEN).order_by("-first_seen")
    source = None
    if (chosen := request.GET.get("source", "")).isdecimal():
        source = get_object_or_404(JobSource, pk=row_id(chosen))
        ads = ads.filter(job__in=Presence.objects.filter(source=source).values("job"))
    if asked := request.GET.get("find", "").strip():
        ads = Ad.objects.filter(job__in=jobs_named_by(asked)).order_by("-status", "language")
    pager = Pager(request, ads.values_list("pk", flat=True))
    found = Ad.objects.in_bulk(pager.rows)
    context = {
        "pager": pager,
        "ads": [found[pk] for pk in pager.rows if pk in found],
        "source": source,
        "is_closed": is_closed,
        "asked": asked,
    }
    return render_page(request, "observations/ads.html", "Ads", context)


def jobs_named_by(text: str) -> list[str]:
    """By any URL of a job, or by the id of a job, an ad or a role."""
    if not text.isprintable():
        return []
    role = text
    with suppress(BadURL):
        role = find_role(text) or text
    jobs = Job.objects.filter(Q(pk=text) | Q(role=role)).values_list("pk", flat=True)
    return [*jobs, *Ad.objects.filter(pk=text).values_list("job", flat=True)]

from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import OuterRef, Q, Subquery
from django.http import HttpRequest
from django.urls import reverse

from config.admin.base import LargeTableAdmin
from config.admin.filters import is_set, one_of, parts
from config.templatetags.console import words
from config.templatetags.records import NOTHING, link, shortened
from observations.admin.erasing import CanErase
from observations.models import (
    FAILING,
    LACKS_DETAILS,
    Ad,
    AdAnnotation,
    Alias,
    Annotation,
    BadResult,
    Job,
    ObjectRef,
    Observation,
    Presence,
    Read,
    Role,
    RoleLink,
    SearchEntry,
    Status,
)
from observations.search.query import BadQuery, Filters, read_query
from observations.search.selection import Selection
from observations.search.table import current_table
from observations.views.ads import jobs_named_by
from sources.admin.filters import BySourceAdmin, OfSource
from sources.models import CATEGORIES

MOST_FOUND = 200
ERRORS = [category for category, _ in CATEGORIES]


class ByJobAdmin(LargeTableAdmin):
    """Searched by what names a job, or through the search index. Neither reads the table."""

    job_path = "job"
    list_filter: list[Any] = [OfSource]
    search_fields = ["pk"]  # any will make the box appear
    search_help_text = "Words of an ad, its address or its id"

    def look_up(self, request: HttpRequest, text: str) -> Q:
        jobs = jobs_named_by(text) or _jobs_found_by(request, text)
        return Q((f"{self.job_path}__in", jobs))

    def of_sources(self, ids: list[int]) -> Q:
        return Q((f"{self.job_path}__in", Presence.objects.filter(source__in=ids).values("job")))


def _jobs_found_by(request: HttpRequest, text: str) -> list[str]:
    try:
        filters = read_query(Filters, {"q": [text], "status": ["all"]})
        with current_table() as table:
            entries = table.ids[Selection(table, filters).rows]
    except BadQuery as error:
        messages.error(request, str(error).removeprefix("q: "))
        return []
    if len(entries) > MOST_FOUND:
        found = f"{len(entries):,} ads match. These rows are of the {MOST_FOUND} newest"
        messages.warning(request, f"{found}; the search page has them all.")
    entries.sort()
    newest = SearchEntry.objects.filter(pk__in=entries[-MOST_FOUND:].tolist())
    return list(newest.values_list("ad__job", flat=True))


class CloseReasons(admin.ChoicesFieldListFilter):
    """Only closed ads have one, so each choice goes to their list."""

    @property
    def is_indexed(self) -> bool:
        return bool(self.request.GET.get("status") == "closed")

    def choices(self, changelist: Any) -> Iterator[Any]:
        for choice in super().choices(changelist):
            if self.lookup_kwarg in choice["query_string"]:
                choice["query_string"] += "&status=closed"
            yield choice


@admin.register(Ad)
class AdAdmin(CanErase, ByJobAdmin):
    about = "Open ads, newest first. Closed ones are under Filters, and a search finds both."
    list_display = ["title", "employer", "language", "status", "first_seen", "page"]
    list_filter = [
        OfSource,
        parts(
            "status",
            {
                "open": (Q(status=Status.OPEN), ["-first_seen"]),
                "closed": (Q(closed_at__isnull=False, status=Status.CLOSED), ["-closed_at"]),
            },
            default="open",
        ),
        ("close_reason", CloseReasons),
    ]
    fields = (
        "page employer url job language status first_seen changed_at closed_at close_reason "
        "superseded_by version id"
    ).split()

    def title(self, ad: Ad) -> str:
        return shortened(str(ad))

    def employer(self, ad: Ad) -> Any:
        return ad.cell("company") or NOTHING

    @admin.display(description="Fields")
    def page(self, ad: Ad) -> str:
        return link(reverse("ad", args=[ad.pk]), "Trace")


@admin.register(Job)
class JobAdmin(ByJobAdmin):
    about = "What one address names. A job has an ad for each of its languages."
    job_path = "pk"
    list_display = ["identity_url", "family", "state", "check_at", "error_category"]
    list_filter = [
        OfSource,
        parts(
            "state",
            {
                "failing": (FAILING, ["error_category", "id"]),
                "waiting for details": (LACKS_DETAILS, ["source_id"]),
                "next to be checked": (Q(check_at__isnull=False), ["check_at"]),
                "merged": (Q(merged_into__isnull=False), ["merged_into_id"]),
            },
        ),
        parts("error", {name: (FAILING & Q(error_category=name), ["id"]) for name in ERRORS}),
    ]
    labels = {"identity_url": "address", "check_at": "next check", "error_category": "last error"}


@admin.register(Role)
class RoleAdmin(ByJobAdmin):
    about = "Jobs that are one opening, whatever their language or site."
    job_path = "jobs"
    list_display = ["id", "address", "linked_to", "page"]
    list_filter = [
        OfSource,
        parts("link", {"linked": (Q(linked_to__isnull=False), ["linked_to_id"])}),
    ]
    fields = ["id", "address", "linked_to", "page"]

    def get_queryset(self, request: HttpRequest) -> Any:
        jobs = Job.objects.filter(role=OuterRef("pk")).values("identity_url")
        return super().get_queryset(request).annotate(url=Subquery(jobs[:1]))

    def address(self, role: Any) -> str:
        return shortened(role.url or "")

    @admin.display(description="Ads")
    def page(self, role: Role) -> str:
        return link(reverse("role", args=[role.pk]), "Compare")


@admin.register(Observation)
class ObservationAdmin(ByJobAdmin):
    about = "Every change to an ad, newest first."
    job_path = "ad__job"
    list_display = ["at", "ad", "kind", "what", "cause"]
    list_filter = [OfSource, "kind", "cause"]
    labels = {"at": "when", "number": "version", "feed_seq": "place in the feed"}

    def what(self, row: Observation) -> str:
        return shortened(words(row.reason or ", ".join(row.changes)))


@admin.register(Presence)
class PresenceAdmin(ByJobAdmin):
    about = "Which source lists, or once listed, which job."
    list_display = ["job", "source", "first_seen", "last_seen", "misses"]
    list_filter = [OfSource, is_set("last_seen", "state", yes="no longer listed", no="listed")]
    labels = {"last_seen": "unlisted since", "is_backlog": "in the first listing"}

    def of_sources(self, ids: list[int]) -> Q:
        return Q(source__in=ids)


@admin.register(Alias)
class AliasAdmin(ByJobAdmin):
    about = "Other addresses at which a job is known."
    list_display = fields = ["url", "job"]
    labels = {"url": "address"}


@admin.register(ObjectRef)
class ObjectRefAdmin(ByJobAdmin):
    about = "The raw answers from which ads were read."
    list_display = ["fetched_at", "job", "stage", "route", "credits"]
    list_filter = [OfSource, one_of("stage", ["listing", "detail"])]


@admin.register(Read)
class ReadAdmin(BySourceAdmin):
    list_display = "started_at source verdict listed new changed closed error_category".split()
    list_filter = [OfSource, "verdict", "error_category"]
    search_fields = ["error"]
    search_help_text = "A source, or words of an error"
    labels = {"error_category": "problem"}


@admin.register(RoleLink)
class RoleLinkAdmin(ByJobAdmin):
    about = "Roles that are one, may be, or are not. They are decided under Role links."
    list_display = ["at", "first_ad", "second_ad", "state", "decided_by"]
    list_filter = [
        parts("state", {state: (Q(state=state), ["-at"]) for state in RoleLink.State.values})
    ]
    labels = {"at": "when", "first": "first role", "second": "second role"}

    def look_up(self, request: HttpRequest, text: str) -> Q:
        ads = Ad.objects.filter(super().look_up(request, text)).values_list("job__role", flat=True)
        return Q(first__in=list(ads)) | Q(second__in=list(ads))


@admin.register(Annotation)
class AnnotationAdmin(ByJobAdmin):
    about = "A model's answers. Ads that say the same share one."
    job_path = "ad__job"
    list_display = ["created_at", "model", "answer", "tokens"]

    def look_up(self, request: HttpRequest, text: str) -> Q:
        return self._used_by(super().look_up(request, text))

    def of_sources(self, ids: list[int]) -> Q:
        return self._used_by(super().of_sources(ids))

    def _used_by(self, ads: Q) -> Q:
        return Q(pk__in=AdAnnotation.objects.filter(ads).values("annotation"))


@admin.register(BadResult)
class BadResultAdmin(LargeTableAdmin):
    list_display = ["reported_at", "reason", "query", "reported_by", "resolved_at"]
    list_filter = ["reason", is_set("resolved_at", "state", yes="resolved", no="open")]
    search_fields = ["query", "note", "reported_by"]

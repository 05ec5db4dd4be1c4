from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from observations.models import (
    Ad,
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
)
from observations.views.ads import jobs_named_by
from scraping.admin import LargeTableAdmin, ReadOnlyAdmin
from sources.admin.filters import OfSource


def _link(path: str, text: str) -> str:
    return format_html('<a class="jc-link" href="{}">{}</a>', path, text)


class ByJobAdmin(LargeTableAdmin):
    """Searched by what names a job, which takes a few index reads at any size."""

    job_path = "job"
    search_fields = ["pk"]  # any will make the box appear
    search_help_text = "A job's address, or the id of an ad, job or role"

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        if text := search_term.strip():
            queryset = queryset.filter(**{f"{self.job_path}__in": jobs_named_by(text)})
        return queryset, False


@admin.register(Ad)
class AdAdmin(ByJobAdmin):
    list_display = ["title", "employer", "language", "status", "first_seen", "page"]
    list_filter = ["status", "close_reason"]

    def title(self, ad: Ad) -> str:
        return str(ad)

    def employer(self, ad: Ad) -> Any:
        return ad.cell("company")

    def page(self, ad: Ad) -> str:
        return _link(reverse("ad", args=[ad.pk]), "Trace")


@admin.register(Job)
class JobAdmin(ByJobAdmin):
    job_path = "pk"
    list_display = ["identity_url", "family", "state", "check_at", "error_category"]
    list_filter = [OfSource, "state", "error_category"]


@admin.register(Role)
class RoleAdmin(ByJobAdmin):
    job_path = "jobs"
    list_display = ["id", "linked_to_id", "page"]

    def page(self, role: Role) -> str:
        return _link(reverse("role", args=[role.pk]), "Its ads")


@admin.register(Observation)
class ObservationAdmin(ByJobAdmin):
    job_path = "ad__job"
    list_display = ["at", "ad_id", "number", "kind", "cause", "reason", "feed_seq"]
    list_filter = ["kind", "cause"]
    exclude = ["source"]  # it may have been deleted


@admin.register(Presence)
class PresenceAdmin(ByJobAdmin):
    list_display = ["job", "source", "first_seen", "last_seen", "misses"]
    list_filter = [OfSource, ("last_seen", admin.EmptyFieldListFilter)]
    list_select_related = ["job", "source"]


@admin.register(Alias)
class AliasAdmin(ByJobAdmin):
    list_display = ["url", "job"]
    list_select_related = ["job"]


@admin.register(ObjectRef)
class ObjectRefAdmin(ByJobAdmin):
    list_display = ["digest", "job", "stage", "route", "fetched_at"]
    list_select_related = ["job"]
    exclude = ["source"]


@admin.register(Read)
class ReadAdmin(LargeTableAdmin):
    list_display = "started_at source verdict listed new changed closed error_category".split()
    list_filter = [OfSource, "verdict", "error_category"]
    list_select_related = ["source"]
    search_fields = ["source__url", "source__name"]


@admin.register(RoleLink)
class RoleLinkAdmin(LargeTableAdmin):
    list_display = ["at", "first_id", "second_id", "state", "decided_by"]
    list_filter = ["state"]
    search_fields = ["first__id__exact", "second__id__exact"]


@admin.register(Annotation)
class AnnotationAdmin(ByJobAdmin):
    job_path = "uses__ad__job"
    list_display = ["input_hash", "model", "tokens", "created_at"]


@admin.register(BadResult)
class BadResultAdmin(ReadOnlyAdmin):
    list_display = ["reported_at", "reason", "query", "reported_by", "resolved_at"]
    list_filter = ["reason", ("resolved_at", admin.EmptyFieldListFilter)]
    search_fields = ["note", "reported_by"]

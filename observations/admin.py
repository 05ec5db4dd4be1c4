from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from observations.models import (
    Ad,
    Alias,
    Feed,
    Job,
    ObjectRef,
    Observation,
    Presence,
    Read,
    Role,
)
from scraping.admin import ReadOnlyAdmin
from sources.models import JobSource


class SourceFilter(admin.SimpleListFilter):
    """Reached from a source's row, since there are too many sources to list."""

    title = parameter_name = "source"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        chosen = self.value() or ""
        sources = JobSource.objects.filter(pk=chosen) if chosen.isdecimal() else []
        return [(chosen, str(source)) for source in sources]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (chosen := self.value() or "").isdecimal():
            return queryset
        return queryset.filter(job__in=Presence.objects.filter(source=int(chosen)).values("job"))


@admin.register(Ad)
class AdAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "language", "status", "first_seen", "url"]
    list_filter = [SourceFilter, "status"]
    search_fields = ["id__exact", "url"]


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["identity_url", "family", "state", "check_at", "error"]
    list_filter = ["state", "error_category"]
    search_fields = ["id__exact", "identity_url"]


@admin.register(Observation)
class ObservationAdmin(ReadOnlyAdmin):
    list_display = ["at", "ad_id", "number", "kind", "cause", "feed_seq"]
    list_filter = ["kind", "cause"]
    search_fields = ["ad__id__exact"]
    exclude = ["source"]


@admin.register(Read)
class ReadAdmin(ReadOnlyAdmin):
    list_display = [
        "started_at",
        "source",
        "verdict",
        "listed",
        "new",
        "changed",
        "closed",
        "error",
    ]
    list_filter = ["verdict", "error_category"]
    search_fields = ["source__url"]


@admin.register(Presence)
class PresenceAdmin(ReadOnlyAdmin):
    list_display = ["job", "source", "first_seen", "last_seen", "misses"]


@admin.register(Alias)
class AliasAdmin(ReadOnlyAdmin):
    list_display = ["url", "job"]
    search_fields = ["url"]


@admin.register(ObjectRef)
class ObjectRefAdmin(ReadOnlyAdmin):
    list_display = ["digest", "job", "route", "fetched_at", "bundle"]
    exclude = ["source"]


admin.site.register([Role, Feed], ReadOnlyAdmin)

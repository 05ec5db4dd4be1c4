from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import PAGE_VAR
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from config.admin.base import LargeTableAdmin
from config.templatetags.console import bare
from sources.ids import row_id
from sources.models import JobSource, State, Tag

MOST_SOURCES = 25


def sources_named_by(request: HttpRequest, text: str) -> list[int]:
    """By id, or by a part of the name or the address."""
    if pk := row_id(text):
        return [pk]
    if not text.isprintable():
        return []
    named = JobSource.objects.filter(Q(name__icontains=text) | Q(url__icontains=bare(text)))
    ids = list(named.order_by("pk").values_list("pk", flat=True)[: MOST_SOURCES + 1])
    if len(ids) > MOST_SOURCES:
        messages.warning(
            request, f"Many sources match. These rows are of the first {MOST_SOURCES}."
        )
    return ids[:MOST_SOURCES]


class OfSource(admin.SimpleListFilter):
    """Typed, since there are too many sources to list. An admin may define `of_sources`."""

    title = parameter_name = "source"
    template = "admin/jobcache/source_filter.html"
    is_indexed = True

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.typed = (self.value() or "").strip()
        self.ids = sources_named_by(request, self.typed) if self.typed else []
        self.kept = [pair for pair in request.GET.items() if pair[0] not in ("source", PAGE_VAR)]
        self.condition = getattr(model_admin, "of_sources", lambda ids: Q(source__in=ids))
        return [(self.typed, self.typed)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(self.condition(self.ids)) if self.typed else queryset

    def found(self) -> str:
        sources = JobSource.objects.filter(pk__in=self.ids).order_by("pk")
        return ", ".join(map(str, sources)) or "No source matches."


class BySourceAdmin(LargeTableAdmin):
    """Searched by its source, or else by `search_fields`."""

    search_help_text = "A source's name or address"

    def look_up(self, request: HttpRequest, text: str) -> Q | None:
        return Q(source__in=ids) if (ids := sources_named_by(request, text)) else None


class InState(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(State.choices)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(state=self.value()) if self.value() else queryset


class Tagged(admin.SimpleListFilter):
    title = parameter_name = "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in Tag.objects.values_list("name", flat=True).distinct()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(tags__name=self.value()) if self.value() else queryset

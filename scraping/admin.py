"""The admin's base classes, here because every other app may import from this one."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin
from unfold.paginator import InfinitePaginator

from scraping.models import ExecutorPause, PageCache, ScrapeRoute


class ReadOnlyAdmin(ModelAdmin):  # type: ignore[misc]
    """For rows that only the pipeline writes."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    compressed_fields = True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class LargeTableAdmin(ReadOnlyAdmin):
    """Never counted, and never sorted by a column. Give it an `ordering` that has an index."""

    paginator = InfinitePaginator
    sortable_by = ()


@admin.register(PageCache)
class PageCacheAdmin(LargeTableAdmin):
    list_display = ["scope", "key", "expires_at"]
    search_fields = ["scope", "key"]


@admin.register(ScrapeRoute)
class ScrapeRouteAdmin(ReadOnlyAdmin):
    list_display = ["domain", "local_blocks", "prefer_cloud_until"]
    search_fields = ["domain"]


@admin.register(ExecutorPause)
class ExecutorPauseAdmin(ReadOnlyAdmin):
    list_display = ["route", "until", "category", "reason"]
    search_fields = ["route", "reason"]

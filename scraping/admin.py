from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from scraping.models import PageCache


class ReadOnlyAdmin(ModelAdmin):  # type: ignore[misc]
    """For rows that only the pipeline writes."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(PageCache)
class PageCacheAdmin(ReadOnlyAdmin):
    list_display = ["scope", "key", "expires_at"]
    search_fields = ["scope", "key"]

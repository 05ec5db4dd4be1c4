from django.contrib import admin

from config.templatetags.console import details
from scraping.admin import LargeTableAdmin, ReadOnlyAdmin
from sources.admin.filters import OfSource
from sources.models import Adapter, Family, OperatorAction, Tag


@admin.register(Family)
class FamilyAdmin(ReadOnlyAdmin):
    list_display = ["label", "name", "needs_permission", "permission"]
    list_filter = ["needs_permission"]
    search_fields = ["label", "name"]


@admin.register(Adapter)
class AdapterAdmin(ReadOnlyAdmin):
    list_display = ["family", "version", "module"]
    ordering = ["family"]
    search_fields = ["family__label", "module"]


@admin.register(Tag)
class TagAdmin(ReadOnlyAdmin):
    list_display = ["name", "source"]
    ordering = ["name", "source"]
    search_fields = ["name", "source__url"]


@admin.register(OperatorAction)
class OperatorActionAdmin(LargeTableAdmin):
    list_display = ["at", "actor", "action", "subject", "what"]
    list_filter = [OfSource, "at"]
    ordering = ["-at"]
    search_fields = ["subject", "actor", "action"]

    @admin.display(description="Detail")
    def what(self, action: OperatorAction) -> str:
        return details(action)[:200]

from django.contrib import admin

from config.admin.base import LargeTableAdmin, ReadOnlyAdmin
from config.admin.filters import ByTime
from config.templatetags.console import action_details
from sources.admin.filters import OfSource
from sources.models import Adapter, Family, OperatorAction, Tag


@admin.register(Family)
class FamilyAdmin(ReadOnlyAdmin):
    about = "The kinds of job site. Permissions are recorded on the overview."
    list_display = ["label", "name", "needs_permission", "permission"]
    list_filter = ["needs_permission"]
    search_fields = ["label", "name"]


@admin.register(Adapter)
class AdapterAdmin(ReadOnlyAdmin):
    about = "The code that reads each family."
    list_display = ["family", "version", "module"]
    list_filter = ["version"]
    ordering = ["family"]
    search_fields = ["family__label", "module"]


@admin.register(Tag)
class TagAdmin(ReadOnlyAdmin):
    about = "Tags are added and removed on the sources page."
    list_display = ["name", "source"]
    list_filter = ["name", OfSource]
    ordering = ["name", "source"]
    search_fields = ["name", "source__url", "source__name"]


@admin.register(OperatorAction)
class OperatorActionAdmin(LargeTableAdmin):
    list_display = ["at", "actor", "action", "subject", "what"]
    list_filter = [OfSource, ("at", ByTime)]
    ordering = ["-at"]
    search_fields = ["subject", "actor", "action"]
    search_help_text = "Who did it, what, or to which address"
    fields = ["at", "actor", "action", "source", "subject", "detail"]
    labels = {"at": "when", "actor": "who"}

    @admin.display(description="Detail")
    def what(self, action: OperatorAction) -> str:
        return action_details(action)[:200]

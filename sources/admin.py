from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from runs.shifts import wake
from scraping.admin import ReadOnlyAdmin
from sources import services
from sources.models import Adapter, Binding, Family, JobSource, OperatorAction, Suggestion


@admin.register(JobSource)
class JobSourceAdmin(ReadOnlyAdmin):
    list_display = ["url", "family", "paused", "open_ads", "last_read", "last_read_at", "error"]
    list_filter = ["family", "paused", "last_read", "error_category"]
    search_fields = ["url", "name"]
    actions = ["pause", "resume", "rerun", "confirm_drop"]

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("sources.change_jobsource")

    def _apply(self, service: Any, request: HttpRequest, sources: QuerySet[JobSource]) -> None:
        for source in sources:
            service(source, by=request.user)
        wake()

    @admin.action(description="Pause", permissions=["operate"])
    def pause(self, request: HttpRequest, sources: QuerySet[JobSource]) -> None:
        self._apply(services.pause, request, sources)

    @admin.action(description="Resume", permissions=["operate"])
    def resume(self, request: HttpRequest, sources: QuerySet[JobSource]) -> None:
        self._apply(services.resume, request, sources)

    @admin.action(description="Rerun", permissions=["operate"])
    def rerun(self, request: HttpRequest, sources: QuerySet[JobSource]) -> None:
        self._apply(services.rerun, request, sources)

    @admin.action(description="Confirm the held drop", permissions=["operate"])
    def confirm_drop(self, request: HttpRequest, sources: QuerySet[JobSource]) -> None:
        self._apply(services.confirm_drop, request, sources)


@admin.register(Binding)
class BindingAdmin(ReadOnlyAdmin):
    list_display = ["source", "adapter", "freshness", "risk", "next_read_at"]
    list_filter = ["adapter", "risk"]
    search_fields = ["source__url"]
    readonly_fields = ["source", "adapter", "next_read_at"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("sources.change_binding")

    def get_exclude(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [] if self.has_change_permission(request) else ["token"]

    def save_model(self, request: HttpRequest, obj: Binding, form: Any, change: bool) -> None:
        changed = {name: getattr(obj, name) for name in form.changed_data}
        if "config" in changed:
            changed["config"] = changed["config"] or {}
        services.reconfigure(obj.source, by=cast(User, request.user), **changed)


@admin.register(Family)
class FamilyAdmin(ReadOnlyAdmin):
    list_display = ["label", "name", "needs_permission"]


@admin.register(Adapter)
class AdapterAdmin(ReadOnlyAdmin):
    list_display = ["family", "version", "module"]


@admin.register(Suggestion)
class SuggestionAdmin(ReadOnlyAdmin):
    list_display = ["source", "url", "found_at", "dismissed"]


@admin.register(OperatorAction)
class OperatorActionAdmin(ReadOnlyAdmin):
    list_display = ["at", "actor", "action", "subject"]
    list_filter = ["action"]
    search_fields = ["subject", "actor"]

from django.contrib import admin

from runs.models import (
    Alert,
    Control,
    DayTotal,
    Device,
    Incident,
    Lease,
    Outage,
    RateKey,
    Replay,
    Rollup,
    Run,
    ScrapeEvent,
    Session,
    Task,
    Trend,
)
from scraping.admin import LargeTableAdmin, ReadOnlyAdmin
from sources.admin.filters import OfSource


@admin.register(Task)
class TaskAdmin(LargeTableAdmin):
    list_display = "created_at kind source rate_key_id priority state not_before".split()
    list_filter = [OfSource, "state", "kind", "priority"]
    list_select_related = ["source"]
    search_fields = ["rate_key__key"]
    exclude = ["input"]  # an import's holds a URL that is not yet known to be public


@admin.register(ScrapeEvent)
class ScrapeEventAdmin(LargeTableAdmin):
    list_display = "at kind source route requests latency_ms ads error_category".split()
    list_filter = [OfSource, "kind", "error_category", "at"]
    list_select_related = ["source"]
    ordering = ["-at"]
    search_fields = ["rate_key", "source__url"]


@admin.register(Lease)
class LeaseAdmin(LargeTableAdmin):
    list_display = ["granted_at", "task", "session", "expires_at", "ended_at", "submitted"]
    list_filter = [("ended_at", admin.EmptyFieldListFilter), "submitted"]
    list_select_related = ["task", "session"]
    ordering = ["-task_id"]
    search_fields = ["task__input_key"]


@admin.register(RateKey)
class RateKeyAdmin(ReadOnlyAdmin):
    list_display = ["key", "free_at", "cooling_until", "reached_at", "unreachable_at"]
    ordering = ["key"]
    search_fields = ["key"]


@admin.register(Run)
class RunAdmin(LargeTableAdmin):
    list_display = ["__str__", "session__started_at", "trigger", "tasks", "tally"]
    list_filter = ["trigger"]
    search_fields = ["session__device__name"]
    list_select_related = ["session"]


@admin.register(Session)
class SessionAdmin(LargeTableAdmin):
    list_display = ["started_at", "device", "pid", "heartbeat_at", "ended_at"]
    list_filter = [("ended_at", admin.EmptyFieldListFilter)]
    list_select_related = ["device"]
    search_fields = ["device__name"]


@admin.register(Device)
class DeviceAdmin(ReadOnlyAdmin):
    list_display = ["name", "created_at"]
    search_fields = ["name"]


@admin.register(Outage)
class OutageAdmin(ReadOnlyAdmin):
    list_display = ["started_at", "ended_at"]
    list_filter = ["started_at"]


@admin.register(DayTotal)
class DayTotalAdmin(ReadOnlyAdmin):
    list_display = ["day", "open_ads", "new", "closed", "attempts", "credits", "tokens"]
    list_filter = ["day"]


@admin.register(Trend)
class TrendAdmin(LargeTableAdmin):
    list_display = ["source", "open_ads"]
    list_filter = [OfSource]
    list_select_related = ["source"]
    search_fields = ["source__url", "source__name"]


@admin.register(Rollup)
class RollupAdmin(ReadOnlyAdmin):
    list_display = ["at", "next_at", "feed_seq"]


@admin.register(Control)
class ControlAdmin(ReadOnlyAdmin):
    """Set on the overview."""

    list_display = ["scope", "name", "stopped", "daily_requests", "used_today"]
    list_filter = ["scope", "stopped"]
    search_fields = ["name"]


@admin.register(Incident)
class IncidentAdmin(LargeTableAdmin):
    list_display = ["started_at", "source", "kind", "ended_at"]
    list_filter = [OfSource, "kind", ("ended_at", admin.EmptyFieldListFilter)]
    list_select_related = ["source"]
    search_fields = ["source__url", "source__name"]


@admin.register(Alert)
class AlertAdmin(LargeTableAdmin):
    list_display = ["at", "text", "sent_at", "tries", "error"]
    list_filter = [OfSource, ("sent_at", admin.EmptyFieldListFilter)]
    ordering = ["-at"]
    search_fields = ["text"]


@admin.register(Replay)
class ReplayAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "source", "is_dry", "finished_at", "tally"]
    list_filter = [OfSource, "is_dry"]
    list_select_related = ["source"]
    search_fields = ["source__url", "source__name"]

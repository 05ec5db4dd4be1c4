from django.contrib import admin

from runs.models import Device, Lease, Outage, RateKey, Run, ScrapeEvent, Session, Task
from scraping.admin import ReadOnlyAdmin


@admin.register(Task)
class TaskAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "kind", "source", "rate_key", "priority", "state", "not_before"]
    list_filter = ["state", "kind", "priority"]
    list_select_related = ["source", "rate_key"]


@admin.register(ScrapeEvent)
class ScrapeEventAdmin(ReadOnlyAdmin):
    list_display = ["at", "kind", "source", "route", "latency_ms", "bytes", "ads", "error"]
    list_filter = ["kind", "error_category"]
    list_select_related = ["source"]
    search_fields = ["rate_key"]


@admin.register(Lease)
class LeaseAdmin(ReadOnlyAdmin):
    list_display = ["granted_at", "task", "session", "expires_at", "ended_at", "submitted"]


@admin.register(RateKey)
class RateKeyAdmin(ReadOnlyAdmin):
    list_display = ["key", "free_at", "cooling_until", "reached_at"]
    search_fields = ["key"]


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "trigger", "session", "tasks", "tally"]


@admin.register(Session)
class SessionAdmin(ReadOnlyAdmin):
    list_display = ["started_at", "device", "pid", "heartbeat_at", "ended_at"]


admin.site.register([Device, Outage], ReadOnlyAdmin)

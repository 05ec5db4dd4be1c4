"""django-q2's tables. Read-only, since a schedule names any Python function to run."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django_q import admin as _registers_its_own  # noqa: F401
from django_q.models import Failure, OrmQ, Schedule, Success

from config.admin.base import ReadOnlyAdmin

admin.site.unregister([Schedule, Success, Failure, OrmQ])


@admin.register(Schedule)
class ScheduleAdmin(ReadOnlyAdmin):
    list_display = ["name", "schedule_type", "next_run"]
    list_filter = ["schedule_type"]
    search_fields = ["name", "func"]
    fields = ["name", "func", "schedule_type", "next_run"]
    labels = {"name": "name", "func": "function", "schedule_type": "runs", "next_run": "next run"}


@admin.register(Failure)
class FailureAdmin(ReadOnlyAdmin):
    """Shifts that succeed are kept as Runs instead."""

    list_display = fields = ["started", "func", "stopped", "result"]
    list_filter = ["started", "func"]
    search_fields = ["func", "name"]
    labels = {"func": "function", "result": "error", "started": "started", "stopped": "stopped"}

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return self.fields


@admin.register(OrmQ)
class QueuedShiftAdmin(ReadOnlyAdmin):
    list_display = fields = ["function", "key", "lock"]
    list_filter = ["lock"]
    search_fields = ["key"]
    labels = {"key": "cluster", "lock": "may be taken from"}

    def function(self, shift: OrmQ) -> str:
        return str(shift.func())

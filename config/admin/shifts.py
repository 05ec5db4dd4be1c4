"""django-q2's tables. Read-only, since a schedule names any Python function to run."""

from django.contrib import admin
from django_q import admin as _registers_its_own  # noqa: F401
from django_q.models import Failure, OrmQ, Schedule, Success

from scraping.admin import ReadOnlyAdmin

admin.site.unregister([Schedule, Success, Failure, OrmQ])


@admin.register(Schedule)
class ScheduleAdmin(ReadOnlyAdmin):
    list_display = ["name", "schedule_type", "next_run"]


@admin.register(Failure)
class FailureAdmin(ReadOnlyAdmin):
    """Shifts that succeed are kept as Runs instead."""

    list_display = ["func", "started", "stopped", "result"]
    search_fields = ["func"]


@admin.register(OrmQ)
class QueuedShiftAdmin(ReadOnlyAdmin):
    list_display = fields = ["id", "key", "func", "lock"]

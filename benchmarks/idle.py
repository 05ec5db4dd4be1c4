"""How much a store grows while no ad changes: the schedules and shifts, on a quickened clock."""

from datetime import timedelta

import time_machine
from django.db import connection
from django.utils import timezone

from runs import broker, shifts, upkeep
from sources.models import JobSource

DAYS = 3
STEP = timedelta(minutes=10)


def bytes_per_source_and_day() -> float:
    with time_machine.travel(timezone.now()) as clock:
        _live(clock, days=1)  # so that every table has its first page
        before = _size()
        _live(clock, DAYS)
        return (_size() - before) / DAYS / JobSource.objects.count()


def _live(clock: time_machine.Traveller, days: int) -> None:
    for _ in range(timedelta(days) // STEP):
        clock.shift(STEP)
        shifts.tick()
        upkeep.keep_up()
        if broker.has_work():
            shifts.shift()


def _size() -> int:
    """Without the room that the database would use again."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(
                "SELECT (page_count - freelist_count) * page_size"
                " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            )
        else:
            cursor.execute("VACUUM FULL")
            cursor.execute(
                "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables"
            )
        return cursor.fetchone()[0]

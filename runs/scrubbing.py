"""Take what was deleted out of the bytes, too: out of bundles, and out of SQLite's file.

What fails stays noted in the store, and is tried again until it is done.
"""

import logging
import time
from math import inf
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection
from django.db.models import F

from observations import evidence
from observations.models import StaleBundle, Upkeep
from runs.models import Lease

logger = logging.getLogger(__name__)

FAILURES_IN_A_ROW = 3
BATCH = 200


def finish_erasures() -> bool:
    """Returns whether nothing is left of any."""
    trim_bundles(only_erasures=True)
    scrub_database()
    return not is_erasure_pending()


def is_erasure_pending() -> bool:
    in_the_file = Upkeep.objects.filter(erased_at__isnull=False)
    return in_the_file.exists() or StaleBundle.objects.filter(is_erasure=True).exists()


def trim_bundles(*, only_erasures: bool = False, deadline: float = inf) -> int:
    """Returns how many are done."""
    waiting = StaleBundle.objects.order_by("-is_erasure", "failures", "id")
    waiting = waiting.filter(is_erasure=True) if only_erasures else waiting
    done, failures, passed = 0, 0, list[int]()
    while rows := list(waiting.exclude(id__in=passed)[:BATCH]):
        # The rows that name a running lease's payloads may be still to come.
        running = [
            pk.hex for pk in Lease.objects.filter(ended_at=None).values_list("id", flat=True)
        ]
        for row in rows:
            if failures == FAILURES_IN_A_ROW or time.monotonic() > deadline:
                return done
            if any(lease in row.name for lease in running):
                passed.append(row.pk)
            elif _trim(row):
                done, failures = done + 1, 0
            else:
                passed.append(row.pk)
                failures += 1
    return done


def _trim(row: StaleBundle) -> bool:
    try:
        evidence.trim(row.name)
    except OSError as error:
        logger.warning("Evidence %s will be rewritten later: %s", row.name, error)
        StaleBundle.objects.filter(pk=row.pk).update(failures=F("failures") + 1)
        return False
    row.delete()
    return True


def scrub_database() -> None:
    """PostgreSQL offers nothing of the kind: its files are its own to reuse."""
    if not (erased_at := Upkeep.objects.values_list("erased_at", flat=True).first()):
        return
    try:
        if connection.vendor == "sqlite":
            _scrub_sqlite()
    except OperationalError as error:
        logger.warning("Erased words will be taken out of the store's file later: %s", error)
    else:
        Upkeep.objects.filter(erased_at=erased_at).update(erased_at=None)


def _scrub_sqlite() -> None:
    """`secure_delete` would not do: a page that was once split keeps copies of rows in its gap."""
    with connection.cursor() as cursor:
        # FTS5 notes a deletion as one more entry, until all its segments are merged.
        cursor.execute("INSERT INTO search_index (search_index) VALUES ('optimize')")
        [in_use] = cursor.execute("PRAGMA temp_store").fetchone()
        cursor.execute("PRAGMA temp_store=FILE")  # or the whole copy is made in memory
        try:
            cursor.execute("VACUUM")
        finally:
            cursor.execute(f"PRAGMA temp_store={in_use}")
        if cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise OperationalError("a long read, such as a backup, still needs the old pages")


def copies_of_the_store() -> list[Path]:
    """The copies of the SQLite file that upgrades have left. No erasure reaches into them."""
    return sorted(settings.HOME.glob("before-upgrade-*.sqlite3"))

"""The store's chores. The scheduler asks each minute, and so does the end of `jobcache run`."""

import time
from datetime import timedelta

from django.utils import timezone

from observations.models import StaleBundle, Upkeep
from observations.upkeep import upkeep

SECONDS = 50  # then the rest waits for the next time


def keep_up() -> None:
    """When nothing is due, it costs two small queries."""
    deadline, now = time.monotonic() + SECONDS, timezone.now()
    state = upkeep()
    due = Upkeep.objects.filter(tidy_at__lte=now)
    if state.tidy_at <= now and due.update(tidy_at=now + timedelta(days=1)):
        from runs.retention import tidy_up

        tidy_up(deadline - SECONDS / 2)
    if state.erased_at or StaleBundle.objects.exists():
        from runs import scrubbing

        scrubbing.trim_bundles(deadline=deadline)
        scrubbing.scrub_database()

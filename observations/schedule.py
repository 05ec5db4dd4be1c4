"""When a job's own page is read next."""

import random
from datetime import datetime, timedelta

from django.conf import settings

DAILY = timedelta(days=1)
EARLIEST_SHARE = 0.9  # of a period, after jitter
FIRST_BACK_OFF = timedelta(seconds=settings.BACK_OFF)


def with_jitter(period: timedelta) -> timedelta:
    """Up to a tenth early, never late: the period is a promise."""
    return period * random.uniform(EARLIEST_SHARE, 1)


def back_off(failures: int, longest: timedelta = DAILY) -> timedelta:
    return with_jitter(min(FIRST_BACK_OFF * 3 ** min(failures - 1, 10), longest))


def earliest(planned: datetime | None, moment: datetime) -> datetime:
    return min(planned or moment, moment)

"""When a job's own page is read next."""

import random
from datetime import datetime, timedelta

DAILY = timedelta(days=1)
FIRST_BACK_OFF = timedelta(minutes=5)


def with_jitter(period: timedelta) -> timedelta:
    """Up to a tenth early, never late: the period is a promise."""
    return period * random.uniform(0.9, 1)


def back_off(failures: int, longest: timedelta = DAILY) -> timedelta:
    return with_jitter(min(FIRST_BACK_OFF * 3 ** min(failures - 1, 10), longest))


def earliest(planned: datetime | None, moment: datetime) -> datetime:
    return min(planned or moment, moment)

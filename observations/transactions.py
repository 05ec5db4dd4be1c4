import random
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import DatabaseError, transaction

P = ParamSpec("P")
T = TypeVar("T")

TRIES = 8
# Serialisation failure, deadlock, and a row that another transaction inserted first.
LOST_A_RACE = ("40001", "40P01", "23505")


def retried(function: Callable[P, T]) -> Callable[P, T]:
    """Run `function` in a transaction, and again if it loses a race. It must load its own rows."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        for attempt in range(1, TRIES):
            try:
                with transaction.atomic():
                    return function(*args, **kwargs)
            except DatabaseError as error:
                if getattr(error.__cause__, "sqlstate", None) not in LOST_A_RACE:
                    raise
                time.sleep(random.uniform(0, 0.01 * 2**attempt))
        with transaction.atomic():
            return function(*args, **kwargs)

    return run

"""Do again what has lost a race in the database. At SERIALIZABLE, any statement can."""

import random
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DatabaseError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

P = ParamSpec("P")
T = TypeVar("T")

NOT_SERIALISABLE, DEADLOCK, INSERTED_FIRST = "40001", "40P01", "23505"
# A busy row can make many transactions lose in a row, but a duplicate that stays is a fault.
TRIES = {NOT_SERIALISABLE: 40, DEADLOCK: 8, INSERTED_FIRST: 8}
LONGEST_PAUSE = 0.6


def retried(function: Callable[P, T]) -> Callable[P, T]:
    """Run `function` in a transaction, and again if it loses a race. It must load its own rows."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        # A savepoint keeps its transaction's snapshot, so only the outermost can start afresh.
        races = {DEADLOCK, INSERTED_FIRST} if connection.in_atomic_block else set(TRIES)
        return again(lambda: transaction.atomic()(function)(*args, **kwargs), *races)

    return run


def again(attempt: Callable[[], T], *races: str) -> T:
    """Repeat `attempt` while it fails with one of these SQLSTATEs."""
    tries = 0
    while True:
        try:
            return attempt()
        except DatabaseError as error:
            tries, state = tries + 1, sqlstate(error)
            if state not in races or tries >= TRIES[state]:
                raise
        time.sleep(random.uniform(0, min(0.01 * 2**tries, LONGEST_PAUSE)))


def sqlstate(error: BaseException) -> str:
    return getattr(error.__cause__, "sqlstate", None) or ""


def retry_lone_statements(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    """For connection_created. A statement outside any transaction is a transaction of its own."""
    if connection.vendor != "sqlite" and _retry_if_alone not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _retry_if_alone)


def _retry_if_alone(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    if many or not context["connection"].autocommit:
        return execute(sql, params, many, context)
    return again(lambda: execute(sql, params, many, context), NOT_SERIALISABLE, DEADLOCK)

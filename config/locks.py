"""One host at a time, for migrations and first rows. CockroachDB has no advisory locks."""

import fcntl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, IntegrityError, ProgrammingError, connection, connections

from sources.transactions import sqlstate

TABLE = "jobcache_lock"  # in no migration, since it guards the first one
MADE_MEANWHILE = ("42P07", "42710")


@contextmanager
def home_lock(name: str) -> Iterator[None]:
    """Wait until no other process with this JOBCACHE_HOME holds the lock of this name."""
    with (settings.HOME / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def store_lock() -> Iterator[None]:
    """Held by one process on all hosts, at most until it ends. It is not re-entrant."""
    if connection.vendor == "sqlite":
        with home_lock("set-up"):
            yield
        return
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        try:
            with suppress(IntegrityError):
                cursor.execute(f"CREATE TABLE IF NOT EXISTS {TABLE} (id integer PRIMARY KEY)")
        except ProgrammingError as error:
            if sqlstate(error) not in MADE_MEANWHILE:
                raise
        own.set_autocommit(False)
        # Never committed: whoever inserts the same row waits until this connection closes.
        cursor.execute(f"INSERT INTO {TABLE} VALUES (1)")
        yield

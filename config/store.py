"""Open the store for a command: migrate it if it is old, and refuse it if it is too new."""

import fcntl
import pkgutil
import sqlite3
import sys
from contextlib import closing
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import IO

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from config.locks import store_lock
from runs.models import Node, Session
from sources.catalog import mirror_registry

Migrations = set[tuple[str, str]]


def open_store(*, with_catalog: bool = True) -> None:
    with (settings.HOME / "migrate.lock").open("w") as one_at_a_time:
        fcntl.flock(one_at_a_time, fcntl.LOCK_EX)
        applied = set(MigrationRecorder(connection).applied_migrations())
        shipped = _shipped_migrations()
        ours = {"config", "runs", "observations", "sources", "scraping"}
        if any(app in ours for app, _ in applied - shipped):
            raise CommandError("The store was written by a newer JobCache. Upgrade this one.")
        if shipped - applied:
            with store_lock():  # another host may be at it
                applied = set(MigrationRecorder(connection).applied_migrations())
                if shipped - applied:
                    _migrate(is_new=not applied)
        # Held until the process ends, so that a later version knows not to migrate.
        fcntl.flock(_in_use_lock(), fcntl.LOCK_SH)
        if with_catalog:
            mirror_registry()


@cache
def _in_use_lock() -> IO[str]:
    return Path(settings.HOME, "in-use.lock").open("w")


def _shipped_migrations() -> Migrations:
    """By file name, as importing them all would slow every command down."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        if Path(app.path, "migrations").is_dir()
        for module in pkgutil.iter_modules(import_module(f"{app.name}.migrations").__path__)
    }


def _migrate(is_new: bool) -> None:
    busy = CommandError(
        "The store needs an upgrade, but an older JobCache uses it. Stop that first."
    )
    try:
        fcntl.flock(_in_use_lock(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise busy from None
    if connection.vendor == "sqlite":
        if not is_new:
            print(f"Upgrading the store. A copy is in {_copy_sqlite()}.", file=sys.stderr)
    elif _works_elsewhere():
        raise busy
    call_command("migrate", verbosity=0, skip_checks=True)


def _works_elsewhere() -> bool:
    """On another machine, which the file lock cannot see."""
    tables = connection.introspection.table_names()
    at_work = (Session.objects.live(), Node.objects.live())
    return any(rows.model._meta.db_table in tables and rows.exists() for rows in at_work)


def _copy_sqlite() -> Path:
    copy = Path(settings.HOME, f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
    with closing(sqlite3.connect(copy)) as target:
        connection.connection.backup(target)
    return copy

"""Open the store for a command: migrate it if it is old, and refuse it if it is too new."""

import fcntl
import pkgutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import IO

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from config.apps import OUR_APPS
from config.locks import home_lock, store_lock
from observations.files import drafted
from runs.models import Node, Session
from scraping.contract.hashing import digest
from sources.catalog import mirror_registry

Migrations = set[tuple[str, str]]


def open_store(*, with_catalog: bool = True) -> None:
    with home_lock("migrate"):
        shipped = _shipped_migrations()
        if shipped - _applied_migrations(shipped):
            with store_lock():  # another host may be at it
                if shipped - (applied := _applied_migrations(shipped)):
                    _migrate(applied)
        # Held until the process ends, so that a later version knows not to migrate.
        fcntl.flock(_in_use_lock(), fcntl.LOCK_SH)
        if with_catalog:
            mirror_registry()


@contextmanager
def alone(otherwise: str) -> Iterator[None]:
    """Have the store to oneself, without opening it. A command that starts meanwhile waits."""
    with home_lock("migrate"), store_lock():
        _claim(otherwise)
        try:
            yield
        finally:
            fcntl.flock(_in_use_lock(), fcntl.LOCK_SH)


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


def _applied_migrations(shipped: Migrations) -> Migrations:
    applied = set(MigrationRecorder(connection).applied_migrations())
    if any(app in OUR_APPS for app, _ in applied - shipped):
        raise CommandError("The store was written by a newer JobCache. Upgrade this one.")
    return applied


def _migrate(applied: Migrations) -> None:
    _claim("The store needs an upgrade, but an older JobCache uses it. Stop that first.")
    if applied and connection.vendor == "sqlite":
        print(f"Upgrading the store. A copy is in {_copy_sqlite(applied)}.", file=sys.stderr)
    elif connection.vendor == "sqlite":  # a home that was there before may be open to all
        for file in settings.HOME.glob("jobcache.sqlite3*"):
            with suppress(OSError):
                file.chmod(0o600)
    call_command("migrate", verbosity=0, skip_checks=True)


def _claim(otherwise: str) -> None:
    try:
        fcntl.flock(_in_use_lock(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CommandError(otherwise) from None
    if connection.vendor != "sqlite" and _works_elsewhere():
        raise CommandError(otherwise)


def _works_elsewhere() -> bool:
    """Whether another machine uses the store, which the file lock cannot see.

    It runs before migrating, so it may use only columns that every release has.
    """
    tables = connection.introspection.table_names()
    at_work = (Session.objects.live().exclude(machine=""), Node.objects.live())
    return any(rows.model._meta.db_table in tables and rows.exists() for rows in at_work)


def _copy_sqlite(applied: Migrations) -> Path:
    """Named after the store's version, so that an upgrade which keeps failing makes only one."""
    copy = Path(settings.HOME, f"before-upgrade-{digest(str(sorted(applied)))[:8]}.sqlite3")
    with (
        connection.wrap_database_errors,
        drafted(copy) as draft,
        closing(sqlite3.connect(draft)) as target,
    ):
        connection.connection.backup(target)
    return copy

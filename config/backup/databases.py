"""What backing up and restoring do differently on SQLite and on PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import CommandError
from django.db import connection, transaction

from config.backup.tables import quoted
from observations.batching import batches
from observations.files import drafted


class Database(ABC):
    @abstractmethod
    def snapshot(self) -> AbstractContextManager[None]:
        """All that is read within is of one moment, and no writer waits for it."""

    @abstractmethod
    def replacement(self) -> AbstractContextManager[None]:
        """Within it the store has no tables. Unless all goes well, the old ones are untouched."""

    @abstractmethod
    def loading(self, tables: Collection[str]) -> AbstractContextManager[None]:
        """References are checked only at its end."""

    @abstractmethod
    def insert(self, table: str, columns: list[str], rows: Iterable[list[Any]]) -> None: ...

    @abstractmethod
    def last_id(self, table: str, column: str) -> int: ...

    @abstractmethod
    def set_last_id(self, table: str, column: str, last_id: int) -> None: ...


class SQLite(Database):
    @contextmanager
    def snapshot(self) -> Iterator[None]:
        _run("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            connection.connection.rollback()

    @contextmanager
    def replacement(self) -> Iterator[None]:
        """A file of its own, so the old one may be beyond repair."""
        name = connection.settings_dict["NAME"]
        store = Path(name).resolve()
        for leftover in store.parent.glob(f".{store.name}.*.part*"):  # of one that was killed
            leftover.unlink()
        connection.close()
        with drafted(store) as draft:
            connection.settings_dict["NAME"] = draft
            try:
                _run("PRAGMA journal_mode=MEMORY")
                _run("PRAGMA synchronous=OFF")
                yield
                _run("PRAGMA journal_mode=WAL")
            finally:
                connection.close()
                connection.settings_dict["NAME"] = name
                _drop_log(draft)
            _drop_log(store)  # or SQLite would apply it to the new file

    @contextmanager
    def loading(self, tables: Collection[str]) -> Iterator[None]:
        with connection.constraint_checks_disabled(), transaction.atomic():
            yield
        connection.check_constraints()

    def insert(self, table: str, columns: list[str], rows: Iterable[list[Any]]) -> None:
        marks = ", ".join(["%s"] * len(columns))
        sql = f"INSERT INTO {quoted([table])} ({quoted(columns)}) VALUES ({marks})"
        with connection.cursor() as cursor:
            for some in batches(rows):  # Django holds on to all that one call is given
                cursor.executemany(sql, some)

    def last_id(self, table: str, column: str) -> int:
        return int(_run("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", table)[0][0] or 0)

    def set_last_id(self, table: str, column: str, last_id: int) -> None:
        _run("DELETE FROM sqlite_sequence WHERE name = %s", table)
        _run("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", table, last_id)


class PostgreSQL(Database):
    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with transaction.atomic():
            _run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            _run("SET LOCAL statement_timeout = 0")
            yield

    @contextmanager
    def replacement(self) -> Iterator[None]:
        """One transaction. Tables that are no part of JobCache stay."""
        prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
        with transaction.atomic():
            _run("SET LOCAL statement_timeout = 0")
            introspection = connection.introspection
            ours = introspection.django_table_names(only_existing=True)
            if tables := {
                *ours,
                *(t for t in introspection.table_names() if t.startswith(prefixes)),
            }:
                _run(f"DROP TABLE {quoted(tables)} CASCADE")
            # No table can be altered while its checks are pending, as they are after a data step.
            _run("SET CONSTRAINTS ALL IMMEDIATE")
            yield

    @contextmanager
    def loading(self, tables: Collection[str]) -> Iterator[None]:
        """A foreign key that is added afterwards is checked by one join, not row by row."""
        keys = _run(
            "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)"
            " FROM pg_constraint WHERE contype = 'f' AND conrelid::regclass::text = ANY(%s)",
            list(tables),
        )
        for table, name, _ in keys:
            _run(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        _run(f"ANALYZE {quoted(tables)}")
        for table, name, definition in keys:
            _run(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")

    def insert(self, table: str, columns: list[str], rows: Iterable[list[Any]]) -> None:
        sql = f"COPY {quoted([table])} ({quoted(columns)}) FROM STDIN"
        with (
            connection.cursor() as cursor,
            connection.wrap_database_errors,
            cursor.copy(sql) as copy,
        ):
            for row in rows:
                copy.write_row(row)

    def last_id(self, table: str, column: str) -> int:
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)"
        return int(_run(sql, table, column)[0][0] or 0)

    def set_last_id(self, table: str, column: str, last_id: int) -> None:
        _run("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", table, column, last_id)


def database() -> Database:
    if connection.vendor == "cockroachdb":
        # It cannot take a dropped table back, so a restore that failed would lose the store.
        raise CommandError("On CockroachDB, use its own BACKUP and RESTORE.", returncode=2)
    return SQLite() if connection.vendor == "sqlite" else PostgreSQL()


def _drop_log(file: Path) -> None:
    for suffix in ("-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def _run(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []

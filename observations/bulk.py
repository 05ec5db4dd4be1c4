"""Write rows without the ORM's compiler, where a task's cost depends on it."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain
from operator import attrgetter
from typing import Any, TypeAlias, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

from observations.batching import batches

M = TypeVar("M", bound=models.Model)
Field: TypeAlias = "models.Field[Any, Any]"

NEEDS_CONVERSION = (models.DateTimeField, models.JSONField, models.UUIDField)
ROWS_PER_STATEMENT = 100


def write(rows: Sequence[M]) -> None:
    """New rows are plain inserts: if another transaction made one first, this one must retry."""
    if new := [row for row in rows if row._state.adding]:
        _insert(new, _fields(new[0], with_serial=False))
    if known := list({row.pk: row for row in rows if not row._state.adding}.values()):
        fields = _fields(known[0], with_serial=True)
        others = [f'"{field.column}"' for field in fields if not field.primary_key]
        updates = ", ".join(f"{column} = excluded.{column}" for column in others)
        _insert(known, fields, f"ON CONFLICT (id) DO UPDATE SET {updates}")


def add_missing(rows: Sequence[M]) -> None:
    if rows:
        _insert(rows, _fields(rows[0], with_serial=False), "ON CONFLICT DO NOTHING")


def update(row: models.Model, *names: str) -> None:
    """As `row.save(update_fields=names)`, for a row that the caller has locked."""
    if not names:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], row._meta
    fields: list[Any] = [*map(meta.get_field, names), meta.pk]
    *changes, key = (f'"{field.column}" = %s' for field in fields)
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(f'UPDATE "{meta.db_table}" SET {", ".join(changes)} WHERE {key}', values)


def _fields(row: models.Model, *, with_serial: bool) -> list[Field]:
    meta = row._meta
    return [field for field in meta.concrete_fields if with_serial or field is not meta.auto_field]


def _insert(rows: Sequence[M], fields: list[Field], on_conflict: str = "") -> None:
    """As bulk_create, which compiles SQL for every value and so takes three times as long."""
    connection = connections[DEFAULT_DB_ALIAS]
    columns = []
    for field in fields:
        values = map(attrgetter(field.attname), rows)
        if isinstance(field, NEEDS_CONVERSION):
            convert: Callable[[Any], Any] = partial(field.get_db_prep_save, connection=connection)
            values = map(convert if isinstance(field, models.JSONField) else cache(convert), values)
        columns.append(values)
    names = ", ".join(f'"{field.column}"' for field in fields)
    insert = f'INSERT INTO "{rows[0]._meta.db_table}" ({names}) VALUES'
    marks, table = f"({', '.join(['%s'] * len(fields))})", list(zip(*columns, strict=True))
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"{insert} {marks} {on_conflict}", table)
            return
        for batch in batches(table, ROWS_PER_STATEMENT):  # a server plans each statement anew
            many = ", ".join([marks] * len(batch))
            cursor.execute(f"{insert} {many} {on_conflict}", list(chain(*batch)))

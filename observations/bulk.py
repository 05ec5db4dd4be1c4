"""Write many rows of one model."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

M = TypeVar("M", bound=models.Model)

NEEDS_CONVERSION = (models.DateTimeField, models.JSONField, models.UUIDField)


def write(rows: Sequence[M]) -> None:
    """New rows are plain inserts: if another transaction made one first, this one must retry."""
    if new := [row for row in rows if row._state.adding]:
        _insert(new)
    if known := [row for row in rows if not row._state.adding]:
        model = type(known[0])
        model._default_manager.bulk_create(
            known,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=[f.name for f in model._meta.concrete_fields if not f.primary_key],
        )


def _insert(rows: Sequence[M]) -> None:
    """As bulk_create, which compiles SQL for every value and so takes three times as long."""
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = []
    for field in fields:
        values = map(attrgetter(field.attname), rows)
        if isinstance(field, NEEDS_CONVERSION):
            convert: Callable[[Any], Any] = partial(field.get_db_prep_save, connection=connection)
            values = map(convert if isinstance(field, models.JSONField) else cache(convert), values)
        columns.append(values)
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    sql = f"INSERT INTO {quote(meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        cursor.executemany(sql, list(zip(*columns, strict=True)))

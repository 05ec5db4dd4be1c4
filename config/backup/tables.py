"""The rows of any model, out of a store and into one."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.apps.registry import Apps
from django.db import connection, models

from config.backup import values
from config.backup.archive import Rows
from observations.batching import batches

Model = type[models.Model]
ROWS_PER_LINE = 200


def stored_models(apps: Apps) -> dict[str, Model]:
    """Every model that has a table, by table name, so a new one is backed up unasked."""
    found = apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in found if m._meta.managed and not m._meta.proxy}


def columns(model: Model) -> "dict[str, models.Field[Any, Any]]":
    fields = model._meta.local_concrete_fields
    return {str(field.column): field for field in fields if not field.generated}


def read(model: Model) -> Iterator[Rows]:
    rows = model._base_manager.order_by().values_list(
        *map(values.selected, columns(model).values())
    )
    return batches(rows.iterator(5 * ROWS_PER_LINE), ROWS_PER_LINE)


def converted(model: Model, names: list[str], lines: Iterable[Rows]) -> Iterator[list[Any]]:
    fields = columns(model)
    converters = [
        (at, to) for at, name in enumerate(names) if (to := values.converter(fields[name]))
    ]
    for rows in lines:
        for row in map(list, rows):
            for at, convert in converters:
                if row[at] is not None:
                    row[at] = convert(row[at])
            yield row


def quoted(names: Iterable[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, names))

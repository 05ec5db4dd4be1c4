"""A column's values in a form that no database has a say in: that of Django's own fixtures."""

from base64 import b64encode
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

# JSON columns travel as their text, which is never parsed on the way.
AS_THEY_ARE = (
    models.BooleanField,
    models.CharField,
    models.IntegerField,
    models.JSONField,
    models.TextField,
)


def selected(field: "models.Field[Any, Any]") -> Any:
    is_json = isinstance(field, models.JSONField)
    return Cast(field.attname, models.TextField()) if is_json else field.attname


def portable(value: Any) -> str:
    """The text of a value that orjson cannot write itself."""
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, Decimal):
        return str(value)
    raise TypeError


def converter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    """A function from a backup's value to the database's, or None if they are the same."""
    if isinstance(field, models.ForeignKey):
        return converter(field.target_field)
    if isinstance(field, AS_THEY_ARE):
        return None
    connection = connections[DEFAULT_DB_ALIAS]

    @lru_cache(64)  # rows that were written together share their times
    def convert(value: Any) -> Any:
        return field.get_db_prep_save(field.to_python(value), connection)

    return convert

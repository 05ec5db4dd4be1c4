"""Columns and indexes that several tables share."""

from django.db import models


def index_where_set(column: str, name: str) -> models.Index:
    """For a column that is nearly always null: SQLite would use a full index to find the nulls."""
    return models.Index(
        fields=[column], name=name, condition=models.Q((f"{column}__isnull", False))
    )


def device_mark() -> "models.BigIntegerField[int | None, int | None]":
    """Which device outside the server has written a row, so that its writes can be undone."""
    return models.BigIntegerField(null=True, blank=True, editable=False)

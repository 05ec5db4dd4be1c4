"""Filters that any table's list can use."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest


class Parts(admin.SimpleListFilter):
    """Parts of a table that each have an index: by label, the condition and that index's order."""

    title = parameter_name = "part"
    is_indexed = True
    parts: dict[str, tuple[Q, list[str]]]
    default = ""  # for a table that has no useful order as a whole

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.is_searched = bool(request.GET.get("q", "").strip())
        return [(label, label.replace("_", " ")) for label in self.parts]

    def value(self) -> str | None:
        return super().value() or (None if self.is_searched else self.default or None)

    def choices(self, changelist: Any) -> Iterator[Any]:
        everything, *parts = super().choices(changelist)
        yield from parts if self.default and not self.is_searched else [everything, *parts]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if (label := self.value()) is None:
            return queryset
        if label not in self.parts:
            return queryset.none()
        condition, order = self.parts[label]
        return queryset.filter(condition).order_by(*order or queryset.query.order_by)


class ByTime(admin.DateFieldListFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = "time"  # not the field's name, which would give "By at"


def parts(name: str, choices: dict[str, tuple[Q, list[str]]], default: str = "") -> type[Parts]:
    attributes = {"title": name, "parameter_name": name, "parts": choices, "default": default}
    return type("Parts", (Parts,), attributes)


def one_of(column: str, values: list[str]) -> type[Parts]:
    """For a column without choices, whose values Django would find by reading the table."""
    choices: dict[str, tuple[Q, list[str]]] = {v: (Q((column, v)), []) for v in values}
    return type("OneOf", (parts(column, choices),), {"is_indexed": False})


def is_set(column: str, name: str, yes: str, no: str) -> type[Parts]:
    """Says "open" and "ended", where Django's filter would say "empty" and "not empty"."""
    unset = Q((f"{column}__isnull", True))
    choices: dict[str, tuple[Q, list[str]]] = {no: (unset, []), yes: (~unset, [])}
    return type("IsSet", (parts(name, choices),), {"is_indexed": False})

"""Querysets that are compiled once.

Django takes ten times as long to build a small query as the database takes to answer it. For the
few that run with every task or lookup, that is most of the cost.

    @prepared
    def _jobs_of(role_id: str) -> QuerySet[Job]:
        return Job.objects.filter(role=role_id)

The function is called only once, with a stand-in for each argument. It must hand them to the ORM
as they are, and read no clock. An argument is one plain value, never a model instance, or else a
collection for an `__in` that every row must meet: an empty one finds nothing, without a query.
"""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from datetime import datetime
from functools import cache, wraps
from inspect import signature
from typing import Any, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, Expression, Field, QuerySet, Value
from django.db.models.sql import UpdateQuery

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row")
Update = tuple[QuerySet[Any], dict[str, Any]]  # the rows, and their new values
MOMENT: "DateTimeField[Any, Any]" = DateTimeField()


class StandIn(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def prepared(
    build: Callable[[*Arguments], QuerySet[Any, Row]],
) -> Callable[[*Arguments], list[Row]]:
    @cache
    def compiled() -> tuple[Any, Any, str, Sequence[Any]]:
        rows = _with_stand_ins(build)
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        compiler.get_converters = lambda columns: converters
        return rows, compiler, sql, parameters

    @wraps(build)
    def fetch(*arguments: *Arguments) -> list[Row]:
        if not all(map(_members, arguments)):
            return []
        # Threads share what was compiled, so each call works on copies.
        template, compiler, sql, parameters = compiled()
        rows, compiler = template.all(), copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: _filled(sql, parameters, arguments)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    return fetch


def prepared_update(build: Callable[[*Arguments], Update]) -> Callable[[*Arguments], int]:
    """As `rows.update(**values)`: it returns how many rows matched."""

    @cache
    def compiled() -> Any:
        rows, values = _with_stand_ins(build)
        query = rows.query.chain(UpdateQuery)
        query.add_update_values(values)
        return query.get_compiler(DEFAULT_DB_ALIAS).as_sql()

    @wraps(build)
    def update(*arguments: *Arguments) -> int:
        if not all(map(_members, arguments)):
            return 0
        sql, parameters = compiled()
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(*_filled(sql, parameters, arguments))
            return int(cursor.rowcount)

    return update


def _with_stand_ins(build: Callable[..., Any]) -> Any:
    return build(*map(StandIn, range(len(signature(build).parameters))))


def _filled(sql: str, parameters: Sequence[Any], arguments: Sequence[Any]) -> tuple[str, list[Any]]:
    """A collection takes a placeholder for each of its members."""
    marks, values = [], []
    for parameter in parameters:
        members = [parameter]
        if isinstance(parameter, StandIn):
            members = list(map(_for_database, _members(arguments[parameter.position])))
        marks.append(", ".join(["%s"] * len(members)))
        values += members
    return sql.replace("%%", "%%%%") % tuple(marks), values


def _members(argument: Any) -> Collection[Any]:
    is_many = isinstance(argument, Collection) and not isinstance(argument, str)
    return argument if is_many else [argument]


def _for_database(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    field = MOMENT if isinstance(value, datetime) else Value(value).output_field
    return field.get_db_prep_value(value, connections[DEFAULT_DB_ALIAS])

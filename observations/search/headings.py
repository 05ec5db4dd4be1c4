"""Which rows have a word in their title, or in a name. The table knows, without the engine."""

from collections.abc import Sequence

import numpy as np

from observations.search.analyser import Field
from observations.search.columns import Column, Ints, Mask
from observations.search.expressions import AllOf, AnyOf, Expression, Term, expression_of
from observations.search.syntax import SHORTEST_PREFIX, Wish
from observations.search.table import Table

COLUMNS = {Field.TITLE: "title_terms", Field.NAMES: "name_terms"}


def in_field(table: Table, wishes: Sequence[Wish], field: Field, rows: Ints) -> Mask:
    """Which of the rows have one of the wishes there."""
    choices = AnyOf(tuple(expression_of(wish, field) for wish in wishes))
    return _having(table.texts[COLUMNS[field]], choices, rows)


def _having(column: Column, expression: Expression, rows: Ints) -> Mask:
    if isinstance(expression, AllOf):
        return np.asarray(np.all([_having(column, p, rows) for p in expression.parts], axis=0))
    codes, found = list[int](), np.zeros(len(rows), bool)
    for part in expression.parts if isinstance(expression, AnyOf) else [expression]:
        if isinstance(part, Term):
            codes += _codes(column, part)
        else:
            found |= _having(column, part, rows)
    return found | column.has(codes, rows)


def _codes(column: Column, term: Term) -> list[int]:
    names = column.names()
    if not term.is_prefix:
        code = column.values.by_text.get(term.text)
        return [] if code is None else [code]
    starts = column.derived(_start).as_array()
    alike = np.flatnonzero(starts == _start(term.text)).tolist() if names else []
    return [code for code in alike if names[code].startswith(term.text)]


def _start(term: str) -> str:
    return term[: 2 + SHORTEST_PREFIX]  # behind the marks of field and language

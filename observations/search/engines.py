"""The text index. An engine only says which entries have some terms; all else is shared."""

from collections.abc import Sequence
from typing import Any

from django.db import connections, transaction

from observations.search.expressions import AllOf, Expression, Term

TEXTS = "observations_searchtext"


class Engine:
    SCHEMA: tuple[str, ...]
    AND: str
    OR: str
    BUT_NOT: str
    TERM: str
    PREFIX: str
    MATCHES: str  # the rows that have an expression
    ID: str  # of such a row's entry
    HOLDING: str  # the ids of those that also hold a sequence
    JOINED: str  # all ids as one text

    def __init__(self, using: str) -> None:
        self.connection = connections[using]

    def install(self) -> None:
        if TEXTS in self.connection.introspection.table_names():
            with self.connection.cursor() as cursor:
                for statement in self.SCHEMA:
                    cursor.execute(statement)

    def stored(self, terms: str) -> str:
        return terms

    def has(self, expression: Expression) -> bool:
        sql = f"SELECT EXISTS (SELECT 1 FROM {self.MATCHES})"
        return bool(self._fetch(sql, [self._written(expression)]))

    def find(self, expression: Expression, without: Sequence[Term] = ()) -> str:
        """The entries' ids, with commas: one value comes back far faster than a row for each."""
        written = self.BUT_NOT.join(map(self._written, (expression, *without)))
        return self._ids(f"SELECT {self.ID} AS id FROM {self.MATCHES}", [written])

    def find_holding(self, sequences: Sequence[str], *also: Expression) -> str:
        """No index knows the order of terms, so each entry with those of a sequence is read."""
        parameters = []
        for sequence in sequences:
            parameters += [self._written(AllOf((*map(Term, sequence.split()), *also))), sequence]
        return self._ids(" UNION ALL ".join([self.HOLDING] * len(sequences)), parameters)

    def _ids(self, hits: str, parameters: list[str]) -> str:
        return self._fetch(f"SELECT {self.JOINED} FROM ({hits}) AS hit", parameters) or ""

    def _written(self, expression: Expression) -> str:
        if isinstance(expression, Term):
            assert expression.text.isalnum()  # so nothing in it needs escaping
            return (self.PREFIX if expression.is_prefix else self.TERM).format(expression.text)
        operator = self.AND if isinstance(expression, AllOf) else self.OR
        return f"({operator.join(map(self._written, expression.parts))})"

    def _fetch(self, sql: str, parameters: list[str]) -> Any:
        with self.connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return cursor.fetchone()[0]


class SQLite(Engine):
    """FTS5 with neither text nor positions of its own. Triggers keep it equal to the table."""

    _ADD = "INSERT INTO search_index (rowid, terms) VALUES (new.entry_id, new.terms);"
    _REMOVE = (
        "INSERT INTO search_index (search_index, rowid, terms)"
        " VALUES ('delete', old.entry_id, old.terms);"
    )
    _TRIGGER = f"CREATE TRIGGER IF NOT EXISTS search_{{0}} AFTER {{0}} ON {TEXTS} BEGIN {{1}} END"
    SCHEMA = (
        "CREATE VIRTUAL TABLE IF NOT EXISTS search_index"
        " USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)",
        # Merging less often halves the cost of a write.
        "INSERT INTO search_index (search_index, rank)"
        " VALUES ('automerge', 16), ('crisismerge', 32)",
        _TRIGGER.format("insert", _ADD),
        _TRIGGER.format("delete", _REMOVE),
        _TRIGGER.format("update", _REMOVE + _ADD),
    )
    AND, OR, BUT_NOT, TERM, PREFIX = " AND ", " OR ", " NOT ", '"{}"', '"{}"*'
    MATCHES, ID, JOINED = "search_index(%s)", "rowid", "group_concat(id)"
    HOLDING = (
        f"SELECT entry_id AS id FROM {MATCHES} CROSS JOIN {TEXTS} AS text"
        " ON entry_id = search_index.rowid WHERE instr(text.terms, %s) > 0"
    )

    def install(self) -> None:
        """A new index takes in the rows that are there, as after a restore."""
        tables = self.connection.introspection.table_names()
        with transaction.atomic(self.connection.alias), self.connection.cursor() as cursor:
            super().install()
            if TEXTS in tables and "search_index" not in tables:
                texts = f"SELECT entry_id, terms FROM {TEXTS}"
                cursor.execute(f"INSERT INTO search_index (rowid, terms) {texts}")


class PostgreSQL(Engine):
    """A GIN index on the terms as they are, so no dictionary or parser has a say.

    PostgreSQL visits the row of each hit. With the terms moved out to TOAST, a page holds 150 rows
    and not 5. It moves only those of a row over 2 kB, so shorter ones are padded.
    """

    SCHEMA: tuple[str, ...] = (
        f"CREATE INDEX IF NOT EXISTS search_index ON {TEXTS} USING gin ((terms::tsvector))",
    )
    AND, OR, BUT_NOT, TERM, PREFIX = " & ", " | ", " & !", "'{}'", "'{}':*"
    MATCHES = f"{TEXTS} WHERE terms::tsvector @@ %s::tsquery"
    ID, JOINED = "entry_id", "string_agg(id::text, ',')"
    HOLDING = f"SELECT entry_id AS id FROM {MATCHES} AND strpos(terms, %s) > 0"

    def __init__(self, using: str) -> None:
        super().__init__(using)
        self.is_genuine = self.connection.vendor == "postgresql"  # and not CockroachDB
        if self.is_genuine:
            self.SCHEMA += (f"ALTER TABLE {TEXTS} SET (toast_tuple_target = 128)",)

    def stored(self, terms: str) -> str:
        return terms.ljust(2000) if self.is_genuine else terms

    def _fetch(self, sql: str, parameters: list[str]) -> Any:
        # The planner does not know that checking a row costs a thousand times a step in the index.
        hints = ["enable_seqscan = off"]
        if self.is_genuine:
            hints += ["work_mem = '64MB'"]  # with less, it notes pages and not rows
            hints += ["max_parallel_workers_per_gather = 0", "jit = off"]  # too slow to start
        with self.connection.cursor() as cursor:  # what is sent at once is one transaction
            cursor.execute("".join(f"SET LOCAL {hint}; " for hint in hints) + sql, parameters)
            while cursor.description is None:
                cursor.nextset()
            return cursor.fetchone()[0]


def engine(using: str = "default") -> Engine:
    return (SQLite if connections[using].vendor == "sqlite" else PostgreSQL)(using)

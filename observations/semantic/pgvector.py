"""Where PostgreSQL has pgvector: a copy of each vector in a column of its type, with an index.

The column is in no migration, since a store must also open on a server without the extension.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from django.db import DatabaseError, connection, transaction

from observations.models import AdVector, VectorState
from observations.search.columns import Floats, Ints
from scraping.fetch.services.embedders import Vectors, unpacked
from sources.transactions import retried

TABLE = AdVector._meta.db_table
COPIED_AT_ONCE = 500
CANDIDATES = 1000  # the most that an HNSW scan gives
MOST_INDEXED = 2000  # dimensions
FEW = 5000  # so few ads are compared one by one


def is_in_use() -> bool:
    column = "SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attname = 'embedding'"
    return connection.vendor == "postgresql" and bool(_run(column, TABLE))


def is_behind() -> bool:
    return is_in_use() and bool(_run(f"SELECT 1 FROM {TABLE} WHERE embedding IS NULL LIMIT 1"))


def catch_up(state: VectorState) -> None:
    """In the transaction that holds the state's lock."""
    if not (is_in_use() or _install()):
        return
    index = f"vector_index_{state.pk}"
    if state.dimensions <= MOST_INDEXED and not _run("SELECT to_regclass(%s)", index)[0][0]:
        _run(
            f"CREATE INDEX {index} ON {TABLE} USING hnsw ({_sized(state)} vector_ip_ops)"
            f" WHERE state_id = {state.pk}"
        )
    lacking = _run(f"SELECT id, vector FROM {TABLE} WHERE embedding IS NULL LIMIT {COPIED_AT_ONCE}")
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {TABLE} SET embedding = %s::vector WHERE id = %s",
            [(_written(unpacked([vector])[0]), pk) for pk, vector in lacking],
        )


def nearest(state: VectorState, vector: Vectors, among: Ints, count: int) -> tuple[Ints, Floats]:
    """The index knows no filter. If too few of its candidates pass, all that pass are compared."""
    ours = f"FROM {TABLE} WHERE state_id = {state.pk}"
    if len(among) > FEW:
        ids, cosines = _candidates(state, ours, vector)
        if (passes := np.isin(ids, among)).sum() >= count:
            return ids[passes][:count], cosines[passes][:count]
    chosen = f"{ours} AND embedding IS NOT NULL AND entry_id = ANY(%s::bigint[])"
    listed = f"{{{','.join(map(str, among.tolist()))}}}"
    return _closest("embedding", chosen, count, _written(vector), listed)


@retried
def _candidates(state: VectorState, rows: str, vector: Vectors) -> tuple[Ints, Floats]:
    _run(f"SET LOCAL hnsw.ef_search = {CANDIDATES}")
    return _closest(_sized(state), rows, CANDIDATES, _written(vector))


def _closest(column: str, rows: str, count: int, *parameters: str) -> tuple[Ints, Floats]:
    sql = f"SELECT entry_id, {column} <#> %s::vector AS distance {rows} ORDER BY 2 LIMIT {count}"
    found = [row for row in _run(sql, *parameters) if row[1] is not None]
    return np.array([row[0] for row in found], np.intp), -np.array([row[1] for row in found], float)


def _install() -> bool:
    available = "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"
    if connection.vendor != "postgresql" or not _run(available):
        return False
    with suppress(DatabaseError), transaction.atomic():  # it may take a superuser
        _run("CREATE EXTENSION IF NOT EXISTS vector")
        _run("SET CONSTRAINTS ALL IMMEDIATE")  # no table is altered while its checks are pending
        _run(f"ALTER TABLE {TABLE} ADD COLUMN embedding vector")
        _run(f"CREATE INDEX vector_lacking ON {TABLE} (id) WHERE embedding IS NULL")
        return True
    return False


def _sized(state: VectorState) -> str:
    return f"(embedding::vector({state.dimensions}))"


def _written(vector: Vectors) -> str:
    return f"[{','.join(f'{number:.5g}' for number in vector.tolist())}]"


def _run(sql: str, *parameters: str) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []

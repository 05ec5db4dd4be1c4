"""The ads nearest to a vector: by pgvector where it is in use, else by an exact scan in memory."""

from uuid import UUID

import numpy as np

from observations.batching import batches
from observations.models import VectorState
from observations.search.columns import Floats, Ints
from observations.search.table import Table
from observations.semantic import pgvector
from observations.semantic.setup import Unavailable, required_model
from scraping.fetch.services.embedders import Vectors, unpacked

NEAREST = 200


class Scan:
    """One model's vectors, brought up to date before each use."""

    def __init__(self, epoch: UUID | None = None, dimensions: int = 0) -> None:
        self.epoch, self.feed_seq = epoch, 0
        self.places: dict[int, int] = {}  # by entry
        self.ids: Ints = np.zeros(0, np.intp)
        self.matrix: Vectors = np.zeros((0, dimensions), np.float32)

    def load(self, state: VectorState) -> None:
        newer = state.vectors.filter(feed_seq__gt=self.feed_seq).values_list("entry", "vector")
        for batch in batches(newer.iterator(5000), 5000):
            entries, vectors = zip(*batch, strict=True)
            new = [entry for entry in entries if entry not in self.places]
            self.places.update(zip(new, range(len(self.ids), 10**9), strict=False))
            self.ids = np.append(self.ids, np.array(new, np.intp))
            if (lacking := len(self.ids) - len(self.matrix)) > 0:
                self.matrix = np.pad(self.matrix, ((0, lacking + len(self.ids) // 4), (0, 0)))
            self.matrix[[self.places[entry] for entry in entries]] = unpacked(vectors)
        self.feed_seq = state.feed_seq

    def nearest(self, vector: Vectors, among: Ints, count: int) -> tuple[Ints, Floats]:
        at = np.flatnonzero(np.isin(self.ids, among))
        is_few = len(at) * 8 < len(self.ids)  # else picking rows costs more than it saves
        cosines = (
            self.matrix[at] @ vector if is_few else (self.matrix[: len(self.ids)] @ vector)[at]
        )
        best = np.argpartition(-cosines, count)[:count] if len(at) > count else np.arange(len(at))
        return self.ids[at[best]], cosines[best].astype(float)


_scan = Scan()


def cosines(table: Table, vector: Vectors, rows: Ints) -> Floats:
    """For each of the rows; 0 for all but the nearest. The caller holds the table."""
    found = np.zeros(len(table.ids))
    state = VectorState.objects.filter(model=required_model(), dimensions__gt=0).first()
    if state and len(vector) != state.dimensions:
        raise Unavailable(f"{state.model} is no longer the model that embedded the ads.")
    if state:
        if pgvector.is_in_use() and not pgvector.is_behind():
            ids, values = pgvector.nearest(state, vector, table.ids[rows], NEAREST)
        else:
            ids, values = _current_scan(state).nearest(vector, table.ids[rows], NEAREST)
        found[table.rows_of(ids)] = values[ids.argsort()]
    return found[rows]


def _current_scan(state: VectorState) -> Scan:
    global _scan
    if state.epoch != _scan.epoch or state.feed_seq < _scan.feed_seq:  # as after a restore
        _scan = Scan(state.epoch, state.dimensions)
    _scan.load(state)
    return _scan

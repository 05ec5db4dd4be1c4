"""The ads nearest to a vector: by pgvector where it is in use, else by a scan of all in memory."""

from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from observations.batching import batches
from observations.models import VectorState
from observations.search.columns import Floats, Ints, grown
from observations.search.table import Table
from observations.semantic import pgvector
from observations.semantic.setup import Unavailable, required_model
from scraping.fetch.services.embedders import Vectors, unpacked

NEAREST = 200
BLOCK = 512  # vectors, which then fit the processor's cache


class Scan:
    """One model's vectors, brought up to date before each use.

    They are held in a byte for each dimension. That finds the candidates, and their stored vectors
    then decide.
    """

    def __init__(self, epoch: UUID | None = None) -> None:
        self.epoch, self.feed_seq = epoch, 0
        self.places: dict[int, int] = {}  # by entry
        self.ids: Ints = np.zeros(0, np.intp)
        self.scales: Vectors = np.zeros(0, np.float32)
        self.blocks: list[NDArray[np.int8]] = []  # so that growing copies nothing

    def load(self, state: VectorState) -> None:
        newer = state.vectors.filter(feed_seq__gt=self.feed_seq).values_list("entry", "vector")
        for batch in batches(newer.iterator(BLOCK), BLOCK):
            entries, stored = zip(*batch, strict=True)
            new = [entry for entry in entries if entry not in self.places]
            self.places.update(zip(new, range(len(self.ids), 10**9), strict=False))
            self.ids = np.append(self.ids, np.array(new, np.intp))
            self._put(np.array([self.places[entry] for entry in entries]), unpacked(stored))
        self.feed_seq = state.feed_seq

    def nearest(
        self, state: VectorState, vector: Vectors, among: Ints, count: int
    ) -> tuple[Ints, Floats]:
        at = np.flatnonzero(np.isin(self.ids, among))
        if len(at) > (enough := 2 * count):
            at = at[np.argpartition(-self._roughly(vector)[at], enough)[:enough]]
        candidates = state.vectors.filter(entry__in=self.ids[at].tolist()).order_by("entry")
        if not (found := list(candidates.values_list("entry", "vector"))):
            return np.zeros(0, np.intp), np.zeros(0)
        entries, stored = zip(*found, strict=True)
        cosines = (unpacked(stored) @ vector).astype(float)
        best = np.argsort(-cosines, kind="stable")[:count]
        return np.array(entries)[best], cosines[best]

    def _put(self, at: Ints, vectors: Vectors) -> None:
        while len(self.blocks) * BLOCK < len(self.ids):
            self.blocks.append(np.zeros((BLOCK, vectors.shape[1]), np.int8))
        self.scales = grown(self.scales, len(self.blocks) * BLOCK)
        self.scales[at] = scales = np.abs(vectors).max(axis=1) / 127
        rounded, (blocks, places) = np.rint(vectors / scales[:, None]), divmod(at, BLOCK)
        for block in np.unique(blocks):
            self.blocks[block][places[blocks == block]] = rounded[blocks == block]

    def _roughly(self, vector: Vectors) -> Vectors:
        products = [block.astype(np.float32) @ vector for block in self.blocks]
        return np.asarray(np.concatenate(products) * self.scales)


_scan = Scan()


def cosines(table: Table, vector: Vectors, rows: Ints) -> Floats:
    """For each of the rows; 0 for all but the nearest. The caller holds the table."""
    found = np.zeros(len(table.ids))
    state = VectorState.objects.filter(model=required_model(), dimensions__gt=0).first()
    if state is None:
        return found[rows]
    if len(vector) != state.dimensions:
        raise Unavailable(f"{state.model} is no longer the model that embedded the ads.")
    is_indexed = pgvector.is_in_use() and not pgvector.is_behind()
    nearest = pgvector.nearest if is_indexed else _current_scan(state).nearest
    ids, values = nearest(state, vector, table.ids[rows], NEAREST)
    found[table.rows.of(ids)] = values[ids.argsort()]
    return found[rows]


def _current_scan(state: VectorState) -> Scan:
    global _scan
    if state.epoch != _scan.epoch or state.feed_seq < _scan.feed_seq:  # as after a restore
        _scan = Scan(state.epoch)
    _scan.load(state)
    return _scan

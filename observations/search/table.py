"""The facts of all ads, held in memory and brought up to date before each search."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from uuid import UUID

import numpy as np
import orjson
from django.db.models import Q, QuerySet

from observations.batching import batches
from observations.models import SearchEntry, SearchState
from observations.search import index
from observations.search.columns import Column, Floats, Ints, grown
from observations.search.facts import TEXTS, Facts

COLUMNS = ("id", "stamp", "facts")


class Table:
    def __init__(self, epoch: UUID | None = None) -> None:
        self.epoch, self.stamp = epoch, 0
        self.ids: Ints = np.zeros(0, np.intp)  # of the entries, by row
        self.texts = {name: Column() for name in TEXTS}
        self.numbers: dict[str, Floats] = {
            name: np.zeros(0) for name in Facts._fields if name not in TEXTS
        }
        # The engine's answers, for as long as one caller has the table.
        self.answers: dict[str, Ints] | None = None
        self._by_id: Ints = np.zeros(0, np.intp)
        self._sorted_ids: Ints = np.zeros(0, np.intp)

    @property
    def roles(self) -> Ints:
        """By row: ads with the same number are one hit."""
        return self.texts["role"].rows

    def rows_of(self, ids: Ints) -> Ints:
        """An entry that was written since the table was brought up to date is left out."""
        at, is_known = self._look_up(np.sort(ids))
        rows: Ints = self._by_id[at[is_known]]
        return rows

    def load(self, entries: QuerySet[SearchEntry]) -> None:
        stamp = self.stamp
        for batch in batches(entries.values_list(*COLUMNS).iterator(20_000), 20_000):
            ids, stamps, facts = zip(*batch, strict=True)
            self._put(np.array(ids), orjson.loads(f"[{','.join(facts)}]"))
            stamp = max(stamp, *stamps)
        self.stamp = stamp

    def _put(self, ids: Ints, facts: list[list[object]]) -> None:
        if len(new := ids[~self._look_up(ids)[1]]):
            self.ids = np.append(self.ids, new)
            self._by_id = self.ids.argsort(kind="stable")
            self._sorted_ids = self.ids[self._by_id]
        at, size = self._by_id[self._look_up(ids)[0]], len(self.ids)
        for name, values in zip(Facts._fields, zip(*facts, strict=True), strict=True):
            if name in self.texts:
                self.texts[name].put(size, at, values)
            else:
                self.numbers[name] = grown(self.numbers[name], size)
                self.numbers[name][at] = np.array(values, float)  # None becomes NaN

    def _look_up(self, ids: Ints) -> tuple[Ints, np.ndarray]:
        if not len(self.ids):
            return np.zeros(len(ids), np.intp), np.zeros(len(ids), bool)
        at = self._sorted_ids.searchsorted(ids).clip(max=len(self.ids) - 1)
        return at, self._sorted_ids[at] == ids


_table = Table()
_lock = RLock()


@contextmanager
def current_table() -> Iterator[Table]:
    """It holds every change that was committed before the call, and is the caller's alone."""
    global _table
    with _lock:
        if _table.answers is not None:  # the caller has it already
            yield _table
            return
        # Until the first entry is stamped there is no state, and each search starts afresh.
        state = SearchState.objects.first() or SearchState(version=index.VERSION)
        if state.version != index.VERSION:
            sum(index.rebuild(trust_texts=True))
            state.refresh_from_db()
        # A lower stamp is that of a restored backup.
        if state.epoch != _table.epoch or state.stamp < _table.stamp:
            table = Table(state.epoch)
            table.load(SearchEntry.objects.all())
            _table = table
        else:
            _table.load(SearchEntry.objects.filter(Q(stamp=0) | Q(stamp__gt=_table.stamp)))
        _table.answers = {}
        try:
            yield _table
        finally:
            _table.answers = None

"""The facts of all ads, held in memory and brought up to date before each search."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from uuid import UUID

import numpy as np
import orjson
from django.db.models import Count, Q, Sum

from observations.batching import batches
from observations.models import SearchEntry, SearchState
from observations.search import index, snapshot
from observations.search.columns import Column, Floats, Ints, Mask, grown
from observations.search.common import CommonWords
from observations.search.facts import TEXTS, Facts

COLUMNS = ("id", "stamp", "facts")
AT_ONCE = 5000  # entries
WORTH_A_SNAPSHOT = 2000  # entries that a new process had to read
# By hand, since the ORM would take longer to write it than many a whole search takes.
STATE = (
    f"SELECT *, EXISTS (SELECT 1 FROM {SearchEntry._meta.db_table} WHERE stamp = 0) AS is_unstamped"
    f" FROM {SearchState._meta.db_table}"
)


class Table:
    def __init__(self, epoch: UUID | None = None) -> None:
        self.epoch, self.stamp = epoch, 0
        self.ids: Ints = np.zeros(0, np.intp)  # of the entries, by row
        self.stamps: Ints = np.zeros(0, np.intp)
        self.latest = 0.0  # when an ad was last found or closed
        self.texts = {name: Column() for name in TEXTS}
        self.numbers: dict[str, Floats] = {
            name: np.zeros(0) for name in Facts._fields if name not in TEXTS
        }
        # The engine's answers, for as long as one caller has the table.
        self.answers: dict[str, Mask] | None = None
        self.common = CommonWords()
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

    def catch_up(self) -> int:
        """Returns how many entries it has read."""
        changed = Q(stamp=0) | Q(stamp__gt=self.stamp) if len(self.ids) else Q()
        entries, read = SearchEntry.objects.filter(changed).values_list(*COLUMNS), 0
        for batch in batches(entries.iterator(AT_ONCE), AT_ONCE):
            ids, stamps, facts = zip(*batch, strict=True)
            self._put(np.array(ids), np.array(stamps), orjson.loads(f"[{','.join(facts)}]"))
            read += len(batch)
        self.stamp = int(self.stamps.max(initial=self.stamp))
        moments = (self.numbers["first_seen"], self.numbers["closed"])
        self.latest = max(float(np.fmax.reduce(some, initial=0)) for some in moments)
        return read

    def agrees_with_the_store(self) -> bool:
        """A store that was restored, and has gone on since, has other stamps."""
        stamped = SearchEntry.objects.filter(stamp__lte=self.stamp)
        theirs = stamped.aggregate(entries=Count("*"), stamps=Sum("stamp"))
        return theirs == {"entries": len(self.ids), "stamps": int(self.stamps.sum())}

    def saved(self) -> snapshot.Arrays:
        arrays = {"of": self._origin(), "ids": self.ids, "stamps": self.stamps, **self.numbers}
        for name, column in self.texts.items():
            arrays.update(column.saved(name))
        return arrays

    def restore(self, saved: snapshot.Arrays) -> bool:
        if saved.get("of") != self._origin():
            return False
        self._set_ids(saved["ids"])
        self.stamps, self.stamp = saved["stamps"], int(saved["stamps"].max())
        self.numbers = {name: saved[name] for name in self.numbers}
        for name, column in self.texts.items():
            column.restore(name, saved)
        return True

    def _origin(self) -> np.ndarray:
        return np.array(f"{index.VERSION} {self.epoch}")

    def _set_ids(self, ids: Ints) -> None:
        self.ids, self._by_id = ids, ids.argsort(kind="stable")
        self._sorted_ids = ids[self._by_id]

    def _put(self, ids: Ints, stamps: Ints, facts: list[list[object]]) -> None:
        if len(new := ids[~self._look_up(ids)[1]]):
            self._set_ids(np.append(self.ids, new))
        at, size = self._by_id[self._look_up(ids)[0]], len(self.ids)
        self.stamps = grown(self.stamps, size)
        self.stamps[at] = stamps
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
        state = next(iter(SearchState.objects.raw(STATE)), SearchState(version=index.VERSION))
        if state.version != index.VERSION:
            sum(index.rebuild(trust_texts=True))
            state.refresh_from_db()
        # A lower stamp is that of a restored backup.
        if state.epoch != _table.epoch or state.stamp < _table.stamp:
            _table = Table()  # two at once would be too much memory
            _table = _new_table(state.epoch)
        elif state.stamp > _table.stamp or state.is_unstamped:  # type: ignore[attr-defined]
            _table.catch_up()
        _table.stamp = max(_table.stamp, state.stamp)  # the last one may have numbered nothing
        _table.answers = {}
        try:
            yield _table
        finally:
            _table.answers = None


def _new_table(epoch: UUID) -> Table:
    table = Table(epoch)
    is_restored = table.restore(snapshot.read())
    read = table.catch_up()
    if is_restored and not table.agrees_with_the_store():
        table, is_restored = Table(epoch), False
        read = table.catch_up()
    if read >= WORTH_A_SNAPSHOT:
        snapshot.write(table.saved())
    elif not is_restored:
        snapshot.discard()
    return table

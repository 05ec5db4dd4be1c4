"""The facts of all ads, held in memory and brought up to date before each search."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import RLock
from uuid import UUID

import numpy as np
import orjson
from django.db.models import Count, Q, Sum, Value

from observations.batching import batches
from observations.models import SearchEntry, SearchState
from observations.search import index, snapshot
from observations.search.columns import Column, Floats, Ints, Mask, grown
from observations.search.facts import TEXTS, Facts
from observations.search.postings import Postings
from observations.search.rows import Rows
from observations.search.stamps import VERSION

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
        self.rows = Rows()
        self.stamps: Ints = np.zeros(0, np.intp)
        self.latest = 0.0  # when an ad was last found or closed
        self.texts = {name: Column() for name in TEXTS}
        self.numbers: dict[str, Floats] = {
            name: np.zeros(0) for name in Facts._fields if name not in TEXTS
        }
        # The engine's answers, for as long as one caller has the table.
        self.answers: dict[Hashable, Mask] | None = None
        self.postings = Postings(self.rows)

    @property
    def ids(self) -> Ints:
        """By row: its entry's."""
        return self.rows.ids

    @property
    def roles(self) -> Ints:
        """By row: ads with the same number are one hit."""
        return self.texts["role"].rows

    def catch_up(self) -> int:
        """Returns how many entries it has read."""
        changed = Q(stamp=0) | Q(stamp__gt=self.stamp) if len(self.ids) else Q()
        terms = "searchtext__terms" if self.postings.has_bitmaps else Value("")
        entries = SearchEntry.objects.filter(changed).values_list("id", "stamp", "facts", terms)
        read = 0
        for batch in batches(entries.iterator(AT_ONCE), AT_ONCE):
            ids, stamps, facts, texts = zip(*batch, strict=True)
            at = self.rows.place(np.array(ids))
            self._put(at, np.array(stamps), orjson.loads(f"[{','.join(facts)}]"))
            self.postings.put(at, texts)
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
        arrays.update(self.postings.saved())
        return arrays

    def restore(self, saved: snapshot.Arrays) -> bool:
        if saved.get("of") != self._origin():
            return False
        self.rows.set(saved["ids"])
        self.stamps, self.stamp = saved["stamps"], int(saved["stamps"].max())
        self.numbers = {name: saved[name] for name in self.numbers}
        for name, column in self.texts.items():
            column.restore(name, saved)
        self.postings.restore(saved)
        return True

    def _origin(self) -> np.ndarray:
        return np.array(f"{snapshot.FORMAT} {VERSION} {self.epoch}")

    def _put(self, at: Ints, stamps: Ints, facts: list[list[object]]) -> None:
        size = len(self.ids)
        self.stamps = grown(self.stamps, size)
        self.stamps[at] = stamps
        for name, values in zip(Facts._fields, zip(*facts, strict=True), strict=True):
            if name in self.texts:
                self.texts[name].put(size, at, values)
            else:
                self.numbers[name] = grown(self.numbers[name], size)
                self.numbers[name][at] = np.array(values, float)  # None becomes NaN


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
        state = next(iter(SearchState.objects.raw(STATE)), SearchState(version=VERSION))
        if state.version != VERSION:
            sum(index.rebuild(trust_texts=True))
            state.refresh_from_db()
        # A lower stamp is that of a restored backup.
        if state.epoch != _table.epoch or state.stamp < _table.stamp:
            _table = Table()  # two at once would be too much memory
            _table = _new_table(state.epoch)
        elif state.stamp > _table.stamp or state.is_unstamped:  # type: ignore[attr-defined]
            _table.catch_up()
            _table.postings.survey()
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
    if table.postings.survey() or read >= WORTH_A_SNAPSHOT:
        snapshot.write(table.saved())
    elif not is_restored:
        snapshot.discard()
    return table

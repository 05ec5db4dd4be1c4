"""One text fact of every ad, coded as numbers so that NumPy can filter and count it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from observations.search.facts import SEPARATOR

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
T = TypeVar("T")


class Codes(dict[str, int]):
    """A number for each text, in the order of their first sight."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def add(self, texts: Iterable[str]) -> list[str]:
        new = [text for text in dict.fromkeys(texts) if text not in self]
        self.update(zip(new, count(len(self))))
        self.texts += new
        return new

    def of(self, texts: Sequence[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, texts), np.intp, len(texts))


class Derived(Generic[T]):
    """Something worked out once for each text of a growing list."""

    def __init__(self, texts: list[str], derive: Callable[[str], T]) -> None:
        self.texts, self.derive = texts, derive
        self.known: list[T] = []
        self.array: NDArray[Any] = np.zeros(0)

    def all(self) -> list[T]:
        self.known += map(self.derive, self.texts[len(self.known) :])
        return self.known

    def as_array(self) -> NDArray[Any]:
        if len(self.array) < len(self.texts):
            new = np.array(self.all()[len(self.array) :])
            self.array = np.concatenate([self.array, new]) if len(self.array) else new
        return self.array


class Column:
    """A row has the code of its set of values. Sets are far fewer than rows."""

    def __init__(self) -> None:
        self.rows: Ints = np.zeros(0, np.intp)
        self.sets, self.values = Codes(), Codes()
        # The values of set n are members[starts[n] : starts[n + 1]].
        self._members: Ints = np.zeros(0, np.intp)
        self._owners: Ints = np.zeros(0, np.intp)
        self._starts: Ints = np.zeros(1, np.intp)
        self._derived: dict[Callable[[str], Any], Derived[Any]] = {}

    def put(self, size: int, at: Ints, texts: Sequence[str]) -> None:
        self.sets.add(texts)
        self.rows = grown(self.rows, size)
        self.rows[at] = self.sets.of(texts)

    def names(self) -> list[str]:
        """Its values, by their codes. A set is taken apart only once something asks for this."""
        known = len(self._starts) - 1
        if new := [text.split(SEPARATOR) if text else [] for text in self.sets.texts[known:]]:
            members, sizes = list(chain.from_iterable(new)), np.fromiter(map(len, new), np.intp)
            self.values.add(members)
            self._members = np.append(self._members, self.values.of(members))
            self._owners = np.append(self._owners, np.arange(known, len(self.sets)).repeat(sizes))
            self._starts = np.append(self._starts, self._starts[-1] + sizes.cumsum())
        return self.values.texts

    def derived(self, derive: Callable[[str], T]) -> Derived[T]:
        return self._derived.setdefault(derive, Derived(self.names(), derive))

    def of_sets(self, derive: Callable[[str], Any]) -> NDArray[Any]:
        """By the codes in `rows`. For a fact with one value, that saves taking the sets apart."""
        return self._derived.setdefault(derive, Derived(self.sets.texts, derive)).as_array()

    def has(self, wanted: Sequence[bool] | Mask, rows: Ints) -> Mask:
        """Which of the rows have a value that is wanted. `wanted` goes with `names()`."""
        sets = np.zeros(len(self.sets), bool)
        sets[self._owners[np.asarray(wanted, bool)[self._members]]] = True
        return sets[self.rows[rows]]

    def count(self, rows: Ints) -> Ints:
        """How many of the rows have each value."""
        size = len(self.names())
        if len(rows) * 4 < len(self.sets):
            return np.bincount(self.pairs(rows)[1], minlength=size)
        per_set = np.bincount(self.rows[rows], minlength=len(self.sets))
        return np.bincount(self._members, per_set[self._owners], size).astype(np.intp)

    def pairs(self, rows: Ints) -> tuple[Ints, Ints]:
        """Each row, once for each of its values, and the codes of these."""
        self.names()
        sets = self.rows[rows]
        starts = self._starts[sets]
        sizes = self._starts[sets + 1] - starts
        at = np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)
        return rows.repeat(sizes), self._members[at]


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    return (
        array if len(array) == size else np.append(array, np.zeros(size - len(array), array.dtype))
    )

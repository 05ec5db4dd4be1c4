"""One text fact of every ad, coded as numbers so that NumPy can filter and count it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, compress, count
from typing import Any, Generic, TypeVar

import numpy as np
import orjson
from numpy.typing import NDArray

from observations.batching import batches
from observations.search.facts import SEPARATOR
from observations.search.snapshot import Arrays

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
T = TypeVar("T")

FEW_CODES = 6  # comparing with each of so few is quicker than a look-up


class Codes:
    """A number for each text, in the order of their first sight."""

    def __init__(self, saved: NDArray[np.uint8] | None = None) -> None:
        self._saved = saved

    @cached_property
    def texts(self) -> list[str]:
        """Read only when asked for: one search needs the texts of few columns."""
        saved, self._saved = self._saved, None
        return [] if saved is None else orjson.loads(saved.data)

    @cached_property
    def by_text(self) -> dict[str, int]:
        return dict(zip(self.texts, count()))

    def __len__(self) -> int:
        return len(self.texts)

    def of(self, texts: Sequence[str]) -> Ints:
        """A new text gets the next number."""
        codes = self.by_text
        new = [text for text in dict.fromkeys(texts) if text not in codes]
        codes.update(zip(new, count(len(codes))))
        self.texts.extend(new)
        return np.fromiter(map(codes.__getitem__, texts), np.int32, len(texts))

    def saved(self) -> NDArray[np.uint8]:
        return np.frombuffer(orjson.dumps(self.texts), np.uint8)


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
        self.rows: Ints = np.zeros(0, np.int32)
        self.sets, self.values = Codes(), Codes()
        # The values of set n are members[starts[n] : starts[n + 1]].
        self._members: Ints = np.zeros(0, np.int32)
        self._starts: Ints = np.zeros(1, np.intp)
        self._is_taken_apart = True
        self._derived: dict[Callable[[str], Any], Derived[Any]] = {}

    def put(self, size: int, at: Ints, texts: Sequence[str]) -> None:
        self.rows = grown(self.rows, size)
        self.rows[at] = self.sets.of(texts)
        self._is_taken_apart = False

    def saved(self, name: str) -> Arrays:
        self.names()
        parts = (self.rows, self._members, self._starts)
        return {
            f"{name}.sets": self.sets.saved(),
            f"{name}.values": self.values.saved(),
            **{f"{name}.{n}": part for n, part in enumerate(parts)},
        }

    def restore(self, name: str, saved: Arrays) -> None:
        self.sets, self.values = Codes(saved[f"{name}.sets"]), Codes(saved[f"{name}.values"])
        self.rows, self._members, self._starts = (saved[f"{name}.{n}"] for n in range(3))

    def names(self) -> list[str]:
        """Its values, by their codes. A set is taken apart only once something asks for this."""
        if not self._is_taken_apart:
            for texts in batches(self.sets.texts[len(self._starts) - 1 :], 20_000):
                new = [text.split(SEPARATOR) if text else [] for text in texts]
                members, sizes = list(chain.from_iterable(new)), np.fromiter(map(len, new), np.intp)
                self._members = np.append(self._members, self.values.of(members))
                self._starts = np.append(self._starts, self._starts[-1] + sizes.cumsum())
            self._is_taken_apart = True
        return self.values.texts

    def derived(self, derive: Callable[[str], T]) -> Derived[T]:
        return self._derived.setdefault(derive, Derived(self.names(), derive))

    def of_sets(self, derive: Callable[[str], Any]) -> NDArray[Any]:
        """By the codes in `rows`. For a fact with one value, that saves taking the sets apart."""
        return self._derived.setdefault(derive, Derived(self.sets.texts, derive)).as_array()

    def where(self, is_wanted: Callable[[str], bool], rows: Ints) -> Mask:
        return self.has(list(compress(count(), map(is_wanted, self.names()))), rows)

    def has(self, codes: Sequence[int] | Ints, rows: Ints) -> Mask:
        """Which of the rows have one of these values. A code is a place in `names()`."""
        if not len(codes):
            return np.zeros(len(rows), bool)
        self.names()  # takes new sets apart
        sets = np.zeros(len(self._starts), bool)
        if len(rows) * 32 < len(sets):
            owners, theirs = self.pairs(rows)
            sets[self.rows[owners[self._is_one_of(theirs, codes)]]] = True
        else:
            at = np.flatnonzero(self._is_one_of(self._members, codes))
            sets[self._starts.searchsorted(at, "right") - 1] = True
        return sets.take(self.rows[rows])

    def _is_one_of(self, members: Ints, codes: Sequence[int] | Ints) -> Mask:
        if len(codes) <= FEW_CODES:
            return np.asarray(np.any([members == int(code) for code in codes], axis=0))
        wanted = np.zeros(len(self.values), bool)
        wanted[codes] = True
        return wanted.take(members)

    def count(self, rows: Ints) -> Ints:
        """How many of the rows have each value."""
        size, sets = len(self.names()), len(self._starts) - 1
        if len(rows) * 4 < sets:
            return np.bincount(self.pairs(rows)[1], minlength=size)
        per_set = np.bincount(self.rows[rows], minlength=sets)
        weights = per_set.repeat(np.diff(self._starts))
        return np.bincount(self._members, weights, size).astype(np.intp)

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

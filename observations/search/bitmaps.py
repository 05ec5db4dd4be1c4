"""Which rows have certain terms, at one bit a row, and exact through any change.

A term, a prefix and a phrase are each a piece of an entry's terms: a needle. So the bits of an
entry that has changed are set from its terms alone, without the engine.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np
import orjson
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from observations.search.columns import Ints, Mask
from observations.search.snapshot import Arrays

Needles = tuple[str, ...]  # a row needs one of them
Bits = NDArray[np.uint8]

ROOM = 512  # bytes that a bitmap grows by


class Bitmaps:
    def __init__(self) -> None:
        self._lines: dict[Needles, int] = {}
        self._bits: Bits = np.zeros((0, 0), np.uint8)

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Needles]:
        return iter(self._lines)

    def __contains__(self, needles: Needles) -> bool:
        return needles in self._lines

    def rows(self, needles: Needles, size: int) -> Mask:
        return np.unpackbits(self._bits[self._lines[needles]], count=size).view(bool)

    def add(self, packed: Mapping[Needles, Bits]) -> None:
        self._make_room(max(map(len, packed.values()), default=0), len(packed))
        for needles, bits in packed.items():
            line = self._lines[needles] = len(self)
            self._bits[line, : len(bits)] = bits

    def put(self, size: int, at: Ints, texts: Sequence[str | None]) -> None:
        """The terms that these rows have now."""
        if not self:
            return
        finder = AhoCorasick([needle for needles in self._lines for needle in needles])
        lines = np.arange(len(self)).repeat([len(needles) for needles in self._lines])
        has = np.zeros((len(self), len(at)), np.uint8)
        for place, text in enumerate(texts):
            found = finder.find_matches_as_indexes(text or "", overlapping=True)
            has[lines[[needle for needle, _, _ in found]], place] = 1
        self._make_room(size // 8 + 1)
        for bit in range(8):  # in turn, since rows may share a byte
            theirs, flag = at % 8 == bit, np.uint8(128 >> bit)
            byte = at[theirs] // 8
            self._bits[:, byte] = self._bits[:, byte] & ~flag | has[:, theirs] * flag

    def saved(self) -> Arrays:
        needles = np.frombuffer(orjson.dumps(list(self._lines)), np.uint8)
        return {"needles": needles, "bits": self._bits}

    def restore(self, saved: Arrays) -> None:
        self._lines = dict(zip(map(tuple, orjson.loads(saved["needles"].data)), count()))
        self._bits = saved["bits"]

    def _make_room(self, width: int, more_lines: int = 0) -> None:
        wider = width + ROOM - self._bits.shape[1] if width > self._bits.shape[1] else 0
        if wider or more_lines:
            self._bits = np.pad(self._bits, [(0, more_lines), (0, wider)])

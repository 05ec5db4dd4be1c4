"""Put a page's words in the order in which a person reads them: columns whole, tables by row."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import mean
from typing import NamedTuple

FEWEST_COLUMN_LINES = 3
MOST_GUTTERS = 20  # that are tried for one block
LABEL_WORDS = 2  # on average
DATE_OR_LABEL = re.compile(r"\b(19|20)\d\d\b|:$|^\W$|^\d+[.)]$")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float
    order: int  # in the file

    @property
    def height(self) -> float:
        return self.bottom - self.top


Line = list[Word]


def in_reading_order(words: list[Word]) -> str:
    return "\n\n".join(map(_text, _blocks(_lines(words))))


def _lines(words: list[Word]) -> list[Line]:
    lines: list[Line] = []
    for word in sorted(words, key=lambda word: word.bottom):
        if not lines or word.bottom - lines[-1][0].bottom > word.height / 3:
            lines.append([])
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Cut at the longest gutter: what lies above it, its left, its right, and what lies below."""
    for start, end, x in sorted(_gutters(lines), key=lambda run: run[0] - run[1]):
        sides = [
            ([word for word in line if word.left < x], [word for word in line if word.left >= x])
            for line in lines[start:end]
        ]
        if _are_columns(sides):
            left, right = ([word for side in sides for word in side[n]] for n in (0, 1))
            for part in (lines[:start], _lines(left), _lines(right), lines[end:]):
                yield from _blocks(part)
            return
    if lines:
        yield lines


def _gutters(lines: list[Line]) -> Iterator[tuple[int, int, float]]:
    """Runs of lines that leave a strip free, just left of a place where many phrases begin."""
    starts = sorted(round(word.left) for line in lines for word in _phrase_starts(line))
    places = sorted(((len(list(same)), x) for x, same in groupby(starts)), reverse=True)
    for _, place in places[:MOST_GUTTERS]:
        x, start = place - 1, 0
        for is_free, run in groupby(lines, key=lambda line: _is_free(line, x)):
            end = start + len(list(run))
            if is_free and end - start >= FEWEST_COLUMN_LINES:
                yield start, end, x
            start = end


def _phrase_starts(line: Line) -> list[Word]:
    return [line[0], *(b for a, b in pairwise(line) if b.left - a.right > b.height * 0.8)]


def _is_free(line: Line, x: float) -> bool:
    return not any(word.left < x < word.right + word.height * 0.7 for word in line)


def _are_columns(sides: list[tuple[Line, Line]]) -> bool:
    left, right = ([side[n] for side in sides if side[n]] for n in (0, 1))
    if min(len(left), len(right)) < FEWEST_COLUMN_LINES:
        return False
    if left[-1][0].bottom < right[0][0].top or right[-1][0].bottom < left[0][0].top:
        return False  # one above the other
    rows = sum(bool(a and b) for a, b in sides)
    in_file = sorted((cell[0].order, n) for side in sides for n, cell in enumerate(side) if cell)
    is_written_by_row = sum(a[1] != b[1] for a, b in pairwise(in_file)) >= rows
    for cells in (left, right):
        # Dates or labels, each beside what it belongs to, make a table.
        is_dated = mean(bool(DATE_OR_LABEL.search(_joined(cell))) for cell in cells) > 0.5
        is_short = mean(map(len, cells)) <= LABEL_WORDS
        if rows >= 0.7 * len(cells) and (is_dated or (is_short and is_written_by_row)):
            return False
    return True


def _text(lines: list[Line]) -> str:
    parts = [_joined(lines[0])]
    for above, line in pairwise(lines):
        is_new_paragraph = line[0].top - above[0].bottom > line[0].height
        parts.append("\n" * is_new_paragraph + _joined(line))
    return "\n".join(parts)


def _joined(line: Line) -> str:
    # Pieces of one word touch, even where the file draws them out of order.
    gaps = ["", *(" " * (b.left - a.right > b.height / 10) for a, b in pairwise(line))]
    return "".join(gap + word.text for gap, word in zip(gaps, line, strict=True))

"""Which rows have an expression. The engine takes as long as its answer is, so long answers are
held as bitmaps: those of the commonest terms from the start, and others once they are asked for.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

import numpy as np

from observations.models import SearchText
from observations.search.bitmaps import Bitmaps, Bits, Needles
from observations.search.columns import Ints, Mask
from observations.search.engines import engine
from observations.search.expressions import AllOf, AnyOf, Expression, Term, terms_of
from observations.search.rows import Rows
from observations.search.snapshot import Arrays

COMMON = 2000  # hits
MOST_SURVEYED = 500
MOST_ASKED = 200
MOST_BEGUN = 3
SAMPLE = 500  # entries
GROWTH = 1.25  # of the table, from one survey to the next


class Postings:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._surveyed, self._asked = Bitmaps(), Bitmaps()
        self._size_at_survey = 0

    @property
    def has_bitmaps(self) -> bool:
        return bool(self._surveyed or self._asked)

    def having(self, expression: Expression) -> Mask:
        """The engine gets all parts without a surveyed term as one question."""
        if isinstance(expression, Term):
            return self._surveyed.rows((expression.needle,), len(self._rows))
        common = [part for part in expression.parts if self._has_a_surveyed_term(part)]
        found = list(map(self.having, common))
        if others := tuple(part for part in expression.parts if part not in common):
            found.append(self._having_rarer(type(expression)(others)))
        return reduce(np.logical_and if isinstance(expression, AllOf) else np.logical_or, found)

    def holding(self, sequences: Needles) -> Mask:
        """For a phrase."""
        if sequences not in self._asked:
            self._keep(sequences, self._mask(engine().find_holding(sequences)))
        return self._asked.rows(sequences, len(self._rows))

    def holding_among(self, sequences: Needles, few: Expression) -> Mask:
        """For a phrase in the rows that have an expression, so that the engine reads no other."""
        return self._mask(engine().find_holding(sequences, few))

    def put(self, at: Ints, texts: Sequence[str | None]) -> None:
        for bitmaps in (self._surveyed, self._asked):
            bitmaps.put(len(self._rows), at, texts)

    def survey(self) -> bool:
        """Says whether it was time for it. A wrong guess at what is common costs only time."""
        if len(self._rows) < max(COMMON, GROWTH * self._size_at_survey):
            return False
        packed: dict[Needles, Bits] = {}
        for term in _commonest(self._rows.ids):
            found = self.having(AnyOf((term,)))
            packed[(term.needle,)] = np.packbits(found)
        self._surveyed, self._size_at_survey = Bitmaps(), len(self._rows)
        self._surveyed.add(packed)
        return True

    def saved(self) -> Arrays:
        """Nothing of what was asked for: no query is stored."""
        return {"size_at_survey": np.array(self._size_at_survey), **self._surveyed.saved()}

    def restore(self, saved: Arrays) -> None:
        self._size_at_survey = int(saved["size_at_survey"])
        self._surveyed.restore(saved)

    def _has_a_surveyed_term(self, expression: Expression) -> bool:
        return any((term.needle,) in self._surveyed for term in terms_of(expression))

    def _having_rarer(self, expression: Expression) -> Mask:
        """Any one of several terms, as of a prefix, may still be in many rows."""
        while not isinstance(expression, Term) and len(expression.parts) == 1:
            expression = expression.parts[0]
        terms = tuple(terms_of(expression))
        if expression != AnyOf(terms):
            return self._mask(engine().find(expression))
        needles = tuple(term.needle for term in terms)
        if needles in self._asked:
            return self._asked.rows(needles, len(self._rows))
        # The engine need not list the rows of a common term that a prefix begins.
        begun = [Term(known.strip()) for [known] in self._surveyed if known.startswith(needles)]
        begun = begun[:MOST_BEGUN]
        found = self._mask(engine().find(expression, without=begun))
        for term in begun:
            found |= self.having(term)
        if np.count_nonzero(found) >= COMMON:
            self._keep(needles, found)
        return found

    def _mask(self, ids: str) -> Mask:
        found = np.zeros(len(self._rows), bool)
        found[self._rows.of(np.fromstring(ids, np.intp, sep=","))] = True
        return found

    def _keep(self, needles: Needles, found: Mask) -> None:
        if len(self._asked) >= MOST_ASKED:
            self._asked = Bitmaps()
        self._asked.add({needles: np.packbits(found)})


def _commonest(ids: Ints) -> list[Term]:
    sample = np.random.default_rng(0).choice(ids, min(SAMPLE, len(ids)), replace=False).tolist()
    uses = Counter[str]()
    for text in SearchText.objects.filter(entry__in=sample).values_list("terms", flat=True):
        uses.update(set(text.split()))
    least = COMMON * len(sample) / len(ids)
    return [Term(text) for text, count in uses.most_common(MOST_SURVEYED) if count >= least]

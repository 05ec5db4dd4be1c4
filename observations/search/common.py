"""Remember which rows have a common word. The engine takes as long as its answer is."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from observations.search.columns import Ints, Mask
from observations.search.engines import engine
from observations.search.expressions import Expression

if TYPE_CHECKING:
    from observations.search.table import Table

COMMON = 2000  # hits
REMEMBERED = 500  # answers, at one bit for each ad
FEW_CHANGES = 200  # entries; after more, asking anew is quicker


class Answer(NamedTuple):
    stamp: int  # the table's
    bits: np.ndarray


class CommonWords:
    """Exact: the engine is asked again about each entry that has changed since."""

    def __init__(self) -> None:
        self._answers: OrderedDict[str, Answer] = OrderedDict()

    def rows(self, table: "Table", expression: Expression, holding_one_of: Sequence[str]) -> Mask:
        def ask(among: Sequence[int] = ()) -> Ints:
            ids = engine().find(expression, holding_one_of, among)
            return table.rows_of(np.fromstring(ids, np.intp, sep=","))

        question, size = repr((expression, holding_one_of)), len(table.ids)
        old = self._answers.pop(question, None)
        changed = old and np.flatnonzero((table.stamps > old.stamp) | (table.stamps == 0))
        if old and changed is not None and len(changed) <= FEW_CHANGES:
            found = np.unpackbits(old.bits, count=size).view(bool)
            if len(changed):
                found[changed] = False
                found[ask(table.ids[changed].tolist())] = True
        else:
            found = np.zeros(size, bool)
            found[ask()] = True
        if np.count_nonzero(found) >= COMMON:
            self._answers[question] = Answer(table.stamp, np.packbits(found))
            if len(self._answers) > REMEMBERED:
                self._answers.popitem(last=False)
        return found

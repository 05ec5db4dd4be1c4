"""Which row of the table each entry has. A new entry gets the next one."""

import numpy as np

from observations.search.columns import Ints, Mask


class Rows:
    def __init__(self) -> None:
        self.set(np.zeros(0, np.intp))

    def __len__(self) -> int:
        return len(self.ids)

    def set(self, ids: Ints) -> None:
        self.ids, self._by_id = ids, ids.argsort(kind="stable")
        self._sorted_ids = ids[self._by_id]

    def place(self, ids: Ints) -> Ints:
        if len(new := ids[~self._look_up(ids)[1]]):
            self.set(np.append(self.ids, new))
        return self._by_id[self._look_up(ids)[0]]

    def of(self, ids: Ints) -> Ints:
        """In the order of the ids' values. An entry that has no row yet is left out."""
        at, is_known = self._look_up(np.sort(ids))
        return self._by_id[at[is_known]]

    def _look_up(self, ids: Ints) -> tuple[Ints, Mask]:
        if not len(self):
            return np.zeros(len(ids), np.intp), np.zeros(len(ids), bool)
        at = self._sorted_ids.searchsorted(ids).clip(max=len(self) - 1)
        return at, self._sorted_ids[at] == ids

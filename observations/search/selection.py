"""The rows that a text and its filters select."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from django.utils import timezone

from observations.batching import batches
from observations.models import Ad, SearchEntry
from observations.search.columns import Ints
from observations.search.filters import passes
from observations.search.matching import TextMatch
from observations.search.query import Filters
from observations.search.table import Table, current_table
from observations.shape import Json, public_ads


class Selection:
    """`as_of` hides what was found or closed after that moment, so that pages do not shift.

    Only a caller that shows the corrections may ask for them.
    """

    def __init__(
        self, table: Table, filters: Filters, as_of: float | None = None, *, corrects: bool = False
    ) -> None:
        self.table, self.text = table, TextMatch(table, filters.q, corrects=corrects)
        # Another machine's clock may be ahead.
        self.now = max(timezone.now().timestamp(), table.latest) if as_of is None else as_of
        self._filters = filters
        self._select(self.text.rows)

    def widen(self, more: Ints) -> None:
        """By rows that lack the words. Status and filters hold for them too."""
        self._select(np.union1d(self.text.rows, more))

    def _select(self, rows: Ints) -> None:
        numbers, status = self.table.numbers, self._filters.status
        is_shown = (numbers["first_seen"][rows] <= self.now) & (numbers["is_superseded"][rows] == 0)
        if status != "all":
            is_shown &= (numbers["closed"][rows] <= self.now) == (status == "closed")
        self.unfiltered = rows[is_shown]
        self.passes = dict(passes(self.table, self._filters, self.unfiltered, self.now))
        self.rows = self.rows_without("")

    def rows_without(self, ignored_filter: str) -> Ints:
        masks = [mask for name, mask in self.passes.items() if name != ignored_filter]
        rows: Ints = self.unfiltered[np.all(masks, axis=0)] if masks else self.unfiltered
        return rows


def selected_ads(filters: Filters) -> Iterator[Json]:
    """Every ad that is selected, not one for each role. Raises BadQuery before the first."""
    with current_table() as table:
        entries = np.sort(table.ids[Selection(table, filters).rows]).tolist()
    return chain.from_iterable(map(_ads_of, batches(entries)))


def _ads_of(entries: list[int]) -> Iterator[Json]:
    ad_ids = SearchEntry.objects.filter(id__in=entries).values("ad")
    return public_ads(Ad.objects.filter(id__in=ad_ids).order_by("id"))

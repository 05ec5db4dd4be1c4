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
    """`as_of` hides what was found or closed after that moment, so that pages do not shift."""

    def __init__(self, table: Table, filters: Filters, as_of: float | None = None) -> None:
        self.table, self.text = table, TextMatch(table, filters.q)
        first_seen, closed = table.numbers["first_seen"], table.numbers["closed"]
        # Another machine's clock may be ahead.
        latest = max(first_seen.max(initial=0), np.fmax.reduce(closed, initial=0))
        self.now = max(timezone.now().timestamp(), float(latest)) if as_of is None else as_of
        is_shown = (first_seen <= self.now) & (table.numbers["is_superseded"] == 0)
        if filters.status != "all":
            is_shown &= (closed <= self.now) == (filters.status == "closed")
        self._filters, self._is_shown = filters, is_shown
        self._select(self.text.rows)

    def widen(self, more: Ints) -> None:
        """By rows that lack the words. Status and filters hold for them too."""
        self._select(np.union1d(self.text.rows, more))

    def _select(self, rows: Ints) -> None:
        self.unfiltered = rows[self._is_shown[rows]]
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

"""Hits that lack the query's words: those near in meaning, and the other ads of a hit's role."""

from typing import TYPE_CHECKING

import numpy as np

from observations.search.columns import Floats
from observations.search.query import Query
from observations.search.ranking import Features, features_of
from observations.search.selection import Selection
from observations.search.table import Table

if TYPE_CHECKING:
    from scraping.fetch.services.embedders import Vectors

MEANING = 10.0  # for the nearest ad: as much as a title that has every word
INHERITED = 0.8  # of the score of the role's best ad with the words


class Widening:
    """It is made before the table is taken, since an embedder may be slow."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.vector: Vectors | None = None
        if query.mode == "hybrid":
            from observations.semantic.recall import vector_of_query

            self.vector = vector_of_query(query.q)

    def select(self, table: Table, as_of: float | None) -> tuple[Selection, Features]:
        """The selection, and the features that this adds for its rows."""
        selection = Selection(table, self.query, as_of, corrects=True)
        if self.query.mode == "text" or not selection.text.wishes:
            return selection, {}
        added = {"role": _inherited(selection)}
        is_added = added["role"] > 0
        if self.vector is not None:
            added["meaning"] = self._meaning(selection, self.vector)
            if not any(wish.is_phrase for wish in selection.text.wishes):  # quotes mean "exactly"
                is_added |= added["meaning"] > 0
        selection.widen(np.flatnonzero(is_added & selection.text.is_allowed))
        return selection, {name: scores[selection.rows] for name, scores in added.items()}

    def _meaning(self, selection: Selection, vector: "Vectors") -> Floats:
        """The nearest are sought among the ads that pass the filters, not among all."""
        from observations.semantic.recall import closeness

        table, scores = selection.table, np.zeros(len(selection.table.ids))
        rows = Selection(table, self.query.model_copy(update={"q": ""}), selection.now).rows
        rows = rows[selection.text.is_allowed[rows]]
        scores[rows] = MEANING * closeness(table, vector, rows)
        return scores


def _inherited(selection: Selection) -> Floats:
    """By row of the table; 0 for an ad that has the words itself."""
    table, having = selection.table, selection.unfiltered
    best = np.zeros(table.roles.max(initial=0) + 1)
    own = np.sum(list(features_of(selection.text, having, selection.now).values()), axis=0)
    np.maximum.at(best, table.roles[having], own)
    scores = INHERITED * best[table.roles]
    scores[having] = 0
    return scores

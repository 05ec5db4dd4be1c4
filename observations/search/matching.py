"""Which rows of the table a query's text finds."""

from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from observations.search.columns import Ints, Mask
from observations.search.engines import engine
from observations.search.expressions import AllOf, AnyOf, expression_of, sequences_of
from observations.search.query import BadQuery
from observations.search.spelling import near_words
from observations.search.syntax import Wish, parse
from observations.search.table import Table

MAX_WORDS = 32


class TextMatch:
    def __init__(self, table: Table, text: str, *, corrects: bool) -> None:
        self.table, self.parsed = table, parse(text)
        if sum(len(wish.words) for wish in (*self.wishes, *self.parsed.unwanted)) > MAX_WORDS:
            raise BadQuery(f"q: a query has at most {MAX_WORDS} words")
        self.corrections: dict[str, str] = {}
        found = self._wanted()
        if corrects and not found.any() and self._correct():
            found = self._wanted()
        for wish in self.parsed.unwanted:
            found = found & ~self._having(wish, among=found)
        self.rows: Ints = np.flatnonzero(found)

    @cached_property
    def is_allowed(self) -> Mask:
        """By row of the table, hit or not: it has nothing that is excluded."""
        is_allowed = np.ones(len(self.table.ids), bool)
        for wish in self.parsed.unwanted:
            is_allowed &= ~self._having(wish)
        return is_allowed

    @property
    def wishes(self) -> list[Wish]:
        return [wish for choices in self.parsed.wanted for wish in choices]

    def _everything(self) -> AllOf:
        return AllOf(tuple(AnyOf(tuple(map(expression_of, c))) for c in self.parsed.wanted))

    def _wanted(self) -> Mask:
        if not self.parsed.wanted:
            return np.full(len(self.table.ids), not self.parsed.is_void)
        if len(self.wishes) == 1:
            return self._having(self.wishes[0])
        found = self._once(self.table.postings.having, self._everything())
        for choices in self.parsed.wanted:
            if any(wish.is_phrase for wish in choices):
                found = found & np.any([self._having(w, among=found) for w in choices], axis=0)
        return found

    def _having(self, wish: Wish, among: Mask | None = None) -> Mask:
        """`among` are rows with the wanted words. Outside them, the answer may be incomplete."""
        if not wish.is_phrase:
            return self._having_words(wish)
        postings, sequences = self.table.postings, sequences_of(wish)
        # The answer for all rows is kept, which is worth reading twice as many.
        if among is not None and self.wishes and self._having_words(wish).sum() > 2 * among.sum():
            return self._once(postings.holding_among, sequences, self._everything())
        return postings.holding(sequences)

    def _having_words(self, wish: Wish) -> Mask:
        return self._once(self.table.postings.having, expression_of(wish))

    def _once(self, look_up: Callable[..., Mask], *question: Hashable) -> Mask:
        answers = self.table.answers
        assert answers is not None
        if question not in answers:
            answers[question] = look_up(*question)
        return answers[question]

    def _correct(self) -> bool:
        """Only a word that no ad has is taken for a typo, and never one in a phrase or a prefix."""
        for choices in self.parsed.wanted:
            for place, wish in enumerate(choices):
                if not (wish.is_phrase or wish.is_prefix):
                    choices[place] = Wish(tuple(map(self._corrected, wish.words)))
        return bool(self.corrections)

    def _corrected(self, word: str) -> str:
        if not self._is_known(word):
            for better in filter(self._is_known, near_words(self.table, word)):
                return self.corrections.setdefault(word, better)
        return word

    def _is_known(self, word: str) -> bool:
        return engine().has(expression_of(Wish((word,))))

"""The words of an ad's text around the first mention of what was asked for."""

import re
from itertools import groupby, pairwise
from operator import itemgetter

from typing_extensions import TypedDict

from observations.search.analyser import terms_of_each, text_terms
from observations.search.expressions import Term

LENGTH = 32  # words
LEAD = 6


class Piece(TypedDict):
    """Plain text, never markup."""

    text: str
    matches: bool


class Highlighter:
    def __init__(self, terms: list[Term]) -> None:
        wanted = sorted({term.text if term.is_prefix else f"{term.text} " for term in terms})
        self.find = re.compile(rf"\b(?:{'|'.join(wanted)})").search if wanted else None

    def snippet(self, text: str, language: str) -> list[Piece]:
        lines = text.split("\n") if self.find else []
        first = next((n for n in lines if self.find and self.find(text_terms(n, language))), "")
        start = text.find(first)
        words = text[start : start + len(first) + 20 * LENGTH].removeprefix("- ").split()
        marks = self._marks(words[: first.count(" ") + 1], language)
        at = marks.index(True) if True in marks else 0
        skipped = at - LEAD if at > 2 * LEAD else 0
        shown = words[skipped : skipped + LENGTH]
        before, after = ["…"] * bool(skipped), ["…"] * (len(words) > skipped + LENGTH)
        return self.marked(" ".join([*before, *shown, *after]), language)

    def marked(self, text: str, language: str) -> list[Piece]:
        words = text.split()
        runs = groupby(zip(words, self._marks(words, language), strict=True), itemgetter(1))
        pieces: list[Piece] = [
            {"text": " ".join(word for word, _ in run), "matches": matches} for matches, run in runs
        ]
        for left, right in pairwise(pieces):  # the space between two goes to the plain one
            if left["matches"]:
                right["text"] = f" {right['text']}"
            else:
                left["text"] += " "
        return pieces

    def _marks(self, words: list[str], language: str) -> list[bool]:
        if self.find is None:
            return [False] * len(words)
        return list(map(bool, map(self.find, terms_of_each(words, language))))

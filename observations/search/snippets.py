"""The words of an ad's text around the first mention of what was asked for."""

import re
from itertools import groupby, pairwise
from operator import itemgetter

from typing_extensions import TypedDict

from observations.search.analyser import terms_of_spelling
from observations.search.expressions import Term
from observations.search.words import MAY_BE_SPELT_OUT, fold

LENGTH = 32  # words
LEAD = 6
SPELT_OUT = re.compile(MAY_BE_SPELT_OUT)


class Piece(TypedDict):
    """Plain text, never markup."""

    text: str
    matches: bool


class Highlighter:
    """Stemming is dear, so only a word that holds the first letters of a stem is analysed."""

    def __init__(self, terms: list[Term]) -> None:
        self.wanted = tuple({term.needle for term in terms})
        stems = {_roughly(term.text[1:]) for term in terms}
        self.starts = {stem[: 4 if len(stem) > 7 else 3] for stem in stems}

    def snippet(self, text: str, language: str) -> list[Piece]:
        start, at = self._first_mention(text, language) if self.wanted else (0, 0)
        words = text[start:].removeprefix("- ").split(maxsplit=at + LENGTH + 1)
        skipped = at - LEAD if at > 2 * LEAD else 0
        shown = words[skipped : skipped + LENGTH]
        before, after = ["…"] * bool(skipped), ["…"] * (len(words) > skipped + LENGTH)
        return self.marked(" ".join([*before, *shown, *after]), language)

    def marked(self, text: str, language: str) -> list[Piece]:
        words = text.split()
        mentions = self._mentions(words, language)
        runs = groupby(((word, at in mentions) for at, word in enumerate(words)), itemgetter(1))
        pieces: list[Piece] = [
            {"text": " ".join([word for word, _ in run]), "matches": matches}
            for matches, run in runs
        ]
        for left, right in pairwise(pieces):  # the space between two goes to the plain one
            if left["matches"]:
                right["text"] = f" {right['text']}"
            else:
                left["text"] += " "
        return pieces

    def _first_mention(self, text: str, language: str) -> tuple[int, int]:
        """Where its line starts, and which word of that line it is."""
        start = 0
        for line, rough in zip(text.split("\n"), _roughly(text).split("\n"), strict=True):
            words = line.removeprefix("- ").split() if self._starts_in(rough) else []
            if words and (mentions := self._mentions(words, language)):
                return start, min(mentions)
            start += len(line) + 1
        return 0, 0

    def _mentions(self, words: list[str], language: str) -> set[int]:
        """The places of the words that were asked for."""
        rough = _roughly("\n".join(words))
        starts, spellings = self._starts_in(rough), rough.split("\n")
        suspects = {at for start in starts for at, word in enumerate(spellings) if start in word}
        return {at for at in suspects if self._is_wanted(words[at], language)}

    def _starts_in(self, rough: str) -> set[str]:
        spelt_out = SPELT_OUT.findall(rough) if self.wanted else ()
        return {*filter(rough.__contains__, self.starts), *spelt_out}

    def _is_wanted(self, spelling: str, language: str) -> bool:
        return any(map(f" {terms_of_spelling(spelling, language)}".__contains__, self.wanted))


def _roughly(text: str) -> str:
    return fold(text).replace("ue", "u").replace("ae", "a").replace("oe", "o")

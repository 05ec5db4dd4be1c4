"""Text as the rules see it: folded once, with every character still in its place."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TypeVar

from scraping.contract.vocabulary import Claim

Cell = TypeVar("Cell")

MAX_QUOTE = 500
REACH = 250  # a sentence is cut this far from its cue, so that time stays linear
MAX_HEADING = 90
DIGIT = re.compile("[0-9]")
# It begins with the rare marks, not with the space before a bullet, so that `re` can skip to them.
# Before a figure, a full stop ends the sentence only after a long word or capitals, as in "EU".
STOP = re.compile(
    r"[.!?•|](?:(?<= [•|]) |(?<![•|])"
    r"(?:[\"»”)]? (?=[^a-zà-ÿ0-9€$£(+–-])|(?=[A-ZÄÖÜ][a-zäöü]{2})|(?<=[a-z].)(?=- )"
    r"|(?<=[a-zà-ÿ]{5}\.) (?=[0-9])|(?<=[a-zà-ÿ]{4}\.) (?=[€$£])"
    r"|(?<=[A-Z]{2}\.)(?<!CHF\.|EUR\.|USD\.|GBP\.|RAL\.) (?=[0-9€$£])))"
)
NO_STOP = re.compile(  # abbreviations, and ordinals such as "13. Monatslohn"
    r"(?:\b(?:[a-z]|s?frs?|ca|mind?|max|in[ck]l|ex[ck]l|zzgl|bzw|ggf|evtl?|approx|env|mtl|std|tsd"
    r"|mio|sr|jr|dr|st|dipl|eidg|resp|gem|lt|jahrl|monatl|vs|jan|feb|aug|sept?|o[ck]t|nov|de[cz])"
    r"|(?:^|[ (\n])\d\d?)$"
)
# Characters outside Windows-1252 that a rule needs. All other such characters become "?".
STAND_INS = {"‐": "-", "‑": "-", "‒": "-", "−": "-", "ʼ": "'", "′": "'", "ł": "l", "č": "c"}
PLAIN_MARKS = dict(zip("’‘`´–—“”„ßøœæ", "''''--\"\"\"sooa", strict=True))


def _plain(character: str) -> str:
    letter = unicodedata.normalize("NFD", character.lower())[0]
    return PLAIN_MARKS.get(letter, letter)


_PLAIN = "".join(map(_plain, bytes(range(256)).decode("cp1252", "replace")))
FOLD = _PLAIN.encode("cp1252", "replace")
WORDS = bytes(ord(c) if c.isascii() and (c.isalnum() or c in "%+#") else 32 for c in _PLAIN)


def words_of(text: str) -> bytes:
    return _encoded(text).translate(WORDS)


def _encoded(text: str) -> bytes:
    if text.isascii():
        return text.encode()
    for character, stand_in in STAND_INS.items():
        text = text.replace(character, stand_in)
    return text.encode("cp1252", "replace")


def _decoded(encoded: bytes) -> str:
    return encoded.decode() if encoded.isascii() else encoded.decode("cp1252")


class Passage:
    """`text`, `folded` and `words` have the same length, so one offset serves all three.

    `folded` is in lower case, without accents (ß is one s), with plain dashes and apostrophes.
    `words` is its letters, digits and `%+#` as ASCII bytes, with a space for all else.
    `padded` is those with a space at each end, in which terms are looked for. For `bytes` the
    automaton would hand over the GIL at each short search, which costs threads 60% more CPU.
    """

    __slots__ = ("folded", "padded", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = text
        encoded = _encoded(text)
        self.folded = _decoded(encoded.translate(FOLD))
        self.words = encoded.translate(WORDS)
        self.padded = bytearray(b" %b " % self.words)

    def claim(self, cell: Cell, start: int = 0, end: int = MAX_QUOTE) -> Claim[Cell]:
        """A value that the words from `start` to `end` state."""
        quote = self.text[start : min(end, start + MAX_QUOTE)].strip()
        return {"cell": cell, "method": "rule", "quote": quote}

    def sentences(self, cues: Iterable[int], with_digit: bool = False) -> Iterator["Sentence"]:
        """Each sentence that holds one of these ascending offsets, once.

        `with_digit` passes over the lines that have none, which is quicker than cutting them.
        """
        text, reached = self.text, 0
        for cue in cues:
            if cue < reached:
                continue
            start = cue - REACH if cue - REACH > reached else reached
            start = text.rfind("\n", start, cue) + 1 or start
            if (end := text.find("\n", cue + 1, cue + REACH)) < 0:
                end = cue + REACH
            if not with_digit or DIGIT.search(text, start, end):
                start, reached = self._between_stops(cue, start, end)
                yield Sentence(self, start, reached)

    def offsets(self, *marks: str) -> list[int]:
        found = []
        for mark in marks:
            at = -1
            while (at := self.text.find(mark, at + 1)) >= 0:
                found.append(at)
        return found

    def count_words(self, start: int = 0, end: int | None = None) -> int:
        return len(self.words[start:end].split())

    def _between_stops(self, cue: int, start: int, end: int) -> tuple[int, int]:
        text = self.text
        for stop in STOP.finditer(text, start, end):
            at = stop.start() - (stop[0][0] in "•|")
            if text[at] == "." and NO_STOP.search(self.folded, max(0, at - 7), at):
                continue
            if at >= cue:
                return start, at + 1
            start = min(stop.end(), cue)
        return start, end


class Sentence(Passage):
    __slots__ = ("start", "whole")

    def __init__(self, whole: Passage, start: int, end: int) -> None:
        self.whole, self.start = whole, start
        self.text = whole.text[start:end]
        self.folded = whole.folded[start:end]
        self.words = whole.words[start:end]
        self.padded = bytearray(b" %b " % self.words)

    def previous(self) -> "Sentence | None":
        return next(self.whole.sentences([self.start - 2])) if self.start > 1 else None

    def with_next(self) -> "Sentence":
        if (after := self.start + len(self.text) + 1) >= len(self.whole.text):
            return self
        following = next(self.whole.sentences([after]))
        return Sentence(self.whole, self.start, following.start + len(following.text))

    def under_heading(self, shorter_than: int) -> "Sentence":
        """With the heading above, if this is short: "Salary range" over "CHF 90'000"."""
        text, start = self.whole.text, self.start
        if len(self.text) >= shorter_than or not start or text[start - 1] != "\n":
            return self
        above = text.rfind("\n", max(0, start - MAX_HEADING), start - 1) + 1
        if start - above > MAX_HEADING or text[above] == "-" or text[start - 2] in ".!?":
            return self
        return Sentence(self.whole, above, start + len(self.text))

"""Text as the rules see it: folded once, with every character still in its place."""

import unicodedata
from typing import TypeVar

from scraping.contract.vocabulary import Claim

Cell = TypeVar("Cell")

MAX_QUOTE = 300
# Characters outside Windows-1252 that a rule needs. All other such characters become "?".
STAND_INS = {"‐": "-", "‑": "-", "‒": "-", "−": "-", "ʼ": "'", "′": "'", "ł": "l", "č": "c"}
PLAIN_MARKS = dict(zip("’‘`´–—“”„ßøœæ", "''''--\"\"\"sooa", strict=True))


def _plain(character: str) -> str:
    letter = unicodedata.normalize("NFD", character.lower())[0]
    return PLAIN_MARKS.get(letter, letter)


_PLAIN = "".join(map(_plain, bytes(range(256)).decode("cp1252", "replace")))
FOLD = _PLAIN.encode("cp1252", "replace")
WORDS = bytes(ord(c) if c.isascii() and (c.isalnum() or c in "%+#") else 32 for c in _PLAIN)


class Passage:
    """`text`, `folded` and `words` have the same length, so one offset serves all three.

    `folded` is in lower case, without accents (ß is one s), with plain dashes and apostrophes.
    `words` is its letters, digits and `%+#` as ASCII bytes, with a space for all else.
    """

    __slots__ = ("folded", "text", "words")

    def __init__(self, text: str) -> None:
        self.text = text
        try:
            encoded = text.encode("cp1252")
        except UnicodeEncodeError:
            for character, stand_in in STAND_INS.items():
                text = text.replace(character, stand_in)
            encoded = text.encode("cp1252", "replace")
        self.folded = encoded.translate(FOLD).decode("cp1252")
        self.words = encoded.translate(WORDS)

    def claim(self, cell: Cell, start: int = 0, end: int = MAX_QUOTE) -> Claim[Cell]:
        """A value that the words from `start` to `end` state."""
        quote = self.text[start : min(end, start + MAX_QUOTE)].strip()
        return {"cell": cell, "method": "rule", "quote": quote}

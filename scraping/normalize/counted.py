"""Patterns that begin with a number, in digits or in words."""

import re
from collections.abc import Iterable, Iterator
from string import digits

from ahocorasick_rs import BytesAhoCorasick

from scraping.normalize.passage import Passage, words_of


class Counted:
    """`re` would try such a pattern at every letter. This tries it only where a number begins."""

    def __init__(self, pattern: str, number_words: Iterable[str]) -> None:
        self.pattern = re.compile(pattern)
        words = [f"{gap}{word}" for word in number_words for gap in " %+#"]
        self._beginnings = BytesAhoCorasick(map(words_of, (*digits, *words)))

    def finditer(self, line: Passage) -> Iterator[re.Match[str]]:
        """The matches in its folded text."""
        found = self._beginnings.find_matches_as_indexes(line.padded, overlapping=True)
        reached = 0
        # Offsets in `padded` are one ahead, which the gap before a word makes up for.
        for start in sorted([at - (which < len(digits)) for which, at, _ in found]):
            if start >= reached and (match := self.pattern.match(line.folded, start)):
                reached = match.end()
                yield match

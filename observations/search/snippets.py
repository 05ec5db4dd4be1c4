"""The words of an ad's text around the first mention of what was asked for."""

from typing_extensions import TypedDict

from observations.search.analyser import text_terms
from observations.search.expressions import Term

LENGTH = 32  # words
LEAD = 6


class Piece(TypedDict):
    """Plain text, never markup."""

    text: str
    matches: bool


class Highlighter:
    def __init__(self, terms: list[Term]) -> None:
        self.needles = sorted({f" {term.text}{'' if term.is_prefix else ' '}" for term in terms})

    def snippet(self, text: str, language: str) -> list[Piece]:
        first = next((line for line in text.split("\n") if self._mentions(line, language)), "")
        start = max(text.find(first), 0)
        words = text[start : start + len(first) + 20 * LENGTH].removeprefix("- ").split()
        at = next(
            (n for n, word in enumerate(words) if first and self._mentions(word, language)), 0
        )
        skipped = at - LEAD if at > 2 * LEAD else 0
        shown = words[skipped : skipped + LENGTH]
        before, after = ["…"] * bool(skipped), ["…"] * (len(words) > skipped + LENGTH)
        return self.marked(" ".join([*before, *shown, *after]), language)

    def marked(self, text: str, language: str) -> list[Piece]:
        pieces: list[Piece] = []
        for number, word in enumerate(text.split()):
            for part, matches in (
                (" " * bool(number), False),
                (word, self._mentions(word, language)),
            ):
                if pieces and pieces[-1]["matches"] == matches:
                    pieces[-1]["text"] += part
                elif part:
                    pieces.append({"text": part, "matches": matches})
        return pieces

    def _mentions(self, text: str, language: str) -> bool:
        if not self.needles:
            return False
        return any(map(f" {text_terms(text, language)}".__contains__, self.needles))

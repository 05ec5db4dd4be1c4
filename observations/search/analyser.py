"""The terms under which an ad is found. Both engines index these, and nothing of their own.

A term is a stem behind the letter of its language, so that the Italian stem of `Scala` never meets
the French one of `scale`. A digit before that marks a term of the title, or of a name.
"""

from collections.abc import Callable
from enum import StrEnum

from observations.search.compounds import part_stems
from observations.search.words import LANGUAGES, WRITTEN_APART, stem, telling_words

PUNCTUATION = ".,:;!?)"


class Field(StrEnum):
    TEXT = ""
    TITLE = "1"
    NAMES = "2"  # the company and the places


class Memo(dict[str, str]):
    """Nearly every word of an ad was seen before, and so were an employer's usual paragraphs."""

    def __init__(self, analyse: Callable[[str], str], most: int, longest: int) -> None:
        self.analyse, self.most, self.longest = analyse, most, longest

    def __missing__(self, text: str) -> str:
        if len(self) >= self.most:
            self.clear()
        terms = self.analyse(text)
        if len(text) <= self.longest:
            self[text] = terms
        return terms

    def terms(self, texts: list[str]) -> str:
        return "".join(map(self.__getitem__, texts))


class Analyser:
    def __init__(self, language: str, stems_of: Callable[[str, str], list[str]]) -> None:
        self.language, self.stems_of = language, stems_of
        self.by_spelling = Memo(self._analyse, most=200_000, longest=100)
        self.by_line = Memo(self._analyse_line, most=5000, longest=1000)
        mark = language[0]
        self.joins = [(f" {mark}{a} {mark}{b} ", f" {mark}{a}{b} ") for a, b in WRITTEN_APART]

    def _analyse_line(self, line: str) -> str:
        return self._joined(self.by_spelling.terms(line.split()))

    def _analyse(self, spelling: str) -> str:
        if (bare := spelling.rstrip(PUNCTUATION).lower()) != spelling:
            return self.by_spelling[bare]
        stems = [s for word in telling_words(spelling) for s in self.stems_of(word, self.language)]
        terms = "".join([f"{self.language[0]}{found} " for found in stems])
        return self._joined(terms) if len(stems) > 1 else terms

    def _joined(self, terms: str) -> str:
        terms = f" {terms}"
        for apart, joined in self.joins:
            terms = terms.replace(apart, joined)
        return terms[1:]


_STEMS = {name: Analyser(name, lambda word, language: [stem(word, language)]) for name in LANGUAGES}
_PARTS = Analyser("de", lambda word, _: part_stems(word))


def text_terms(text: str, language: str, *, compounds: bool = False) -> str:
    """In the text's order, each followed by a space. The parts of compounds come last."""
    lines = text.split("\n")
    terms = _STEMS.get(language, _STEMS["en"]).by_line.terms(lines)
    return f"{terms} {_PARTS.by_line.terms(lines)}" if compounds or language == "de" else terms


def terms_of_spelling(spelling: str, language: str) -> str:
    return _STEMS.get(language, _STEMS["en"]).by_spelling[spelling] + _PARTS.by_spelling[spelling]


def heading_terms(lines: list[str], language: str) -> str:
    """Of a title, or of names. No phrase spans the two spaces between lines."""
    # A German title often stands over an English text.
    return "".join([f"{text_terms(line, language, compounds=True)} " for line in lines])


def marked(terms: str, field: Field) -> list[str]:
    return [field.value + term for term in terms.split()]


def spellings_of(word: str) -> list[str]:
    """A query's language is unknown, so its word stands for one term in each."""
    return [language[0] + stem(word, language) for language in LANGUAGES]

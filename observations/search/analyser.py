"""The terms under which an ad is found. Both engines index these, and nothing of their own.

A term is a stem behind the letter of its language, so that the Italian stem of `Scala` never meets
the French one of `scale`. A digit before that marks a term of the title, or of a name.
"""

from collections.abc import Callable
from enum import StrEnum

from observations.search.compounds import part_stems
from observations.search.words import LANGUAGES, stem, telling_words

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


def _by_line(stems_of: Callable[[str], list[str]], language: str) -> Memo:
    def analyse(spelling: str) -> str:
        if (bare := spelling.rstrip(PUNCTUATION).lower()) != spelling:
            return by_spelling[bare]
        stems = [found for word in telling_words(spelling) for found in stems_of(word)]
        return "".join([f"{language[0]}{found} " for found in stems])

    by_spelling = Memo(analyse, most=200_000, longest=100)
    return Memo(lambda line: by_spelling.terms(line.split()), most=5000, longest=1000)


def _stems_in(language: str) -> Memo:
    return _by_line(lambda word: [stem(word, language)], language)


_STEMS = {language: _stems_in(language) for language in LANGUAGES}
_PARTS = _by_line(part_stems, "de")


def text_terms(text: str, language: str, *, compounds: bool = False) -> str:
    """In the text's order, each followed by a space. The parts of compounds come last."""
    lines = text.split("\n")
    terms = _STEMS.get(language, _STEMS["en"]).terms(lines)
    return f"{terms} {_PARTS.terms(lines)}" if compounds or language == "de" else terms


def field_terms(field: Field, lines: list[str], language: str) -> str:
    """Once as part of the text, and once marked. No phrase spans the two spaces between lines."""
    # A German title often stands over an English text.
    terms = " ".join([text_terms(line, language, compounds=True) for line in lines])
    return f"{terms} {''.join([f'{field}{term} ' for term in terms.split()])} "


def spellings_of(word: str) -> list[str]:
    """A query's language is unknown, so its word stands for one term in each."""
    return [language[0] + stem(word, language) for language in LANGUAGES]

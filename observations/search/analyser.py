"""The terms under which an ad is found. Both engines index these, and nothing of their own.

A term is a stem behind the letter of its language, so that the Italian stem of `Scala` never meets
the French one of `scale`. A digit before that marks a term of the title, or of a name.
"""

from collections.abc import Callable
from enum import StrEnum

from observations.search.compounds import part_stems
from observations.search.words import LANGUAGES, stem, telling_words

MOST_REMEMBERED = 200_000
PUNCTUATION = ".,:;!?)"


class Field(StrEnum):
    TEXT = ""
    TITLE = "1"
    NAMES = "2"  # the company and the places


class Memo(dict[str, str]):
    """Terms by spelling. Nearly every word of an ad was seen before, and costs one look-up."""

    def __init__(self, analyse: Callable[[str], list[str]], language: str) -> None:
        self.analyse, self.letter = analyse, language[0]

    def __missing__(self, spelling: str) -> str:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        if (bare := spelling.rstrip(PUNCTUATION).lower()) != spelling:
            terms = self[bare]
        else:
            stems = [found for word in telling_words(spelling) for found in self.analyse(word)]
            terms = "".join([f"{self.letter}{found} " for found in stems])
        if len(spelling) < 100:
            self[spelling] = terms
        return terms

    def terms(self, spellings: list[str]) -> str:
        return "".join(map(self.__getitem__, spellings))


def _stems_in(language: str) -> Memo:
    return Memo(lambda word: [stem(word, language)], language)


_STEMS = {language: _stems_in(language) for language in LANGUAGES}
_PARTS = Memo(part_stems, "de")


def text_terms(text: str, language: str, *, compounds: bool = False) -> str:
    """In the text's order, each followed by a space. The parts of compounds come last."""
    spellings = text.split()
    terms = _STEMS.get(language, _STEMS["en"]).terms(spellings)
    return f"{terms} {_PARTS.terms(spellings)}" if compounds or language == "de" else terms


def field_terms(field: Field, lines: list[str], language: str) -> str:
    """Once as part of the text, and once marked. No phrase spans the two spaces between lines."""
    # A German title often stands over an English text.
    terms = " ".join([text_terms(line, language, compounds=True) for line in lines])
    return f"{terms} {''.join([f'{field}{term} ' for term in terms.split()])} "


def spellings_of(word: str) -> list[str]:
    """A query's language is unknown, so its word stands for one term in each."""
    return [language[0] + stem(word, language) for language in LANGUAGES]

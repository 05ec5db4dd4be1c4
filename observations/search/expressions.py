"""A wish as terms joined by AND and OR, which either engine can look up."""

from dataclasses import dataclass

from observations.search.analyser import Field, spellings_of
from observations.search.compounds import split
from observations.search.syntax import Wish
from observations.search.words import LANGUAGES, stem, without_typed_umlauts

# A prefix may reach into an ending that the stem lacks: `engineeri*`, `verwaltu*`.
ENDINGS = "ing ers ern erin ung ungen heit keit lich isch ation ement ance ence eur euse".split()
ENDINGS += "ator ateur ical ity ite ive ist able azione atore mento".split()
# An ad's place has its local name.
OTHER_NAMES = {
    "geneve": "genf geneva ginevra",
    "zurich": "zurigo",
    "basel": "bale basle basilea",
    "bern": "berne berna",
    "luzern": "lucerne lucerna",
    "lausanne": "losanna",
    "neuchatel": "neuenburg",
    "chur": "coire coira",
    "schaffhausen": "schaffhouse sciaffusa",
    "solothurn": "soleure soletta",
    "zug": "zoug zugo",
}
LOCAL_NAMES = {other: local for local, others in OTHER_NAMES.items() for other in others.split()}


@dataclass(frozen=True)
class Term:
    text: str
    is_prefix: bool = False

    @property
    def needle(self) -> str:
        """What an entry's terms hold if it has this one."""
        return f" {self.text}" if self.is_prefix else f" {self.text} "


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Expression", ...]


Expression = Term | AllOf | AnyOf


def expression_of(wish: Wish, field: Field = Field.TEXT) -> Expression:
    """For a phrase, its words in any order; `sequences_of` has them in a row."""
    *first, last = wish.words
    parts = [_word(word, field) for word in first]
    return AllOf((*parts, _prefix(last, field) if wish.is_prefix else _word(last, field)))


def sequences_of(phrase: Wish) -> tuple[str, ...]:
    """An ad's terms hold one of these if it has the phrase."""
    by_language = zip(*map(spellings_of, phrase.words), strict=True)
    return tuple(f" {' '.join(terms)} " for terms in by_language)


def stems_of(wish: Wish) -> list[Term]:
    """Each term that counts as a mention."""
    return [term for term in terms_of(expression_of(wish)) if term.text[0] != Field.TITLE]


def terms_of(expression: Expression) -> list[Term]:
    if isinstance(expression, Term):
        return [expression]
    return [term for part in expression.parts for term in terms_of(part)]


def _word(word: str, field: Field) -> AnyOf:
    choices: list[Expression] = [Term(field + term) for term in spellings_of(word)]
    if word in LOCAL_NAMES:
        choices.append(_word(LOCAL_NAMES[word], field))
    # `Softwareentwickler` finds `Software-Entwickler`. In a long text, two parts may be unrelated.
    if field != Field.NAMES and (parts := split(word)):
        choices.append(AllOf(tuple(_word(part, Field.TITLE) for part in parts)))
    return AnyOf(tuple(choices))


def _prefix(start: str, field: Field) -> AnyOf:
    completed = {start} | {
        start + ending[typed:]
        for ending in ENDINGS
        for typed in range(1, len(ending))
        if start.endswith(ending[:typed]) and len(start) - typed >= 5
    }
    terms = []
    for language in LANGUAGES:
        mark = field + language[0]
        starts = sorted({start, without_typed_umlauts(start)})
        stems = sorted({stem(word, language) for word in completed})
        terms += [Term(mark + text, is_prefix=True) for text in starts]
        terms += [Term(mark + text) for text in stems if not text.startswith(start)]
    return AnyOf(tuple(terms))

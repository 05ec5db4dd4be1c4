"""Word lists from `data/`, and where their terms stand in a passage.

A list is made of entries, `kind: term, term`, which may go on over indented lines. Case, accents
and punctuation do not count. `(a|b|)` stands for each of its choices, and a `*` at either end of
a term for the rest of a word. A term hides those inside it, and a term of the kind `ignore`
hides all that it touches: that is how "remote sensing" is kept from being "remote".
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Protocol

from ahocorasick import Automaton

from scraping.normalize.once import once
from scraping.normalize.passage import Passage, words_of

Meaning = tuple["Terms", str, int]  # whose term it is, its kind and its length
Match = tuple[int, list[Meaning]]  # the offset of its last character


LONGEST_WORD = 40
CHOICE = re.compile(r"\(([^()]*)\)")
CLAUSE_END = re.compile(r"[;!?]|,(?!\d)| - ")


@cache
def word_list(name: str) -> dict[str, list[str]]:
    text = files(__package__).joinpath("data", f"{name}.txt").read_text(encoding="utf-8")
    entries: dict[str, list[str]] = {}
    for entry in re.split(r"\n(?=\S)", re.sub(r"(?m)^ *# .*", "", text).strip()):
        kind, _, terms = entry.partition(":")
        for term in filter(str.strip, terms.split(",")):
            entries.setdefault(kind, []).extend(dict.fromkeys(_spelt_out(term)))
    return entries


def _spelt_out(term: str) -> Iterator[str]:
    if not (choice := CHOICE.search(term)):
        yield " ".join(term.split())
        return
    # Each choice gets a copy of the whole term, so one inside another comes out more than once.
    for option in choice[1].split("|"):
        yield from _spelt_out(term[: choice.start()] + option + term[choice.end() :])


def any_of(name: str, kind: str) -> str:
    """A pattern for the terms of one kind, as they stand in folded text."""
    terms = sorted((Passage(term).folded for term in word_list(name)[kind]), key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, terms))})"


def and_maybe(*kinds: str) -> tuple[str, ...]:
    """With their twins, `maybe <kind>`, whose terms need more words to bear them out."""
    return (*kinds, *(f"maybe {kind}" for kind in kinds))


def whole_words(name: str, kind: str) -> re.Pattern[str]:
    return re.compile(rf"\b{any_of(name, kind)}\b")


def numbered(name: str) -> dict[str, int]:
    """The terms whose kind is a number, such as the names of months."""
    entries = word_list(name).items()
    return {Passage(t).folded: int(kind) for kind, ts in entries if kind.isdigit() for t in ts}


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Hit(NamedTuple):
    start: int
    end: int
    kind: str = ""

    @property
    def is_maybe(self) -> bool:
        return self.kind.startswith("maybe ")

    @property
    def meaning(self) -> str:
        return self.kind.removeprefix("maybe ")


class Hits(list[Hit]):
    """The terms found in a passage, in order, and how they stand to one another."""

    passage: Passage

    def of(self, *kinds: str) -> list[Hit]:
        return [hit for hit in self if hit.kind in kinds]

    def before(self, at: int, *kinds: str, within: int = 99, clause: bool = False) -> Hit | None:
        """The nearest of these kinds to the left, with at most `within` words in between."""
        for hit in reversed(self):
            if hit.end <= at and hit.kind in kinds:
                return hit if self._is_near(hit.end, at, within, clause) else None
        return None

    def after(self, at: int, *kinds: str, within: int = 99, clause: bool = False) -> Hit | None:
        for hit in self:
            if hit.start >= at and hit.kind in kinds:
                return hit if self._is_near(at, hit.start, within, clause) else None
        return None

    def around(self, hit: Span, *kinds: str, within: int = 99, clause: bool = True) -> Hit | None:
        return self.before(hit.start, *kinds, within=within, clause=clause) or self.after(
            hit.end, *kinds, within=within, clause=clause
        )

    def says(self, span: Span) -> str:
        return self.passage.folded[span.start : span.end]

    def between(self, one: Span, other: Span) -> str:
        return self.passage.folded[min(one.end, other.end) : max(one.start, other.start)]

    def _is_near(self, start: int, end: int, within: int, clause: bool) -> bool:
        if clause and CLAUSE_END.search(self.passage.folded, start, end):
            return False
        return self.passage.count_words(start, end) <= within


class Terms:
    """The given kinds of a word list, or all of them, found in one pass."""

    def __init__(self, name: str, *kinds: str, without: tuple[str, ...] = ()) -> None:
        self.name, self.kinds, self.without = name, kinds, without
        self._automaton = once(lambda: _automaton_for([self]))

    def find(self, passage: Passage) -> Hits:
        return hits_from(self._automaton().iter(passage.padded), passage)

    def patterns(self) -> Iterator[tuple[str, str]]:
        entries = word_list(self.name)
        for kind in self.kinds or entries:
            for term in entries[kind] if kind not in self.without else ():
                words = words_of(term).decode().strip()
                yield " " * (term[0] != "*") + words + " " * (term[-1] != "*"), kind


class Lexicon:
    """Several sets of terms that share one pass over a text."""

    def __init__(self, *members: Terms) -> None:
        self._automaton = once(lambda: _automaton_for(members))

    def scan(self, passage: Passage) -> dict[Terms, list[Match]]:
        found: dict[Terms, list[Match]] = {}
        for last, meanings in self._automaton().iter(passage.padded):
            for meaning in meanings:
                found.setdefault(meaning[0], []).append((last, [meaning]))
        return found


def _automaton_for(members: Iterable[Terms]) -> Automaton:
    # It keeps the GIL. A library that hands it over for each short search costs 60% more CPU
    # as soon as several threads read ads.
    meanings: dict[str, list[Meaning]] = {}
    for terms in members:
        for pattern, kind in terms.patterns():
            meanings.setdefault(pattern, []).append((terms, kind, len(pattern)))
    automaton = Automaton()
    for pattern, meaning in meanings.items():
        automaton.add_word(pattern, meaning)
    automaton.make_automaton()
    return automaton


def hits_from(matches: Iterable[Match], passage: Passage) -> Hits:
    words, spans = passage.padded, []
    for last, meanings in matches:
        first = last + 1 - meanings[0][2]
        if words[first] != " ":
            earliest = max(0, first - LONGEST_WORD)
            first = max(earliest, words.rfind(" ", earliest, first))
        if words[last] != " ":
            space = words.find(" ", last, last + LONGEST_WORD)
            last = space if space > 0 else last + 1
        # Offsets in `padded` are one ahead, so its spaces mark the hit's start and end + 1.
        if "\n" not in passage.text[first : last - 1]:
            for _, kind, _ in meanings:
                spans.append((first, 1 - last, kind))
    hits = Hits(_unhidden(sorted(set(spans)))) if spans else Hits()
    hits.passage = passage
    return hits


def _unhidden(found: list[tuple[int, int, str]]) -> list[Hit]:
    """Of matches sorted by start and then longest first, with their ends negated for that."""
    hits: list[Hit] = []
    outer_start = outer_end = ignored_until = 0
    for start, negated_end, kind in found:
        end = -negated_end
        if end <= outer_end and (start, end) != (outer_start, outer_end):
            continue
        outer_start, outer_end = start, end
        if kind == "ignore":
            ignored_until = end
            while hits and hits[-1].end > start:
                hits.pop()
        elif start >= ignored_until:
            hits.append(Hit(start, end, kind))
    return hits

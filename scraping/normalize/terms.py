"""Word lists from `data/`, and where their terms stand in a passage.

A list is made of entries, `kind: term, term`, which may go on over indented lines. Case, accents
and punctuation do not count. `(a|b|)` stands for each of its choices, and a `*` at either end of
a term for the rest of a word. A term hides those inside it, and a term of the kind `ignore`
hides all that it touches: that is how "remote sensing" is kept from being "remote".
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Protocol

from ahocorasick_rs import BytesAhoCorasick

from scraping.normalize.once import once
from scraping.normalize.passage import Passage, words_of

Match = tuple[int, int, int]  # a pattern's number, and its start and end in `Passage.padded`
Meanings = list[dict["Terms", list[str]]]  # for each pattern, its kinds in each set that has it

LONGEST_WORD = 40
SPACE = ord(" ")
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
        self._lexicon = Lexicon(self)

    def find(self, passage: Passage) -> Hits:
        return self._lexicon.hits(self, self._lexicon.matches(passage), passage)

    def patterns(self) -> Iterator[tuple[bytes, str]]:
        entries = word_list(self.name)
        for kind in self.kinds or entries:
            for term in entries[kind] if kind not in self.without else ():
                words = words_of(term).strip()
                yield b" " * (term[0] != "*") + words + b" " * (term[-1] != "*"), kind


class Lexicon:
    """Several sets of terms that share one pass over a text."""

    def __init__(self, *members: Terms) -> None:
        self._compiled = once(lambda: _compile(members))

    def matches(self, passage: Passage) -> list[Match]:
        return self._compiled()[0].find_matches_as_indexes(passage.padded, overlapping=True)

    def scan(self, passage: Passage) -> dict[Terms, list[Match]]:
        found, meanings = defaultdict(list), self._compiled()[1]
        for match in self.matches(passage):
            for terms in meanings[match[0]]:
                found[terms].append(match)
        return found

    def hits(self, terms: Terms, matches: Sequence[Match], passage: Passage) -> Hits:
        """The matches of one member, as whole words within one line."""
        hits = Hits()
        hits.passage = passage
        if not matches:
            return hits
        words, text, meanings, spans = passage.padded, passage.text, self._compiled()[1], set()
        for pattern, first, end in matches:
            last = end - 1
            if words[first] != SPACE:
                earliest = max(0, first - LONGEST_WORD)
                first = max(earliest, words.rfind(SPACE, earliest, first))
            if words[last] != SPACE:
                space = words.find(SPACE, last, last + LONGEST_WORD)
                last = space if space > 0 else last + 1
            # Offsets in `padded` are one ahead, so its spaces mark the hit's start and end + 1.
            if "\n" not in text[first : last - 1]:
                for kind in meanings[pattern][terms]:
                    spans.add((first, 1 - last, kind))
        hits += _unhidden(sorted(spans))
        return hits


def _compile(members: Iterable[Terms]) -> tuple[BytesAhoCorasick, Meanings]:
    meanings: dict[bytes, dict[Terms, list[str]]] = defaultdict(dict)
    for terms in members:
        for pattern, kind in terms.patterns():
            meanings[pattern].setdefault(terms, []).append(kind)
    return BytesAhoCorasick(list(meanings)), list(meanings.values())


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

"""Word lists from `data/`, and where their terms stand in a passage.

A list is made of entries, `kind: term, term`, which may go on over indented lines. Case, accents
and punctuation do not count. `(a|b|)` stands for each of its choices, and a `*` at either end of
a term for the rest of a word. A term hides those inside it, and a term of the kind `ignore`
hides all that it touches: that is how "remote sensing" is kept from being "remote".
"""

import re
from bisect import bisect_left, insort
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

    __slots__ = ("passage",)
    passage: Passage

    def of(self, *kinds: str) -> list[Hit]:
        return [hit for hit in self if hit.kind in kinds] if self else []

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
        if not self:
            return None
        return self.before(hit.start, *kinds, within=within, clause=clause) or self.after(
            hit.end, *kinds, within=within, clause=clause
        )

    def says(self, span: Span) -> str:
        return self.passage.folded[span.start : span.end]

    def between(self, one: Span, other: Span) -> str:
        return self.passage.folded[min(one.end, other.end) : max(one.start, other.start)]

    def _is_near(self, start: int, end: int, within: int, clause: bool) -> bool:
        if len(self.passage.words[start:end].split()) > within:
            return False
        return not (clause and CLAUSE_END.search(self.passage.folded, start, end))


class Terms:
    """The given kinds of a word list, or all of them, found in one pass."""

    def __init__(self, name: str, *kinds: str, without: tuple[str, ...] = ()) -> None:
        self.name, self.kinds, self.without = name, kinds, without
        self._compiled = once(lambda: _compile([self]))

    def find(self, passage: Passage) -> Hits:
        automaton, meanings = self._compiled()
        matches = automaton.find_matches_as_indexes(passage.padded, overlapping=True)
        return _hits(matches, meanings, self, passage)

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

    def scan(self, passage: Passage) -> dict[Terms, list[Match]]:
        automaton, meanings = self._compiled()
        found = defaultdict(list)
        for match in automaton.find_matches_as_indexes(passage.padded, overlapping=True):
            for terms in meanings[match[0]]:
                found[terms].append(match)
        return found

    def hits(self, terms: Terms, matches: Sequence[Match], passage: Passage) -> Hits:
        return _hits(matches, self._compiled()[1], terms, passage)


def _compile(members: Iterable[Terms]) -> tuple[BytesAhoCorasick, Meanings]:
    meanings: dict[bytes, dict[Terms, list[str]]] = defaultdict(dict)
    for terms in members:
        for pattern, kind in terms.patterns():
            meanings[pattern].setdefault(terms, []).append(kind)
    return BytesAhoCorasick(list(meanings)), list(meanings.values())


def _hits(matches: Sequence[Match], meanings: Meanings, terms: Terms, passage: Passage) -> Hits:
    """Whole words within one line. The automaton gives its matches in the order of their ends."""
    hits = Hits()
    hits.passage = passage
    words, text, reached, is_any_ignored = passage.padded, passage.text, 0, False
    for pattern, start, end in matches:
        # Offsets in `padded` are one ahead, so its spaces mark the hit's start and end + 1.
        if words[start] != SPACE:
            start = word_start(words, start)
        if words[end - 1] != SPACE:
            space = words.find(SPACE, end - 1, end - 1 + LONGEST_WORD)
            end = space + 1 if space > 0 else end + 1
        end -= 2
        if "\n" in text[start:end]:
            continue
        for kind in meanings[pattern][terms]:
            hit = tuple.__new__(Hit, (start, end, kind))  # in half the time of Hit()
            if start >= reached:
                hits.append(hit)
            else:
                _lay_over(hits, hit)
            reached = end
            is_any_ignored |= kind == "ignore"
    if is_any_ignored:
        hits[:] = _not_ignored(hits)
    return hits


def word_start(padded: bytearray, at: int) -> int:
    """Where in the text the word begins in which a match begins."""
    earliest = at - LONGEST_WORD if at > LONGEST_WORD else 0
    return space if (space := padded.rfind(SPACE, earliest, at + 1)) > 0 else earliest


def _lay_over(hits: list[Hit], hit: Hit) -> None:
    """Add a hit that overlaps the last one and ends no sooner."""
    if hit.end == hits[-1].end and hit.start > hits[-1].start:
        return
    while hits and hits[-1].start >= hit.start and hits[-1][:2] != hit[:2]:
        hits.pop()
    if hit not in hits[bisect_left(hits, hit) :]:
        insort(hits, hit)


def _not_ignored(hits: list[Hit]) -> list[Hit]:
    kept: list[Hit] = []
    ignored_until = 0
    for hit in hits:
        if hit.kind == "ignore":
            ignored_until = hit.end
            while kept and kept[-1].end > hit.start:
                kept.pop()
        elif hit.start >= ignored_until:
            kept.append(hit)
    return kept

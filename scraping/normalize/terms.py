"""Word lists from `data/`, and where their terms stand in a passage.

A list is made of entries, `kind: term, term`, which may go on over indented lines. Case, accents
and punctuation do not count. `(a|b|)` stands for each of its choices, and a `*` at either end of
a term for the rest of a word. A term hides those inside it, and a term of the kind `ignore`
hides all that it touches: that is how "remote sensing" is kept from being "remote".
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple, Protocol

from ahocorasick_rs import BytesAhoCorasick, Implementation

from scraping.normalize.passage import Passage, Sentence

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


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Hit(NamedTuple):
    start: int
    end: int
    kind: str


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

    def _is_near(self, start: int, end: int, within: int, clause: bool) -> bool:
        if clause and CLAUSE_END.search(self.passage.folded, start, end):
            return False
        return self.passage.count_words(start, end) <= within


class Terms:
    """The given kinds of a word list, or all of them, found in one pass."""

    def __init__(self, name: str, *kinds: str, without: tuple[str, ...] = ()) -> None:
        self.name, self.kinds, self.without = name, kinds, without

    def find(self, passage: Passage) -> Hits:
        automaton, kinds = self._automaton
        words = b" %b " % passage.words
        found = []
        for index, start, end in automaton.find_matches_as_indexes(words, overlapping=True):
            if words[start] != 32:
                earliest = max(0, start - LONGEST_WORD)
                start = max(earliest, words.rfind(b" ", earliest, start))
            if words[end - 1] != 32:
                end = words.find(b" ", end, end + LONGEST_WORD) + 1 or end + 1
            if passage.text.find("\n", start, end - 2) < 0:
                found.append((start, 2 - end, kinds[index]))
        hits = Hits(_unhidden(sorted(set(found)))) if found else Hits()
        hits.passage = passage
        return hits

    def sentences(self, passage: Passage, *marks: str) -> Iterator[Sentence]:
        """Those that hold one of the terms, or one of these marks."""
        matches = self._automaton[0].find_matches_as_indexes(
            b" %b " % passage.words, overlapping=True
        )
        cues = [start for _, start, _ in matches] + passage.offsets(*marks)
        return passage.sentences(sorted(cues))

    @cached_property
    def _automaton(self) -> tuple[BytesAhoCorasick, list[str]]:
        entries = word_list(self.name)
        kinds = [kind for kind in self.kinds or entries if kind not in self.without]
        pairs = [(_pattern(term), kind) for kind in kinds for term in entries[kind]]
        automaton = BytesAhoCorasick([p for p, _ in pairs], implementation=Implementation.DFA)
        return automaton, [kind for _, kind in pairs]


def _pattern(term: str) -> bytes:
    words = Passage(term).words.strip()
    return b" " * (term[0] != "*") + words + b" " * (term[-1] != "*")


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

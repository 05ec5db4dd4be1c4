"""`occupation`: the ISCO-08 group of a title.

A title names its occupation outright (nurse), or as a role in a field (head of finance,
Logistikleiter). Only the noun that counts is read, so a nurse recruiter is no nurse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from scraping.contract.vocabulary import Claim, Occupation
from scraping.normalize.ad import Ad
from scraping.normalize.once import once
from scraping.normalize.passage import Passage
from scraping.normalize.terms import word_list
from scraping.normalize.title_words import WORD, segments, stem

MAX_TITLE = 200
LONGEST_TERM = 5  # words
SHORTEST_PART = 3  # letters, in a compound
NONE = "none"
# Where these roles have no group of their own in a field, they have the specialist's.
LIKE_SPECIALISTS = ("manager", "lead", "analyst", "consultant", "intern")
# They count only where nothing else names the job: "Software Engineer Intern".
RANKS = ("lead", "intern")
# As a title's first word it is no role, but the level between junior and senior.
LEVEL = re.compile(r"^\W*professional\b", re.IGNORECASE)


@dataclass(slots=True)
class Meaning:
    group: str = ""
    role: str = ""
    field: str = ""
    comes_last: bool = False


@dataclass(slots=True)
class Lexicon:
    meanings: dict[str, Meaning] = field(default_factory=dict)
    endings: dict[str, str] = field(default_factory=dict)
    pairs: dict[tuple[str, str], str] = field(default_factory=dict)
    links: frozenset[str] = frozenset()
    noise: frozenset[str] = frozenset()


class Term(NamedTuple):
    meaning: Meaning
    # A word such as "of" or "für" stands before it.
    linked: bool = False
    # One German word holds both its role and its field.
    compound: bool = False

    @property
    def is_noun(self) -> bool:
        return bool(self.meaning.group or self.meaning.role)


def read_occupation(ad: Ad) -> Claim[Occupation] | None:
    if not (group := group_of(ad.title.text[:MAX_TITLE])):
        return None
    code, _, label = group.partition(" ")
    return ad.title.claim({"isco": code, "label": label})


@lru_cache(maxsize=20_000)
def group_of(title: str) -> str:
    """`2221 Nursing professionals`, or nothing."""
    parts = [list(_terms(words)) for words in segments(LEVEL.sub("", title))]
    for is_wanted in (_names_the_job, _names_any_job):
        for at, terms in enumerate(parts):
            if nouns := [place for place, term in enumerate(terms) if is_wanted(term)]:
                group = _group(terms, _noun_that_counts(terms, nouns), parts[at + 1 :])
                return "" if group == NONE else group
    return ""


def _names_the_job(term: Term) -> bool:
    meaning = term.meaning
    return term.is_noun and (term.compound or not meaning.field) and meaning.role not in RANKS


def _names_any_job(term: Term) -> bool:
    return term.is_noun


def _noun_that_counts(terms: list[Term], nouns: list[int]) -> int:
    chosen = nouns[0]
    for place in range(chosen + 1, len(terms)):
        if terms[place].linked:
            break
        if place in nouns and terms[place].meaning.comes_last:
            chosen = place
    return chosen


def _group(terms: list[Term], at: int, later_parts: list[list[Term]]) -> str:
    noun, pairs = terms[at], lexicon().pairs
    role = noun.meaning.role
    if not role:
        return noun.meaning.group
    nearest_first = [*reversed(terms[:at]), *terms[at + 1 :]]
    if len(terms) == 1:
        nearest_first = [term for part in later_parts[:2] for term in part]
    if noun.compound:
        nearest_first.insert(0, noun)
    in_field = next((term.meaning.field for term in nearest_first if term.meaning.field), "")
    if in_field and (group := _pair(role, in_field)):
        return group
    if noun.compound and not in_field:  # its first part may be any field
        return ""
    alone = pairs.get((role, "")) if len(terms) == 1 and not in_field else ""
    return noun.meaning.group or alone or pairs.get((role, "*"), "")


def _pair(role: str, field: str) -> str:
    pairs = lexicon().pairs
    fallback = pairs.get(("specialist", field), "") if role in LIKE_SPECIALISTS else ""
    return pairs.get((role, field), fallback)


def _terms(words: list[str]) -> Iterator[Term]:
    known = lexicon()
    linked = {at + 1 for at, word in enumerate(words) if word in known.links}
    kept = [(word, at in linked) for at, word in enumerate(words) if word not in known.links]
    stems = [stem(word) for word, _ in kept]
    at = 0
    while at < len(kept):
        word, is_linked = kept[at]
        size = next(
            (
                size
                for size in range(min(LONGEST_TERM, len(kept) - at), 0, -1)
                if " ".join(stems[at : at + size]) in known.meanings
            ),
            0,
        )
        if size:
            yield Term(known.meanings[" ".join(stems[at : at + size])], is_linked)
        elif word not in known.noise and not word.isdigit():
            meaning = _compound(word)
            yield Term(meaning, is_linked, compound=bool(meaning.role))
        at += size or 1


@lru_cache(maxsize=20_000)
def _compound(word: str) -> Meaning:
    """German puts the noun that counts at the end: Diätkoch, Einkaufsleiterin."""
    known = lexicon()
    for cut in range(SHORTEST_PART - 1, len(word) - SHORTEST_PART):
        ending = stem(word[cut:])
        if group := known.endings.get(ending):
            return Meaning(group)
        if not (last := known.meanings.get(ending)) or not last.role:
            continue
        starts = (word[:cut], word[:cut].removesuffix("n"), word[:cut].removesuffix("en"))
        first = next(filter(None, (known.meanings.get(stem(start)) for start in starts)), None)
        if first and first.group and last.role in RANKS:  # Malermeister
            return Meaning(first.group)
        if first or len(ending) > SHORTEST_PART + 1:
            return Meaning(role=last.role, field=first.field if first else "")
    return Meaning()


@once
def lexicon() -> Lexicon:
    words = word_list("occupation_words")
    known = Lexicon(links=_folded(words["link"]), noise=_folded(words["noise"]))

    def meanings_of(term: str) -> Iterator[Meaning]:
        parts = WORD.findall(Passage(term).folded)
        keys = {" ".join(stem(part) for part in parts if part not in known.links)}
        if len(parts) == 2:  # "LKW-Fahrer" is also written as one word
            keys.add(stem("".join(parts)))
        return (known.meanings.setdefault(key, Meaning()) for key in keys)

    for kind, terms in words.items():
        part, _, name = kind.partition(" ")
        for term in terms if name else ():
            for meaning in meanings_of(term):
                setattr(meaning, part, name)
    for group, terms in word_list("occupations").items():
        for term in terms:
            role, plus, in_field = term.partition("+")
            if plus:
                known.pairs[role, in_field] = group
                continue
            if term.startswith("*"):
                known.endings[stem(Passage(term[1:]).folded)] = group
            for meaning in meanings_of(term):
                meaning.group = group
    last = {stem(word) for word in words["last"]}
    for key, meaning in known.meanings.items():
        meaning.comes_last = key.rpartition(" ")[2] in last
    return known


def _folded(words: list[str]) -> frozenset[str]:
    return frozenset(Passage(word).folded for word in words)

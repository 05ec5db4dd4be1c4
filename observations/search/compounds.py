"""The parts of a German compound. One known part is enough to find the other."""

import re
from functools import cache
from importlib.resources import files

from observations.search.words import fold, stem, without_typed_umlauts

SHORTEST_COMPOUND = 7
SHORTEST_UNKNOWN_PART = 4
JOINTS = ("", "s", "n", "en", "e", "es")
INFLECTION = re.compile(r"(?:innen|in|en|[ens])$")
JOINED = re.compile(r"(?:ung|ion|tat|[hk]eit|schaft|arbeit|trieb)\|s|\|s[^aeiouyctp]|e\|n[^aeiou]")
ALSO_ENDINGS = ("test", "innen", "alter", "ware", "rente")  # begleitest, Kolleginnen
# What makes another word of a word, and is no part of its own.
AFFIX = re.compile(
    r"(?:e?r?[ns]?)(?:lich|isch|ig|ung|schaft|heit|keit|bar|los|haft|end|ier|ell|ativ|ation|ist|ing"
    r"|ment|in(?:nen)?$|al|it|iv|ion|sam).{0,6}|unter|uber|wieder|durch|gegen|hinter|inter|ange|ausge"
)


@cache
def known_words() -> frozenset[str]:
    text = files(__package__).joinpath("compounds.txt").read_text(encoding="utf-8")
    return frozenset(without_typed_umlauts(fold(re.sub("#.*", "", text))).split())


def split(word: str) -> list[str]:
    """`software, entwickler` for `softwareentwicklerin`; nothing if the word is no compound."""
    if len(word) < SHORTEST_COMPOUND or not word.isalpha():
        return []
    word = without_typed_umlauts(word)
    if _known_form(word):
        return []
    return _by_last_part(word) or _by_first_part(word)


def part_stems(word: str) -> list[str]:
    """Of every part, and of every run of parts at either end: `fachmann`, `softwareentwickler`."""
    parts = split(word)
    runs = [
        "".join(run)
        for cut in range(2, len(parts))
        for run in (parts[:cut], parts[len(parts) - cut :])
    ]
    return [stem(part, "de") for part in (*parts, *runs)]


def _known_form(word: str) -> str:
    known = known_words()
    if word in known:
        return word
    plain = INFLECTION.sub("", word)
    return next((form for form in (plain, word[:-1]) if form in known and plain != word), "")


def _by_last_part(word: str) -> list[str]:
    known = known_words()
    for form in dict.fromkeys((word, INFLECTION.sub("", word), word.removesuffix("n"))):
        for cut in range(2, len(form) - 2):
            if (last := form[cut:]) in known and (first := _first_parts(form[:cut], last)):
                return [*first, last]
    return []


def _first_parts(start: str, last: str) -> list[str]:
    for joint in JOINTS:
        if start.endswith(joint) and (plain := start.removesuffix(joint)) in known_words():
            return [plain]
    if parts := split(start):
        return parts
    is_chance = len(last) <= 3 or last in ALSO_ENDINGS
    return [start] if _may_be_a_word(start) and not is_chance else []


def _by_first_part(word: str) -> list[str]:
    known = known_words()
    for cut in range(len(word) - SHORTEST_UNKNOWN_PART, 3, -1):
        first, rest = word[:cut], word[cut:]
        if first in known:
            if JOINED.search(f"{first}|{rest}"):
                rest = rest[1:]
            if _may_be_a_word(rest):
                return [first, *(split(rest) or [rest])]
    return []


def _may_be_a_word(part: str) -> bool:
    return len(part) >= SHORTEST_UNKNOWN_PART and not AFFIX.fullmatch(part)

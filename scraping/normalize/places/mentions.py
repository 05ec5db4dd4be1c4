"""Cut a written place into the names it mentions, each with all that it could mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from scraping.normalize.once import once
from scraping.normalize.places.gazetteer import Area, Town, gazetteer
from scraping.normalize.places.spelling import name_key, without_umlauts
from scraping.normalize.terms import word_list

LONGEST_NAME = 7  # words
WORD = re.compile(r"[^\W_]+")
RUNS_ON = re.compile(r" [^\W\d]")
NAME_BREAK = re.compile(r"[,;|]")
PUNCTUATION = re.compile(r"[,;|/()\[\]:&+•·>–—]|\s-|-\s")
# "Rue de Lausanne 12" is in Geneva, and "London Road" anywhere.
STREET = re.compile(
    r"\b(?:rue|route|rte|avenue|av|chemin|ch\.|boulevard|bd|quai|allée|place d[eu']"
    r"|via|viale|corso|piazza|piazzale)\b\.? ?(?=[^\W\d])[^,;|()\d]{2,40}(?:\d{1,3}[a-z]?\b)?"
    r"|\b(?:\d{1,5} )?[^\W\d]{2,30}[ -](?:strasse|straße|str\.|allee|platz|street|road|lane)(?!\w)",
    re.IGNORECASE,
)
POSTCODE_PREFIXES = {"A": "AT", "B": "BE", "D": "DE", "F": "FR", "I": "IT", "L": "LU", "FL": "LI"}


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    key: str
    # "name", "code", "zone", "postcode", "number", "unknown", or a list in place_words.txt
    kind: str
    # The punctuation between this and the mention before it.
    set_off: str = ""
    towns: list[Town] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    zone: str = ""


def mentions_in(text: str) -> Iterator[Mention]:
    text = STREET.sub(_blanked, text)
    words = list(WORD.finditer(text))
    keys = [name_key(word[0]) for word in words]
    at = 0
    while at < len(words):
        size = _longest_name(text, words, keys, at)
        start, end = words[at].start(), words[at + size - 1].end()
        mention = _meanings(text, start, end, " ".join(keys[at : at + size]))
        mention.set_off = (
            "".join(PUNCTUATION.findall(text, words[at - 1].end(), start)) if at else ","
        )
        yield mention
        at += size


def _blanked(street: re.Match[str]) -> str:
    """Davos Platz is a town."""
    is_a_town = gazetteer().knows(name_key(street[0].lstrip("0123456789 ")))
    return street[0] if is_a_town else "," * len(street[0])


def _longest_name(text: str, words: list[re.Match[str]], keys: list[str], at: int) -> int:
    knows, kinds = gazetteer().knows, _word_kinds()
    for size in range(min(LONGEST_NAME, len(words) - at), 1, -1):
        key = " ".join(keys[at : at + size])
        if (knows(key) or key in kinds) and not NAME_BREAK.search(
            text, words[at].end(), words[at + size - 1].start()
        ):
            return size
    return 1


def _meanings(text: str, start: int, end: int, key: str) -> Mention:
    known, written = gazetteer(), text[start:end]
    if written in POSTCODE_PREFIXES and re.match(r"-\d{4}", text[end : end + 5]):
        return Mention(start, end, key, "name", areas=[known.areas[POSTCODE_PREFIXES[written], ""]])
    if key.isdigit():
        kind = "postcode" if len(key) in (4, 5) else "number"
        return Mention(start, end, key, kind, areas=known.areas_coded.get(key, []))
    word_kind, _, zone = _word_kinds().get(key, "").partition(" ")
    if zone:
        return Mention(start, end, key, "zone", zone=zone)
    towns = _as_spelled(known.towns_named(key), written)
    if areas := known.areas_named.get(key):
        return Mention(start, end, key, "name", towns=towns, areas=areas)
    # In lower case only a last part is a code: "thun, be".
    is_last = end == len(text) and text[:start].rstrip().endswith(",")
    is_word = word_kind and RUNS_ON.match(text, end)  # "LONDON OR BERLIN"
    if not is_word and (areas := known.areas_coded.get(written.upper() if is_last else written)):
        return Mention(start, end, key, "code", towns=towns, areas=areas)
    kind = word_kind or ("name" if towns else "unknown")
    return Mention(start, end, key, kind, towns=towns)


def _as_spelled(towns: list[Town], written: str) -> list[Town]:
    """Brugg is not Brügg. Between countries it says nothing: Zurich is mostly Zürich."""
    spelled = written.lower()
    exact = {town.country for town in towns if town.name.lower() == spelled}
    return [
        town
        for town in towns
        if town.country not in exact
        or town.name.lower() == spelled
        or name_key(town.name) != name_key(written)
    ]


@once
def _word_kinds() -> dict[str, str]:
    return {
        name_key(spelled): kind
        for kind, words in word_list("place_words").items()
        for word in words
        for spelled in (word, without_umlauts(word))
    }

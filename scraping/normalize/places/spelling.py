"""One spelling for all the ways in which a name is written."""

import re
import unicodedata

# Letters that Unicode does not take apart into a base and an accent.
LETTERS = {"ß": "ss", "ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "ı": "i"}
UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue"}
ACCENT = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"[a-z0-9]+")
SAINT = re.compile(r"s(?<![a-z]s)(?:aint|ankt)(?=e?\b)")


def name_key(text: str) -> str:
    """Lower-case ASCII words: `Sankt Gallen`, `St.Gallen` and `ST-GALLEN` have one key."""
    text = text.lower()
    if not text.isascii():
        for letter, spelled in LETTERS.items():
            text = text.replace(letter, spelled)
        text = ACCENT.sub("", unicodedata.normalize("NFD", text))
    return SAINT.sub("st", " ".join(WORD.findall(text)))


def without_umlauts(text: str) -> str:
    """As people type it who have no umlauts: `zuerich`."""
    text = text.lower()
    for umlaut, spelled in UMLAUTS.items():
        text = text.replace(umlaut, spelled)
    return text

"""The words of a job title, with its genders made one."""

import re
from functools import lru_cache

from scraping.normalize.passage import Passage

# What is left of "Verkäufer/in", "Infirmier·ère", "Vendeur(se)" or "Kauffrau/-mann".
GENDER_MARK = re.compile(
    r"(?<=[a-z])(?: ?/ ?-|[/:*_·•.(-]{1,2})"
    r"(?:in|innen|r|n|e|ne|se|euse|ere|re|iere|trice|rice|fe|ffe|ve|ive|le|te|ente|enne|ienne"
    r"|a|o|essa|frau|mann|person)(?![a-z'])\)?"
)
TWO_FORMS = re.compile(r"\b([a-z]+) ?/ ?([a-z]+)")
SEPARATOR = re.compile(r"[,;:|/()\[\]•·!?]|\s-|-\s(?!und |/)")
WORD = re.compile(r"[a-z0-9]+(?:#|\+\+|&[a-z]\b)?")
UMLAUT = re.compile(r"(?<=[aou])e(?=.)|(?<=s)s")
# In this order, each at most once. They need only make the genders meet, not be good grammar.
ENDINGS = [
    (re.compile(ending), stem)
    for ending, stem in (
        (r"(?<=fach)(?:frau|person|kraft|leute)$|(?<=.{3})frau$", "mann"),
        (r"(?<=.{4})in(?:nen)?$", ""),
        (r"(?<=.{3})(?<!s)s$", ""),
        (r"euse$", "eur"),
        (r"t(?:rice|eur|ore)$", "tor"),
        (r"ienne$", "ien"),
        (r"(?<=.{3})ive$", "if"),
        (r"cheffe$", "chef"),
        (r"(?<=.{4})[aeio]{1,2}$", ""),
    )
]


def segments(title: str) -> list[list[str]]:
    """The folded words of each part: `Koch/Köchin (80%)` has two parts."""
    folded = GENDER_MARK.sub("", Passage(title).folded)
    folded = TWO_FORMS.sub(lambda two: two[1] if stem(two[1]) == stem(two[2]) else two[0], folded)
    return [words for part in SEPARATOR.split(folded) if (words := WORD.findall(part))]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    for ending, replacement in ENDINGS:
        word = ending.sub(replacement, word)
    return UMLAUT.sub("", word)  # "kaeufer" as "käufer", and "ss" as the folded "ß"

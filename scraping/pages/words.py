"""The word lists of `normalize/data/pages.txt`, and what makes a line sound like a job title."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar
from urllib.parse import unquote

from scraping.normalize.occupation import group_of
from scraping.normalize.passage import Passage, words_of
from scraping.normalize.terms import Terms

T = TypeVar("T")

MAX_TITLE = 250
LONGEST_TERM = 60
FILE_ENDING = re.compile(r"\.(?:s?html?|php|aspx?|jsp|cfm|pdf)$", re.IGNORECASE)
# "(m/w/d)", "H/F", "80–100%", "Leiter/in", "Infirmier·ère", "Koch EFZ": only ads write these.
TITLE_MARK = re.compile(
    r"\b[mwfhd] ?[/|,] ?[mwfhdx]\b|\b[mwf][ _-][mwf][ _-][dx]\b|\ball genders?\b"
    r"|(?<![\d.,'+])(?<![^\d ][ (]-)\b(?:[1-9][05]|100) ?%(?! ?(?:rabatt|off|de |di |of ))"
    r"|[a-z](?:[*:_/·]-?|[(.-])(?:in|innen|trice|euse|ere|essa)\b|[a-z][·/(]-?[ea]\b"
    r"|\b(?:efz|eba|cfc)\b"
)
# In a job's title these would tell the occupation. On a page they name a shop, or a banner.
NO_TRADE = re.compile(r"\b(?:\w+erei|cookies?)\b", re.IGNORECASE)


def _remembered(read: Callable[[str], T]) -> Callable[[str], T]:
    """Many rules ask about the same label or part of a URL, one after the other."""
    cached = lru_cache(maxsize=2048)(read)
    return lambda text: cached(text) if len(text) <= MAX_TITLE else read(text)


@_remembered
def _words(text: str) -> Passage:
    return Passage(" ".join(words_of(text).decode().split()))


def plain(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    return _words(text).text


@_remembered
def url_words(part: str) -> str:
    return plain(FILE_ENDING.sub("", unquote(part)))


class Words:
    def __init__(self, *kinds: str) -> None:
        terms = Terms("pages", *kinds)
        self._find = _remembered(lambda text: terms.find(_words(text)))

    def kinds(self, text: str) -> set[str]:
        return {hit.kind for hit in self._find(text)}

    def within(self, text: str) -> bool:
        return bool(self._find(text))

    def rest(self, text: str) -> list[str]:
        """The words that no term accounts for."""
        words, start, left = plain(text), 0, []
        for hit in self._find(text):
            left += words[start : hit.start].split()
            start = max(start, hit.end)
        return left + words[start:].split()

    def exactly(self, text: str) -> bool:
        if len(text) > LONGEST_TERM or not (hits := self._find(text)):
            return False
        return hits[0].end - hits[0].start >= len(plain(text))


AD_PARTS = Words("tasks", "profile", "offer", "tasks heading", "profile heading", "similar")
APPLY = Words("apply")
CAREERS = Words("careers", "job list", "ignore")
ERRAND = Words("errand")
GENERIC = Words("generic")
JOB_LIST = Words("job list")
SECTION = Words("section")
SEEKING = Words("seeking")
_ROLE = Words("role")
_ABOUT_JOBS = Words("careers", "job list", "filler")


def has_title_mark(text: str) -> bool:
    return len(text) <= MAX_TITLE and bool(TITLE_MARK.search(Passage(text).folded))


@_remembered
def title_strength(text: str) -> int:
    """From 0 to 3: two for a mark that only ads have, one for an occupation or a role."""
    if len(text) > MAX_TITLE:
        return 0
    return 2 * has_title_mark(text) + bool(_ROLE.within(text) or group_of(NO_TRADE.sub("", text)))


def is_about_jobs(text: str) -> bool:
    """True of "Offene Stellen" and "Careers at Acme", and not of "Career Coach"."""
    return CAREERS.within(text) and (not _ABOUT_JOBS.rest(text) or not title_strength(text))


@_remembered
def could_be_a_title(text: str) -> bool:
    return (
        2 < len(text) <= MAX_TITLE
        and any(character.isalpha() for character in text)
        and not (GENERIC.exactly(text) or SECTION.exactly(text) or is_about_jobs(text))
    )

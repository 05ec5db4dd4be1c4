"""The word lists of `normalize/data/pages.txt`, and what makes a line sound like a job title."""

import re
from urllib.parse import unquote

from scraping.normalize.occupation import group_of
from scraping.normalize.passage import Passage
from scraping.normalize.terms import Terms

MAX_TITLE = 250
# "(m/w/d)", "H/F", "80–100%", "Leiter/in", "Infirmier·ère", "Koch EFZ": only ads write these.
TITLE_MARK = re.compile(
    r"\b[mwfhd] ?[/|,] ?[mwfhdx]\b|\b[mwf][ _-][mwf][ _-][dx]\b|\ball genders?\b"
    r"|(?<![\d.,'+])(?<![^\d ][ (]-)\b(?:[1-9][05]|100) ?%(?! ?(?:rabatt|off|de |di |of ))"
    r"|[a-z](?:[*:_/·]-?|[(.-])(?:in|innen|trice|euse|ere|essa)\b|[a-z][·/(]-?[ea]\b"
    r"|\b(?:efz|eba|cfc)\b"
)


def plain(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    return " ".join(Passage(text).words.decode().split())


def url_words(part: str) -> str:
    return plain(re.sub(r"\.(?:s?html?|php|aspx?|jsp|cfm|pdf)$", "", unquote(part), flags=re.I))


class Words:
    def __init__(self, *kinds: str) -> None:
        self.terms = Terms("pages", *kinds)

    def kinds(self, text: str) -> set[str]:
        return {hit.kind for hit in self.terms.find(Passage(plain(text)))}

    def within(self, text: str) -> bool:
        return bool(self.kinds(text))

    def rest(self, text: str) -> list[str]:
        """The words that no term accounts for."""
        words, start, left = plain(text), 0, []
        for hit in self.terms.find(Passage(words)):
            left += words[start : hit.start].split()
            start = max(start, hit.end)
        return left + words[start:].split()

    def exactly(self, text: str) -> bool:
        if len(text) > MAX_TITLE:
            return False
        words = plain(text)
        return any(hit.end - hit.start >= len(words) for hit in self.terms.find(Passage(words)))


AD_PARTS = Words("tasks", "profile", "offer", "tasks heading", "profile heading", "similar")
APPLY = Words("apply")
CAREERS = Words("careers", "job list")
ERRAND = Words("errand")
GENERIC = Words("generic")
JOB_LIST = Words("job list")
SECTION = Words("section")
_ABOUT_JOBS = Words("careers", "job list", "filler")


def has_title_mark(text: str) -> bool:
    return len(text) <= MAX_TITLE and bool(TITLE_MARK.search(Passage(text).folded))


def title_strength(text: str) -> int:
    """From 0 to 3: two for a mark that only ads have, one for a known occupation."""
    if len(text) > MAX_TITLE:
        return 0
    return 2 * has_title_mark(text) + bool(group_of(text))


def is_about_jobs(text: str) -> bool:
    """ "Offene Stellen" or "Careers at Acme", as against "Career Coach"."""
    return CAREERS.within(text) and (not _ABOUT_JOBS.rest(text) or not title_strength(text))


def could_be_a_title(text: str) -> bool:
    return (
        2 < len(text) <= MAX_TITLE
        and any(character.isalpha() for character in text)
        and not (GENERIC.exactly(text) or SECTION.exactly(text) or is_about_jobs(text))
    )

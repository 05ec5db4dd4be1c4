"""The word that was probably meant: of a title, company, town or skill, or of an ad's prose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from weakref import WeakKeyDictionary

from observations.models import SearchEntry
from observations.search.analyser import PUNCTUATION
from observations.search.compounds import known_words, split
from observations.search.table import Table
from observations.search.words import WORD, fold, words
from scraping.normalize.terms import word_list

COLUMNS = ("title", "company", "city", "skills")
NEWEST_ADS = 1000  # whose prose is read: enough for any word that is in some use
MOST_PROSE_WORDS = 100_000
SHORTEST = 5
SHORTEST_IN_PROSE = 6
SHORTEST_WITH_TWO_SLIPS = 8

Uses = defaultdict[int, Counter[str]]  # by length, so that a typo meets only words of about its own


class Vocabulary:
    """How often each word is used. It is read when a typo first needs it, and then kept up."""

    def __init__(self) -> None:
        self._headings: Uses = defaultdict(Counter)
        self._prose: Uses = defaultdict(Counter)
        self._read = dict.fromkeys(COLUMNS, 0)
        self._last_entry = 0

    def of_headings(self, table: Table) -> Uses:
        for name in COLUMNS:
            texts = table.texts[name].names()
            _count(texts[self._read[name] :], self._headings)
            self._read[name] = len(texts)
        return self._headings

    def of_prose(self, table: Table) -> Uses:
        if (newest := int(table.ids.max(initial=0))) > self._last_entry:
            if sum(map(len, self._prose.values())) > MOST_PROSE_WORDS:
                self._prose, self._last_entry = defaultdict(Counter), 0
            entries = SearchEntry.objects.filter(id__gt=self._last_entry).order_by("-id")
            texts = entries.values_list("ad__fields__description__cell", flat=True)
            _count(filter(None, texts[:NEWEST_ADS]), self._prose)
            self._last_entry = newest
        return self._prose


_vocabularies: WeakKeyDictionary[Table, Vocabulary] = WeakKeyDictionary()


def near_words(table: Table, word: str) -> Iterator[str]:
    """The likeliest first. Prose has so many words that it is held to one slip, past the start."""
    if len(word) < SHORTEST or not word.isalpha() or word in _real_words():
        return
    vocabulary = _vocabularies.setdefault(table, Vocabulary())
    yield from _near(word, vocabulary.of_headings(table), slips=1)
    if len(word) >= SHORTEST_IN_PROSE:
        in_prose = _near(word, vocabulary.of_prose(table), slips=1)
        yield from (known for known in in_prose if known[0] == word[0])
    if len(word) >= SHORTEST_WITH_TWO_SLIPS:
        yield from _near(word, vocabulary.of_headings(table), slips=2)


def as_meant(typed: str, corrections: Mapping[str, str]) -> str:
    return WORD.sub(lambda word: corrections.get(fold(word[0]), word[0]), typed)


def _near(word: str, uses: Uses, slips: int) -> list[str]:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    alike = list(chain(*(uses[len(word) + more] for more in range(-slips, slips + 1))))
    near = extract(word, alike, scorer=OSA.distance, score_cutoff=slips, limit=None)
    found = [known for known, distance, _ in near if distance == slips]
    return sorted(found, key=lambda known: (-uses[len(known)][known], known))[:3]


def _count(texts: Iterable[str], uses: Uses) -> None:
    for spelling, times in Counter(chain.from_iterable(map(str.split, texts))).items():
        for word in filter(str.isalpha, words(spelling.rstrip(PUNCTUATION))):
            for known in (word, *split(word)):
                uses[len(known)][known] += times


@cache
def _real_words() -> frozenset[str]:
    """Whoever asks for a `Maler` where there is none does not want a `Makler`."""
    lists = [word_list(name).values() for name in ("skills", "occupations", "occupation_words")]
    return known_words().union(words(" ".join(chain.from_iterable(chain(*lists)))))

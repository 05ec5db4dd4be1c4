"""The word that was probably meant, among those of titles, companies, towns and skills."""

from collections import Counter
from functools import cache
from itertools import chain
from weakref import WeakKeyDictionary

from observations.search.compounds import known_words, split
from observations.search.table import Table
from observations.search.words import words
from scraping.normalize.terms import word_list

COLUMNS = ("title", "company", "city", "skills")
SHORTEST = 5
SHORTEST_WITH_TWO_SLIPS = 8


class Vocabulary:
    def __init__(self) -> None:
        self.uses: Counter[str] = Counter()
        self.read = dict.fromkeys(COLUMNS, 0)

    def catch_up(self, table: Table) -> None:
        for name in COLUMNS:
            texts = table.texts[name].names()
            for spelling, uses in Counter(" ".join(texts[self.read[name] :]).split()).items():
                for word in filter(str.isalpha, words(spelling)):
                    for known in (word, *split(word)):
                        self.uses[known] += uses
            self.read[name] = len(texts)


_vocabularies: WeakKeyDictionary[Table, Vocabulary] = WeakKeyDictionary()


def nearest_word(table: Table, word: str) -> str | None:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    if len(word) < SHORTEST or not word.isalpha() or word in _real_words():
        return None
    vocabulary = _vocabularies.setdefault(table, Vocabulary())
    vocabulary.catch_up(table)
    slips = 1 if len(word) < SHORTEST_WITH_TWO_SLIPS else 2
    near = extract(word, list(vocabulary.uses), scorer=OSA.distance, score_cutoff=slips, limit=None)
    ranked = [(slip, -vocabulary.uses[known], known) for known, slip, _ in near if slip]
    return min(ranked)[2] if ranked else None


@cache
def _real_words() -> frozenset[str]:
    """Whoever asks for a `Maler` where there is none does not want a `Makler`."""
    lists = [word_list(name).values() for name in ("skills", "occupations", "occupation_words")]
    return known_words().union(words(" ".join(chain.from_iterable(chain(*lists)))))

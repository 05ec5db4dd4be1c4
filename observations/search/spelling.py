"""The word that was probably meant, among those of titles, companies, towns and skills."""

from collections import Counter
from weakref import WeakKeyDictionary

from observations.search.compounds import split
from observations.search.table import Table
from observations.search.words import words

COLUMNS = ("title", "company", "city", "skills")
SHORTEST = 4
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

    if len(word) < SHORTEST or not word.isalpha():
        return None
    vocabulary = _vocabularies.setdefault(table, Vocabulary())
    vocabulary.catch_up(table)
    slips = 1 if len(word) < SHORTEST_WITH_TWO_SLIPS else 2
    near = extract(word, list(vocabulary.uses), scorer=OSA.distance, score_cutoff=slips, limit=None)
    ranked = [(slip, -vocabulary.uses[known], known) for known, slip, _ in near if slip]
    return min(ranked)[2] if ranked else None

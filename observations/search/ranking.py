"""A hit's score is the sum of a few named features, so each hit can say why it stands there."""

import numpy as np

from observations.search.analyser import Field
from observations.search.columns import Floats, Ints
from observations.search.filters import DAY, named
from observations.search.headings import in_field
from observations.search.matching import TextMatch
from observations.search.syntax import Wish
from observations.search.table import Table

WEIGHTS = {
    "title": 10.0,  # the share of the query's words that the title has
    "title_focus": 3.0,  # the share of the title's words that the query has
    "company_or_place": 6.0,
    "skills": 2.0,
    "occupation": 3.0,  # how usual its occupation is among the ads with the words in their titles
    "freshness": 1.0,
}
HALF_FRESH = 30 * DAY

Features = dict[str, Floats]  # each with a number for each row that is ranked


def features_of(text: TextMatch, rows: Ints, now: float) -> Features:
    table = text.table
    age = (now - table.numbers["posted"][rows]).clip(min=0)
    features = {"freshness": HALF_FRESH / (HALF_FRESH + age)}
    if text.wishes and len(rows):
        features |= _word_features(text, rows)
    return {name: WEIGHTS[name] * values for name, values in features.items()}


def best_first(table: Table, rows: Ints, scores: Floats, count: int) -> Ints:
    """Where in `rows` the best ad of each of the first `count` roles is. Ties go by entry."""
    enough = 2 * count + 1
    while True:
        least = np.partition(scores, -enough)[-enough] if enough < len(rows) else -np.inf
        near = np.flatnonzero(scores >= least)
        near = near[np.lexsort((table.ids[rows[near]], -scores[near]))]
        firsts = np.sort(np.unique(table.roles[rows[near]], return_index=True)[1])
        if len(firsts) >= count or len(near) == len(rows):
            return near[firsts[:count]]
        enough *= 4


def _word_features(text: TextMatch, rows: Ints) -> Features:
    table, needs = text.table, _needs(text)
    title, names, skills = np.zeros((3, len(rows)))
    for choices in needs:
        in_title = in_field(table, choices, Field.TITLE, rows)
        title += in_title
        names += in_field(table, choices, Field.NAMES, rows) & ~in_title
        skills += named(table, "skills", rows, [" ".join(wish.words) for wish in choices])
    titles = table.texts["title"]
    lengths = titles.of_sets(_length)[titles.rows[rows]]
    return {
        "title": title / len(needs),
        "title_focus": (title / lengths).clip(max=1),
        "company_or_place": names / len(needs),
        "skills": skills / len(needs),
        "occupation": _usual_occupation(table, rows, title),
    }


def _needs(text: TextMatch) -> list[list[Wish]]:
    """Each word counts on its own, unless it is one of several choices."""
    needs = []
    for choices in text.parsed.wanted:
        if len(choices) > 1 or choices[0].is_prefix:
            needs.append(choices)
        else:
            needs += [[Wish((word,))] for word in choices[0].words]
    return needs


def _usual_occupation(table: Table, rows: Ints, words_in_title: Floats) -> Floats:
    column = table.texts["occupation"]
    occupations = column.rows[rows]
    examples = occupations[words_in_title == max(words_in_title.max(), 1)]
    shares = np.bincount(examples, minlength=len(column.sets)) / max(len(examples), 1)
    if "" in column.sets.by_text:
        shares[column.sets.by_text[""]] = 0
    return shares[occupations]


def _length(title: str) -> int:
    return title.count(" ") + 1

"""Rank ads against a private text, which is neither stored nor logged, and goes to no service."""

import html
import re
from collections import Counter

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from observations import schemas
from observations.search.analyser import Field as Part
from observations.search.columns import Floats, Ints, Mask
from observations.search.facts import SEPARATOR
from observations.search.find import ads_of_entries
from observations.search.headings import in_field
from observations.search.query import MAX_LIMIT, Filters
from observations.search.ranking import best_first
from observations.search.selection import Selection
from observations.search.syntax import Wish
from observations.search.table import Table, current_table
from observations.search.words import telling_words
from observations.semantic import recall, setup

MAX_TEXT = 50_000
MOST_WORDS = 100
MOST_LINES = 300
LONGEST_HEADING = 80
WEIGHTS = {"skills": 4.0, "title": 4.0, "occupation": 2.0, "meaning": 4.0}
CLAUSE = re.compile(r"[\n,;|•·]|\.\s|\s[-–—]\s")


class MatchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(min_length=1, max_length=MAX_TEXT, repr=False, description="Plain text")
    filters: Filters = Filters()
    limit: int = Field(20, ge=1, le=MAX_LIMIT)


class Reason(TypedDict):
    feature: str
    score: float
    shared: list[str]  # what the text and the ad both name


class Fit(TypedDict):
    """The reasons add up to `score`."""

    ad: schemas.Ad
    score: float
    reasons: list[Reason]


class Matches(TypedDict):
    matches: list[Fit]


class Overlap:
    """For each thing that the text names, which of the rows name it too."""

    def __init__(self, size: int) -> None:
        self.having: dict[str, Mask] = {}
        self.count, self.weight = np.zeros((2, size))

    def add(self, name: str, having: Mask, rarity: float = 1) -> None:
        self.having[name] = having
        self.count += having
        self.weight += rarity * having

    def scores(self, sizes: Floats | int = 1) -> Floats:
        """From 0 to 1. It counts that the things are rare, and are much of all the ad names."""
        share = (self.count / np.maximum(sizes, 1)).clip(max=1)
        return np.asarray(np.sqrt(self.weight / (self.weight.max(initial=0) or 1)) * share)

    def shared(self, at: int) -> list[str]:
        return [name for name, having in self.having.items() if having[at]]


def match(request: MatchRequest) -> Matches:
    """Raises BadQuery."""
    text = request.text.replace("\x00", " ")
    skills, groups = _skills_in(text), _occupations_in(text)
    vector = recall.vector_of_text(text) if setup.is_local() else None
    with current_table() as table:
        rows = Selection(table, request.filters).rows
        found = {
            "skills": _by_skills(table, rows, skills),
            "title": _by_title(table, rows, text),
            "occupation": _by_occupation(table, rows, groups),
        }
        if vector is not None:
            found["meaning"] = Overlap(0), recall.closeness(table, vector, rows)
        features = {name: WEIGHTS[name] * scores for name, (_, scores) in found.items()}
        total = np.sum(list(features.values()), axis=0)
        fitting = np.flatnonzero(total > 0)
        best = fitting[best_first(table, rows[fitting], total[fitting], request.limit)]
        places = dict(zip(table.ids[rows[best]].tolist(), best.tolist(), strict=True))
    fits = []
    for entry, ad in ads_of_entries(list(places)).items():
        at = places[entry]
        reasons = [
            Reason(feature=name, score=score, shared=found[name][0].shared(at))
            for name, scores in features.items()
            if (score := round(float(scores[at]), 3))
        ]
        score = round(sum(reason["score"] for reason in reasons), 3)
        fits.append(Fit(ad=ad, score=score, reasons=reasons))  # type: ignore[typeddict-item]
    return {"matches": fits}


def _skills_in(text: str) -> list[str]:
    """By the rules that read the ads, so both use one name for a skill."""
    from scraping.normalize.ad import Ad
    from scraping.normalize.posting import Posting
    from scraping.normalize.skills import read_skills

    markup = "<br>".join(map(html.escape, text.splitlines()))
    claim = read_skills(Ad(Posting(title="", description=f"<p>{markup}</p>")))
    return claim["cell"] if claim else []


def _occupations_in(text: str) -> dict[str, str]:
    """Labels by ISCO code, from the clauses that are short enough to be a job's title."""
    from scraping.normalize.occupation import group_of

    clauses = [c for c in map(str.strip, CLAUSE.split(text)) if 0 < len(c) <= LONGEST_HEADING]
    # Past its cache, which would keep the clauses in memory.
    groups = filter(None, map(group_of.__wrapped__, clauses[:MOST_LINES]))
    return {group.partition(" ")[0]: group.partition(" ")[2] for group in groups}


def _by_skills(table: Table, rows: Ints, skills: list[str]) -> tuple[Overlap, Floats]:
    column, overlap = table.texts["skills"], Overlap(len(rows))
    for skill in skills:
        having = column.where(skill.__eq__, rows)
        overlap.add(skill, having, _rarity(having))
    # An ad's list is a wish list: half of it is a good fit.
    return overlap, overlap.scores(column.of_sets(_count)[column.rows[rows]] / 2)


def _by_title(table: Table, rows: Ints, text: str) -> tuple[Overlap, Floats]:
    titles, overlap = table.texts["title"], Overlap(len(rows))
    words = Counter(word for word in telling_words(text) if len(word) > 1 and word[0].isalpha())
    for word, mentions in words.most_common(MOST_WORDS):
        having = in_field(table, [Wish((word,))], Part.TITLE, rows)
        if having.any():
            overlap.add(word, having, _rarity(having) * (1 + np.log(mentions)))
    return overlap, overlap.scores(titles.of_sets(_length)[titles.rows[rows]])


def _by_occupation(table: Table, rows: Ints, groups: dict[str, str]) -> tuple[Overlap, Floats]:
    column, overlap = table.texts["occupation"], Overlap(len(rows))
    for code, label in groups.items():
        overlap.add(label, column.where(code.__eq__, rows))
    return overlap, overlap.scores()


def _rarity(having: Mask) -> float:
    return float(np.log(1 + len(having) / max(having.sum(), 1)))


def _count(skills: str) -> int:
    return skills.count(SEPARATOR) + 1


def _length(title: str) -> int:
    return len(telling_words(title))

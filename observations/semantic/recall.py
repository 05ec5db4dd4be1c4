"""What meaning adds to a search and to a match, and the ads that are like one ad."""

import numpy as np
from typing_extensions import TypedDict

from observations import schemas
from observations.answers import NO_AD, NotFound
from observations.models import AdVector, SearchEntry
from observations.search.columns import Floats, Ints
from observations.search.find import ads_of_entries
from observations.search.query import SimilarQuery
from observations.search.ranking import best_first
from observations.search.selection import Selection
from observations.search.syntax import parse, pieces
from observations.search.table import Table, current_table
from observations.semantic.chunks import passages
from observations.semantic.nearest import cosines
from observations.semantic.setup import Unavailable, embed, query_vector, required_model
from scraping.fetch.services.embedders import Vectors, unit, unpacked

LEAST_COSINE = 0.3  # below it, texts are unrelated under the default models
LEAST_SHARE = 0.6  # of the best cosine
PASSAGES_OF_A_RESUME = 12


class Neighbour(TypedDict):
    ad: schemas.Ad
    similarity: float  # a cosine


class Similar(TypedDict):
    similar: list[Neighbour]


def vector_of_query(typed: str) -> Vectors | None:
    """Of what is wanted, without operators. None if that is nothing."""
    model = required_model()
    if not parse(typed).wanted:
        return None
    kept = [piece for piece in pieces(typed) if not piece["minus"]]
    wanted = [p["phrase"] or p["bare"] or "" for p in kept if p[0] not in ("OR", "AND")]
    return query_vector(model, " ".join(wanted).replace("*", ""))


def vector_of_text(text: str) -> Vectors | None:
    found = passages(text, PASSAGES_OF_A_RESUME)
    return unit(embed(found).sum(axis=0)) if found else None


def closeness(table: Table, vector: Vectors, rows: Ints) -> Floats:
    """1 for the nearest of the rows, and 0 for all that are far. Models differ in their scale."""
    found = cosines(table, vector, rows)
    best = found.max(initial=0)
    least = max(LEAST_COSINE, LEAST_SHARE * best)
    return np.asarray((found - least).clip(min=0) / max(best - least, 1e-9))


def similar(ad_id: str, query: SimilarQuery) -> Similar:
    """Other roles. The ad stands for its whole role, with its translations and linked copies."""
    model = required_model()
    entry = SearchEntry.objects.filter(ad=ad_id).values_list("id", flat=True).first()
    if entry is None:
        raise NotFound(NO_AD)
    with current_table() as table:
        is_ours = np.isin(table.roles, table.roles[table.ids == entry])
        ours = AdVector.objects.filter(state__model=model, entry__in=table.ids[is_ours].tolist())
        if not (vectors := list(ours.values_list("vector", flat=True))):
            raise Unavailable("This ad has not been embedded.")
        rows = Selection(table, query).rows
        rows = rows[~is_ours[rows]]
        found = cosines(table, unit(unpacked(vectors).sum(axis=0)), rows)
        rows, found = rows[found > 0], found[found > 0]
        best = best_first(table, rows, found, query.limit)
        scores = dict(zip(table.ids[rows[best]].tolist(), found[best].tolist(), strict=True))
    return {
        "similar": [
            Neighbour(ad=ad, similarity=round(scores[entry], 3))  # type: ignore[typeddict-item]
            for entry, ad in ads_of_entries(list(scores)).items()
        ]
    }

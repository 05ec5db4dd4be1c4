"""Skills and technologies, each under one name in every language."""

import re

from scraping.contract.vocabulary import Claim
from scraping.normalize import cues
from scraping.normalize.ad import Ad
from scraping.normalize.passage import Passage
from scraping.normalize.terms import Hit, Hits

NEIGHBOURHOOD = 25  # characters between two skills of a list
KNOWING = re.compile(r"\b(?:in|with|mit|avec|con|using|of|de|di|d')\s?$")
# These are everyday words only in lower case, or at the start of a sentence.
CLEAR_IN_CAPITALS = ("Excel", "Rust", "React", "CAD", "REST")


def read_skills(ad: Ad) -> Claim[list[str]] | None:
    """The quote is the sentence that names the first of them."""
    found = [
        (hits.passage, hit, name)
        for hits in (cues.SKILLS.find(ad.title), ad.hits(cues.SKILLS))
        for index, hit in enumerate(hits)
        if hit.kind[0] != "?" or _is_meant(hits, index)
        if (name := hit.kind.lstrip("?")) != ad.company.text.partition(" ")[0]
    ]
    if not found:
        return None
    passage, first, _ = found[0]
    names = list(dict.fromkeys(name for _, _, name in found))
    return next(passage.sentences([first.start])).claim(names)


def _is_meant(hits: Hits, index: int) -> bool:
    hit, passage = hits[index], hits.passage
    if not _is_written_as_a_name(hit, passage):
        return False
    before = passage.folded[max(0, hit.start - 8) : hit.start]
    if hit.kind == "?.NET":
        return True
    if hit.kind == "?CAD" and "$" in passage.text[max(0, hit.start - 12) : hit.end + 2]:
        return False
    if hit.kind[1:] in CLEAR_IN_CAPITALS and re.search(r"[a-z,/(] ?$", before):
        return True
    if len(hit.kind) > 2 and KNOWING.search(before) and hit.kind not in ("?Spring", "?Helm"):
        return True
    return any(
        max(other.start - hit.end, hit.start - other.end) <= NEIGHBOURHOOD
        and (other.kind[0] != "?" or _is_listed_with(hit, other, hits))
        for other in hits[max(0, index - 1) : index + 2]
        if other is not hit
    )


def _is_listed_with(hit: Hit, other: Hit, hits: Hits) -> bool:
    is_next = len(hits.between(hit, other).strip(" ,/").split()) <= 1
    return is_next and _is_written_as_a_name(other, hits.passage)


def _is_written_as_a_name(hit: Hit, passage: Passage) -> bool:
    if hit.kind == "?.NET":
        written = passage.text[max(0, hit.start - 2) : hit.end]
        return written.endswith(".NET") or written.lstrip(" (/") in (".Net", ".net")
    written = passage.text[hit.start : hit.end]
    return written in hit.kind and passage.folded[hit.end : hit.end + 1] not in ("'", "&")

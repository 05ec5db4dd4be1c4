"""The pieces of an ad that are embedded. Ads that share a title or a paragraph share its vector."""

import textwrap
from collections.abc import Iterator
from itertools import islice

from observations.models import Ad
from scraping.contract.hashing import digest
from scraping.fetch.services.embedders import Vectors, unit

SHORTEST, LONGEST = 150, 450  # characters; a small model reads little more
MOST_PASSAGES = 6  # what follows is nearly always perks and legal text


def chunks_of(ad: Ad) -> list[str]:
    """Its title first. An ad without fields has none."""
    title = ad.cell("title_normalized") or ad.cell("title")
    return list(dict.fromkeys([title, *passages(ad.cell("description") or "")])) if title else []


def passages(text: str, most: int = MOST_PASSAGES) -> list[str]:
    return list(islice(_passages(text[: 2 * most * LONGEST]), most))


def key_of(model: str, chunk: str) -> str:
    return digest(f"{model}\n{chunk}")


def combined(chunks: Vectors) -> Vectors:
    """The title counts as much as all passages."""
    return unit(chunks[0] + unit(chunks[1:].sum(axis=0)) if len(chunks) > 1 else chunks[0])


def _passages(text: str) -> Iterator[str]:
    """They end with lines, so that an edit to one paragraph leaves the others as they were."""
    gathered = ""
    for line in text.splitlines():
        for piece in textwrap.wrap(line, LONGEST) if len(line) > LONGEST else [line]:
            gathered = f"{gathered}\n{piece}".strip()
            if len(gathered) >= SHORTEST:
                yield gathered
                gathered = ""
    if gathered:
        yield gathered

"""Which ends of a range a single figure sets."""

from typing import TypeVar

from scraping.normalize.passage import Passage
from scraping.normalize.terms import Terms

Figure = TypeVar("Figure", int, float)

BOUNDS = Terms("bounds")


def open_end(line: Passage, start: int, end: int) -> str:
    """`min` for "from 60%" or "60% or more", `max` for "up to 60%", else nothing."""
    hits = BOUNDS.find(line)
    if lead := hits.before(start, "min", "max", within=0):
        return lead.kind
    if line.folded[end : end + 1] == "+" and not line.folded[end + 1 : end + 2].isalnum():
        return "min"
    trail = hits.after(end, "min after", "max after", within=0, clause=True)
    return trail.kind[:3] if trail else ""


def ends(low: Figure, high: Figure | None, only: str) -> dict[str, Figure]:
    if high is not None:
        return {"min": low, "max": high}
    return {only: low} if only else {"min": low, "max": low}

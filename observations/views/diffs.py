"""What changed between two texts, as pieces for a template to mark."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

Piece = tuple[Literal["same", "old", "new"], str]

# difflib can take quadratic time. Longer texts are shown as replaced whole.
MAX_PARTS = 600


def diff(old: str, new: str) -> list[Piece]:
    """Only the lines that differ, and within them the words."""
    pieces: list[Piece] = []
    for is_same, before, after in _blocks(old.splitlines(), new.splitlines(), "\n"):
        if is_same:
            pieces.append(("same", "…\n"))
            continue
        for n, (is_kept, gone, come) in enumerate(_blocks(_words(before), _words(after), "")):
            if n == 0:
                gone, come = gone.removeprefix(" "), come.removeprefix(" ")
            pieces += [("same", gone)] if is_kept else [("old", gone), ("new", come)]
        pieces.append(("same", "\n"))
    return [piece for piece in pieces if piece[1]]


def _words(text: str) -> list[str]:
    """Each with the space before it. The first gets one too, to equal itself in another place."""
    return re.findall(r"\s*\S+", f" {text}")


def _blocks(old: list[str], new: list[str], glue: str) -> Iterator[tuple[bool, str, str]]:
    if max(len(old), len(new)) > MAX_PARTS:
        yield False, glue.join(old), glue.join(new)
        return
    for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        yield kind == "equal", glue.join(old[a:b]), glue.join(new[c:d])

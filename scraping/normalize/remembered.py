"""One employer's ads share their labels and whole paragraphs, which need reading only once."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

from scraping.normalize.passage import Passage

Options = TypeVarTuple("Options")
Result = TypeVar("Result")

LINES = 4096


def remembered(
    read: Callable[[Passage, *Options], Result],
) -> Callable[[Passage, *Options], Result]:
    """For a rule that depends on one short line alone. Callers must not change its result."""
    # By the text, since a Sentence would keep its whole ad alive.
    results: dict[object, tuple[Result]] = {}

    @wraps(read)
    def recall(line: Passage, *options: *Options) -> Result:
        if not (known := results.get(key := (line.text, options))):
            if len(results) >= LINES:
                results.clear()
            known = results[key] = (read(line, *options),)
        return known[0]

    return recall

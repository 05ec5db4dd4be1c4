"""One employer's ads share their labels and whole paragraphs, which need reading only once."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from scraping.normalize.passage import Passage

Options = ParamSpec("Options")
Result = TypeVar("Result")

LINES = 2048


def remembered(
    read: Callable[Concatenate[Passage, Options], Result],
) -> Callable[Concatenate[Passage, Options], Result]:
    """For a rule that depends on one short line alone. Callers must not change its result."""

    # By the text, since a Sentence would keep its whole ad alive.
    @lru_cache(LINES)
    def by_text(text: str, *args: Any, **kwargs: Any) -> Result:
        return read(Passage(text), *args, **kwargs)

    @wraps(read)
    def recall(line: Passage, /, *args: Options.args, **kwargs: Options.kwargs) -> Result:
        return by_text(line.text, *args, **kwargs)  # type: ignore[arg-type]

    return recall

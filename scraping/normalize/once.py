from collections.abc import Callable
from functools import cache, wraps
from threading import Lock
from typing import TypeVar

Value = TypeVar("Value")


def once(load: Callable[[], Value]) -> Callable[[], Value]:
    """Load on first use. `cache` alone would let every thread that starts meanwhile load too."""
    cached, lock = cache(load), Lock()

    @cache
    @wraps(load)
    def loaded() -> Value:
        with lock:
            return cached()

    return loaded

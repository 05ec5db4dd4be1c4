import json
from typing import Any


def is_storable(value: Any) -> bool:
    """As JSON in any database. Some take no NUL, no lone surrogate, no NaN and no infinity."""
    try:
        return b"\\u0000" not in json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return False

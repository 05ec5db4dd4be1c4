"""What someone typed into the one box: an address, or words to search for."""

import re

from scraping.urls import BadURL

WITH_SCHEME = re.compile(r"[<\"']?[a-z][a-z0-9+.-]*://", re.IGNORECASE)
DOMAIN = re.compile(r"[<\"']?[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}\b")


def address_of(typed: str) -> str:
    """What `add_source` takes. Raises BadURL."""
    words = typed.split()
    if not words:
        raise BadURL("Paste an address, or type what to search for.")
    if words[0].lower().startswith("search:"):
        return typed
    if len(words) > 1 and all(WITH_SCHEME.match(word) or DOMAIN.match(word) for word in words):
        raise BadURL("These are several addresses. Paste them under Import.")
    # "Node.js Zürich" is a search, and an Ashby board's name may hold a space.
    has_path = DOMAIN.match(words[0]) and "/" in words[0]
    is_one_address = len(words) == 1 and re.search(r"[.:]", words[0])
    if WITH_SCHEME.match(words[0]) or has_path or is_one_address:
        return typed
    return f"search:{' '.join(words)}"

"""Take secrets out of a text that is about to be logged or shown."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from django.conf import settings

HIDDEN = "[hidden]"
SECRET_SETTING = re.compile(r"(KEY|KEY_ID|SECRET|TOKEN|PASSWORD|WEBHOOK)$", re.IGNORECASE)
SHORTEST = 6  # a shorter value would match ordinary words
NAME = r"(?:passw(?:or)?d|secret|token|api[_-]?key|signature|credential|authorization|sessionid)"
QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*')"""
# Each keeps its first group, and hides the rest of its match.
PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://)[^\s/]+(?=@)",
        r"(\b(?:authorization|cookie|x-api-key): )[^\n]+",
        r"(\bbearer )[\w.~+/=-]{12,}",
        rf"""({NAME}=)(?:{QUOTED}|[^\s&'"]+)""",
        rf"""((?:{NAME}|cookie)["'][:,] ?b?){QUOTED}""",
        r"()\bjc[a-z]?_[\w-]{20,}",
    )
]
URL = re.compile(r"""(?:https?://|(?<![^\s"'(])/(?=[^\s"'<>?]{0,2000}\?))[^\s"'<>]+""")


def redact(text: str) -> str:
    for secret in sorted(set(_known_secrets()), key=len, reverse=True):
        if len(secret) >= SHORTEST:
            text = text.replace(secret, HIDDEN)
    for pattern in PATTERNS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return URL.sub(_without_tokens, text)


def _known_secrets() -> Iterator[str]:
    if settings.configured:
        yield settings.SECRET_KEY
    for name, value in os.environ.items():
        if SECRET_SETTING.search(name):
            yield value.strip()
        with suppress(ValueError):
            if name.endswith("WEBHOOK"):  # libraries name the host and the path apart
                yield urlsplit(value.strip()).path
            if "@" in value and (password := urlsplit(value.strip()).password):
                yield from (password, unquote(password))


def _without_tokens(match: re.Match[str]) -> str:
    url = match[0].rstrip(".,:;)")
    scheme, mark, rest = url.partition(f"://{HIDDEN}@")
    try:
        from scraping.anonymous import anonymous_url

        if mark:
            kept = anonymous_url(f"{scheme}://{rest}").replace("://", mark, 1)
        else:
            kept = anonymous_url(url)
    except Exception:  # logging would answer any error by printing the record as it is
        kept = HIDDEN
    return kept + match[0][len(url) :]

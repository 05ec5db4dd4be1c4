"""The shapes of board keys and job ids that several vendors share."""

import re
from urllib.parse import SplitResult

from scraping.urls import bare_host

RESERVED = frozenset({"api", "b", "embed", "external-referrals", "meeting", "robots.txt"})
VENDORS_OWN = frozenset(
    """api app apply assets blog cdn developers docs documentation help id images jobs marketplace
    partners resources static staticfe status support""".split()
)
SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
LOCALE = re.compile(r"[a-z]{2}(-[A-Z]{2})?")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def is_key(key: str, shape: re.Pattern[str] = SLUG) -> bool:
    return bool(shape.fullmatch(key)) and key.lower() not in RESERVED


def subdomain(url: SplitResult, domain: str) -> str:
    """The tenant in `{tenant}.{domain}`, or nothing."""
    name, _, rest = bare_host(url).partition(".")
    return name if rest == domain and name not in VENDORS_OWN and is_key(name) else ""


def checked_id(value: object) -> str:
    """An id from a payload. It becomes part of a URL, and of the job's identity."""
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int)
        or not SLUG.fullmatch(str(value))
    ):
        raise ValueError("it has no usable id")
    return str(value)

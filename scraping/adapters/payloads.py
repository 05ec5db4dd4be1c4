"""Values out of a vendor's payload, in which any part may be missing or of another type."""

from html import escape
from typing import Any
from urllib.parse import urljoin

from scraping.contract.vocabulary import Workload, WorkMode
from scraping.urls import web_link

WORK_MODES: dict[str, WorkMode] = {"remote": "remote", "hybrid": "hybrid", "onsite": "onsite"}


def dig(value: Any, *path: str | int) -> Any:
    """A nested value, or None wherever the path ends early: every field is optional."""
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (LookupError, TypeError):
            return None
    return value


def each(value: Any, *path: str | int) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def count(value: Any) -> int | None:
    return int(value) if str(value).isdecimal() else None


def link_from(base: str, reference: Any) -> str:
    """The web address that a reference leads to, or nothing."""
    try:
        return web_link(urljoin(base, reference.strip())) if reference.strip() else ""
    except (AttributeError, ValueError):
        return ""


def percentages(low: Any, high: Any) -> Workload | None:
    """A workload from its two ends, which may be strings. Zero stands for none."""
    ends = {"min": count(low), "max": count(high)}
    stated: Any = {name: end for name, end in ends.items() if end and end <= 100}
    return stated if stated and stated.get("min", 0) <= stated.get("max", 100) else None


def work_mode(name: Any) -> WorkMode | None:
    """However the vendor spells it: `OnSite`, `on-site`, `ON_SITE`."""
    return WORK_MODES.get(str(name).lower().replace("_", "").replace("-", ""))


def sections(*parts: tuple[Any, Any]) -> str:
    """Join (heading, markup) pairs into one description, leaving out the empty ones."""
    return "".join(
        f"<h3>{escape(heading) if isinstance(heading, str) else ''}</h3><div>{markup}</div>"
        for heading, markup in parts
        if markup and isinstance(markup, str)
    )

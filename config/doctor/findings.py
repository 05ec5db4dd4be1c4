from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    state: Literal["ok", "off", "warning", "fault"]
    text: str
    remedy: str = ""


Findings = Iterator[Finding]
Check = Callable[[], Findings]


def ok(text: str) -> Finding:
    return Finding("ok", text)


def off(text: str) -> Finding:
    """Not set up, or not checked."""
    return Finding("off", text)


def warning(text: str, remedy: str) -> Finding:
    return Finding("warning", text, remedy)


def fault(text: str, remedy: str) -> Finding:
    return Finding("fault", text, remedy)

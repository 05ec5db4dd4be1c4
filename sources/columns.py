"""The columns of a file of sources: their names, and how a cell is read and written."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sources.configs import read_config
from sources.models import Binding, JobSource
from sources.services import parse_tags

YES = frozenset("yes y true 1 x ja wahr oui vrai si sì vero".split())
NO = frozenset("no n false 0 nein falsch non faux falso".split())
# Not "1,000", which is a thousand for some and one for others.
NUMBER = re.compile(r"\d{1,6}([.,](\d{1,2}|\d{4,}))?|0[.,]\d+|\d([.,]\d+)?[Ee][+-]0[0-5]")
HOUR = timedelta(hours=1)
BINDING_FIELDS = {field.name for field in Binding._meta.fields}


@dataclass(frozen=True)
class Column:
    field: str  # of the source or of its binding
    other_names: str = ""  # folded, the most telling first
    read: Callable[[str], Any] = str
    write: Callable[[Any], Any] = lambda value: value


def _line(cell: str) -> str:
    return " ".join(cell.split())


def _flag(cell: str) -> bool:
    if cell.lower() not in YES | NO:
        raise ValueError(f"{cell!r} is neither yes nor no.")
    return cell.lower() in YES


def _number(cell: str) -> float:
    if not NUMBER.fullmatch(cell):
        raise ValueError(f"{cell!r} is not a plain number, such as 12 or 0.5.")
    return float(cell.replace(",", "."))


def _whole_number(cell: str) -> int:
    if not (number := _number(cell)).is_integer():
        raise ValueError(f"{cell!r} is not a whole number.")
    return int(number)


def _hours(cell: str) -> timedelta:
    return timedelta(seconds=round(_number(cell) * 3600))


def _as_hours(span: timedelta) -> str:
    return f"{span / HOUR:.4f}".removesuffix(".0000")


def _as_flag(value: bool) -> str:
    return "yes" if value else "no"


COLUMNS = {
    "url": Column(
        "url",
        "sourceurl boardurl careersurl careerurl jobsurl careerspage careerpage karriereseite"
        " stellenseite pagecarriere pagecarrière urls link links lien website webseite homepage"
        " siteweb sitoweb domain domaine dominio",
    ),
    "name": Column(
        "name",
        "employer company companyname arbeitgeber firma firmenname unternehmen nom employeur"
        " entreprise nome azienda organisation organization",
        _line,
    ),
    "tags": Column(
        "tags",
        "tag labels schlagworte",
        lambda cell: parse_tags(cell.replace("\n", ",")),
        lambda tags: ", ".join(tag.name for tag in tags.all()),
    ),
    "family": Column("family_id", read=str.lower),
    "key": Column("key"),
    "config": Column(
        "config",
        "configuration",
        read_config,
        lambda config: json.dumps(config, ensure_ascii=False) if config else "",
    ),
    "paused": Column("paused", read=_flag, write=_as_flag),
    "home_url": Column("home_url"),
    "freshness_hours": Column("freshness", read=_hours, write=_as_hours),
    "detail_freshness_hours": Column("detail_freshness", read=_hours, write=_as_hours),
    "max_pages": Column("max_pages", read=_whole_number),
    "needs_rendering": Column("needs_rendering", read=_flag, write=_as_flag),
    "risk": Column("risk", "riskclass", str.lower),
}


def owner_of(source: JobSource, name: str) -> Any:
    return source.binding if name in BINDING_FIELDS else source


def positions(header: list[str]) -> dict[str, int]:
    """Where each column stands. Letter case, spaces and punctuation do not matter."""
    folded = [_folded(cell) for cell in header]
    found = {}
    for name, column in COLUMNS.items():
        names = (_folded(name), *column.other_names.split())
        if match := next((known for known in names if known in folded), None):
            found[name] = folded.index(match)
    return found


def header_score(cells: list[str]) -> int:
    found = positions(cells)
    return len(found) if "url" in found else 0


def named_twice(header: list[str]) -> list[str]:
    folded = [_folded(cell) for cell in header]
    return [header[at] for at in positions(header).values() if folded.count(folded[at]) > 1]


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))

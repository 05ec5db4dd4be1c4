"""Add sources from CSV, XLSX or a plain list. See docs/sources.md."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError

from scraping import adapters
from scraping.contract.messages import Board
from scraping.urls import bare_host, plain_form, tidy_url
from sources.audit import Actor
from sources.columns import COLUMNS, header_score, named_twice, owner_of, positions
from sources.configs import check_config
from sources.models import JobSource, Tag
from sources.services import board_of, draft_source, identity_of, save_sources, sources_by_identity
from sources.tables import CONTROL, BadFile, Row, Table, read_tables

Status = Literal["added", "known", "repeated", "failed"]


@dataclass
class Line:
    """What became of one row, or in a dry run what would."""

    where: str  # "line 7", or "Sheet2, line 7"
    text: str  # the URL as it was written
    status: Status = "added"
    source: JobSource | None = None  # a dry run leaves a new one unsaved
    message: str = ""
    tags: list[str] = field(default_factory=list)


@dataclass
class Report:
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # about the file as a whole
    dry_run: bool = False

    @property
    def counts(self) -> Counter[Status]:
        return Counter(line.status for line in self.lines)

    @property
    def summary(self) -> str:
        counts = self.counts
        added = f"{counts['added']} {'would be added' if self.dry_run else 'added'}"
        others = [f"{counts[s]} {s}" for s in ("known", "repeated", "failed") if counts[s]]
        return f"{', '.join([added, *others])}."


def import_sources(
    content: bytes, *, by: Actor, dry_run: bool = False, defaults: dict[str, Any] | None = None
) -> Report:
    """A known source stays as it is. Raises BadFile. Makes no request."""
    report = Report(dry_run=dry_run)
    tables = read_tables(content, header_score)
    has_header = any(table.header for table in tables)
    for table in tables:
        if has_header and not table.header:
            report.notes.append(f"The sheet {table.sheet!r} has no column 'url' and was left out.")
            continue
        at = _positions(table, report)
        report.lines += [_line(row, at, table.sheet, defaults or {}) for row in table.rows]
    if not report.lines:
        raise BadFile("It lists no sources.")
    _settle(report, by)
    return report


def import_urls(
    urls: list[str], config: dict[str, Any], *, by: Actor, dry_run: bool = False
) -> Report:
    """The same for pasted URLs, which share one config."""
    lines = [Line(f"URL {number}", url) for number, url in enumerate(urls, 1)]
    for line in lines:
        with _failing(line):
            line.source = draft_from({"url": line.text, "config": config})
    report = Report(lines, dry_run=dry_run)
    _settle(report, by)
    return report


def draft_from(values: dict[str, Any]) -> JobSource:
    """A checked but unsaved source, from values by field name. Raises ValueError."""
    values = dict(values)
    url, family, key = values.pop("url"), values.pop("family_id", ""), values.pop("key", "")
    source = draft_source(board_as(url, family, key, values.get("config", {})))
    values["config"] = source.binding.config | values.get("config", {})
    if "home_url" in values:
        values["home_url"] = tidy_url(values["home_url"])
        source.home_identity = identity_of(board_of(values["home_url"]))
    for name, value in values.items():
        owner = owner_of(source, name)
        try:
            setattr(owner, name, owner._meta.get_field(name).clean(value, owner))
        except ValidationError as error:
            raise ValueError(f"{name}: {error.messages[0]}") from None
    check_config(source.family_id, source.binding.config)
    return source


def board_as(url: str, family: str, key: str, config: dict[str, Any]) -> Board:
    found = board_of(url)
    if not family and found.family == adapters.PAGE and "items" in config:
        family = "configured"
    if family in ("", found.family):
        return found
    if family not in adapters.registry():
        raise ValueError(f"There is no family {family!r}. Leave it out to have it detected.")
    if adapters.get(family).domains and not adapters.for_host(urlsplit(found.url)) and not key:
        key = bare_host(urlsplit(found.url))  # a custom domain
    url = tidy_url(url)
    return Board(family=family, key=key or plain_form(urlsplit(url)), url=url)


def _positions(table: Table, report: Report) -> dict[str, int]:
    if not table.header:
        filled = {at for row in table.rows for at, cell in enumerate(row.cells) if cell}
        if sum(sum(map(bool, row.cells)) > 1 for row in table.rows) * 2 > len(table.rows):
            raise BadFile("It has several columns, and none is named 'url'. Add a header row.")
        return {"url": min(filled, default=0)}
    if twice := named_twice(table.header):
        raise BadFile(f"It has two columns named {twice[0]!r}.")
    found = positions(table.header)
    if unknown := [
        name for at, name in enumerate(table.header) if name and at not in found.values()
    ]:
        report.notes.append(f"These columns were left out: {', '.join(map(repr, unknown))}.")
    return found


def _line(row: Row, at: dict[str, int], sheet: str, defaults: dict[str, Any]) -> Line:
    cells = {name: row.cells[i] for name, i in at.items() if i < len(row.cells) and row.cells[i]}
    line = Line(f"{sheet}, line {row.line}".removeprefix(", "), cells.get("url", ""))
    with _failing(line):
        if row.problem or not line.text:
            raise ValueError(row.problem or "It has no URL.")
        values = defaults | dict(_values(cells))
        line.tags = values.pop("tags", [])
        line.source = draft_from(values)
    return line


@contextmanager
def _failing(line: Line) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        line.status, line.message = "failed", str(error)


def _values(cells: dict[str, str]) -> Iterator[tuple[str, Any]]:
    for name, cell in cells.items():
        try:
            yield COLUMNS[name].field, COLUMNS[name].read(CONTROL.sub(" ", cell))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None


def _settle(report: Report, by: Actor) -> None:
    drafts = [(line, line.source) for line in report.lines if line.source]
    first: dict[str, tuple[Line, JobSource]] = {}
    for line, draft in drafts:
        first.setdefault(draft.identity, (line, draft))
    if report.dry_run:
        known = sources_by_identity(first)
    else:
        tags = [
            Tag(source=draft, name=name) for line, draft in first.values() for name in line.tags
        ]
        known = save_sources([draft for _, draft in first.values()], by=by, tags=tags)
    for line, draft in drafts:
        earlier, source = first[draft.identity]
        line.source = known.get(draft.identity, source)
        if earlier is not line:
            line.status, line.message = "repeated", f"The same source as {earlier.where}."
        elif draft.identity in known:
            line.status = "known"

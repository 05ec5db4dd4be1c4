"""Tables as people save them: CSV, XLSX or a plain list, told apart by their bytes."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sources.spreadsheets import as_typed

MAX_BYTES = 10 * 2**20
MAX_UNPACKED_BYTES = 30 * 2**20
MAX_ELEMENTS = 1_000_000  # of XML: an empty cell is four bytes, and 300 once parsed
MAX_ROWS = 20_000
MAX_SHEET_ROWS = 2**20  # Excel's own limit, and blank rows count
MAX_COLUMNS = 100
HEADER_WITHIN = 50  # filled rows: a title and notes may stand above it
DELIMITERS = ",;\t|"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
MORE_THAN_A_URL = re.compile(r"[,;|]\s|\s[,;|#]|[,;|\s](https?://|www\.)")

# How many of a row's cells are names of columns; none if it cannot be the header.
Score = Callable[[list[str]], int]


class BadFile(ValueError):
    """Nothing of the file can be used."""


@dataclass
class Row:
    line: int
    cells: list[str]
    problem: str = ""


@dataclass
class Table:
    header: list[str]  # empty where there is none
    rows: list[Row]
    sheet: str = ""  # named only where there are several


def read_tables(content: bytes, score: Score) -> list[Table]:
    if len(content) > MAX_BYTES:
        raise BadFile(f"It is larger than {MAX_BYTES // 2**20} MB.")
    if content.startswith(OLD_OFFICE):
        raise BadFile("It is an old or password-protected Office file. Save it as XLSX or CSV.")
    if not content.startswith(b"PK\x03\x04"):
        return [_text_table(_lines(content), score)]
    sheets = _sheets(content)
    return [_table(rows, score, name if len(sheets) > 1 else "") for name, rows in sheets.items()]


def _table(rows: list[Row], score: Score, sheet: str = "") -> Table:
    rows = [row for row in rows if not _is_comment(row)]
    best = max(rows[:HEADER_WITHIN], key=lambda row: score(row.cells), default=None)
    if best is None or not score(best.cells):
        return Table([], rows, sheet)
    # Pasting two files together repeats the header.
    below = [row for row in rows if row.line > best.line and row.cells != best.cells]
    return Table(best.cells, below, sheet)


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not any(row.cells[1:])


def _text_table(lines: list[str], score: Score) -> Table:
    def header_by(delimiter: str) -> list[str]:
        return _table(list(islice(_records(lines, delimiter), HEADER_WITHIN)), score).header

    headers = {delimiter: header_by(delimiter) for delimiter in DELIMITERS}
    delimiter = max(headers, key=lambda mark: (score(headers[mark]), len(headers[mark])))
    if len(headers[delimiter]) < 2:
        return _plain_list(lines, score)
    table = _table(_limited(_records(lines, delimiter)), score)
    for row in table.rows:
        if any(row.cells[len(table.header) :]):
            row.problem = f"It has more cells than the header. Quote any that holds {delimiter!r}."
    return table


def _plain_list(lines: list[str], score: Score) -> Table:
    """A URL may hold commas, so they split a list only if each line has one outside its query."""
    lines = [line.strip(f"{DELIMITERS} \n") for line in lines]
    paths = [line.partition("?")[0] for line in lines if line and not line.startswith("#")]
    delimiter = next((mark for mark in DELIMITERS if all(mark in path for path in paths)), "\t")
    table = _table(_limited(_records(lines, delimiter)), score)
    for row in table.rows:
        if any(row.cells[1:]) or MORE_THAN_A_URL.search(row.cells[0].partition("?")[0]):
            row.problem = "A list has one URL on each line, and nothing else."
    return table


def _lines(content: bytes) -> list[str]:
    from bs4 import UnicodeDammit

    if not content:  # which it would log as undecodable
        return []
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\x00" in text or text.startswith("%PDF"):
        raise BadFile("It is neither text nor an XLSX workbook.")
    if max(text.count("\n"), text.count("\r")) > MAX_SHEET_ROWS:
        raise _too_long()
    return list(io.StringIO(text, newline=None))


def _records(lines: list[str], delimiter: str) -> Iterator[Row]:
    """A quote that is never closed costs its own line, where `csv` would take all that follow."""
    form: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    start = 0
    while start < len(lines):
        line, first = lines[start], start
        start += 1
        if not line.strip(f"{DELIMITERS} \n"):
            continue
        is_open = line.count('"') % 2 == 1
        rest = (lines[number] for number in range(first, len(lines) if is_open else start))
        reader = csv.reader(rest, strict=is_open, **form)
        try:
            row = _row(first + 1, next(reader))
        except csv.Error:
            yield Row(first + 1, [line], "It has a quote that is not closed, or a huge cell.")
        else:
            start = first + reader.line_num
            if any(row.cells):
                yield row


def _sheets(content: bytes) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    sheets: dict[str, list[Row]] = {}
    try:
        _check_unpacked_size(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    room = MAX_ROWS - sum(map(len, sheets.values()))
                    sheets[sheet.title] = _limited(_sheet_rows(sheet), room)
    except BadFile:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise BadFile("It is a damaged XLSX workbook, or another kind of archive.") from error
    return {name: rows for name, rows in sheets.items() if rows}


def _check_unpacked_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # `zipfile` reads no more of a member than its stated size.
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise BadFile(f"It unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB.")
        parts = [archive.read(member) for member in archive.infolist()]
    if sum(part.count(b"<") - part.count(b"</") for part in parts) > MAX_ELEMENTS:
        raise BadFile("It has too many cells, filled or formatted. Save the sheet as CSV.")
    if any(b"<!ENTITY" in part.replace(b"\x00", b"") for part in parts):
        raise BadFile("It defines XML entities, as no spreadsheet program does.")


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly, and rows would be lost
    for line, values in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), 1):
        if line > MAX_SHEET_ROWS:
            raise _too_long()
        if values.count(None) < len(values) and any((row := _row(line, values)).cells):
            yield row


def _row(line: int, values: Sequence[Any]) -> Row:
    kept = values[:MAX_COLUMNS]
    return Row(line, ["" if value is None else as_typed(str(value).strip()) for value in kept])


def _limited(rows: Iterator[Row], room: int = MAX_ROWS) -> list[Row]:
    taken = list(islice(rows, room + 2))
    if len(taken) > room + 1:  # and the header
        raise _too_long()
    return taken


def _too_long() -> BadFile:
    return BadFile(f"It has more than {MAX_ROWS:,} rows. Split it.")

"""Sources as CSV, XLSX or a plain list, in a form that can be imported again."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from sources.columns import COLUMNS, owner_of
from sources.models import JobSource
from sources.spreadsheets import as_text
from sources.tables import CONTROL

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "txt": "text/plain; charset=utf-8",
}


def export_sources(sources: QuerySet[JobSource], format: str) -> bytes:
    """`format` is a key of CONTENT_TYPES. A plain list has only URLs, and no file has tokens."""
    if format == "txt":
        return _csv(([url] for url in sources.values_list("url", flat=True)), bom=False)
    whole = sources.select_related("binding").prefetch_related("tags").iterator(chunk_size=500)
    rows: list[Sequence[Any]] = [list(COLUMNS), *map(_cells, whole)]
    return _xlsx(rows) if format == "xlsx" else _csv(rows)


def _cells(source: JobSource) -> list[Any]:
    return [c.write(getattr(owner_of(source, c.field), c.field)) for c in COLUMNS.values()]


def _csv(rows: Iterable[Sequence[Any]], *, bom: bool = True) -> bytes:
    """Without the BOM, Excel takes UTF-8 for another encoding."""
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8")


def _xlsx(rows: Iterable[Sequence[Any]]) -> bytes:
    from openpyxl import Workbook

    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Sources")
    sheet.freeze_panes = "A2"
    for row in rows:
        sheet.append([as_text(CONTROL.sub(" ", c)) if isinstance(c, str) else c for c in row])
    book.save(file)
    return file.getvalue()

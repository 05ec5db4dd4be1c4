import json
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from sources.models import JobSource
from sources.source_export import CONTENT_TYPES, export_sources


class Command(StoreCommand):
    help = "List the sources and their state."

    def add_arguments(self, parser: CommandParser) -> None:
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--json", dest="as_json", action="store_true", help="list them as JSON")
        form.add_argument(
            "--export",
            type=Path,
            metavar="FILE",
            help="write a .csv, .xlsx or .txt for `add --file`",
        )

    def handle(self, *, as_json: bool, export: Path | None, **options: Any) -> None:
        if export:
            self._export(export)
            return
        sources = JobSource.objects.with_state().prefetch_related("suggestions").order_by("id")
        rows = [_row(source) for source in sources]
        if as_json:
            self.stdout.write(json.dumps(rows, ensure_ascii=False, indent=2))
        elif rows:
            self._print_table(rows)
        else:
            self.tell("There are no sources yet. Try `jobcache add URL`.")

    def _export(self, file: Path) -> None:
        if (format := file.suffix.lower().lstrip(".")) not in CONTENT_TYPES:
            raise CommandError("The file's name must end in .csv, .xlsx or .txt.", returncode=2)
        sources = JobSource.objects.order_by("id")
        try:
            file.write_bytes(export_sources(sources, format))
        except OSError as error:
            raise CommandError(
                f"{file} cannot be written: {error.strerror}.", returncode=2
            ) from None
        only = " A plain list holds only their URLs." if format == "txt" else ""
        self.tell(f"Wrote {sources.count()} sources to {file}.{only}")

    def _print_table(self, rows: list[dict[str, Any]]) -> None:
        line = "{id:>5}  {state:8} {open_ads:>8}  {family:16} {url}"
        self.stdout.write(
            line.format_map({name: name.upper().replace("_", " ") for name in rows[0]})
        )
        for row in rows:
            self.stdout.write(line.format_map(row))
            if row["error"]:
                self.stdout.write(f"{'':7}{row['error']}")
            for suggestion in row["suggestions"]:
                self.stdout.write(f"{'':7}It embeds the board {suggestion['url']}")


def _row(source: JobSource) -> dict[str, Any]:
    return {
        "id": source.pk,
        "url": source.url,
        "family": source.family_id,
        "key": source.key,
        "state": source.state,
        "open_ads": source.open_ads,
        "last_read": source.last_read or None,
        "error": source.error or None,
        "suggestions": [
            {"family": suggestion.family_id, "key": suggestion.key, "url": suggestion.url}
            for suggestion in source.open_suggestions
        ],
    }

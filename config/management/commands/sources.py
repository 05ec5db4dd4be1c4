import json
from typing import Any

from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from sources.models import JobSource


class Command(StoreCommand):
    help = "List the sources and their state."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", dest="as_json", action="store_true")

    def handle(self, *, as_json: bool, **options: Any) -> None:
        sources = JobSource.objects.with_state().prefetch_related("suggestions").order_by("id")
        rows = [_row(source) for source in sources]
        if as_json:
            self.stdout.write(json.dumps(rows, ensure_ascii=False, indent=2))
        elif rows:
            self._print_table(rows)
        else:
            self.tell("There are no sources yet. Try `jobcache add URL`.")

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
            for suggestion in source.suggestions.all()
            if not suggestion.dismissed
        ],
    }

from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from config.management.filters import add_options, bad_query_is_wrong_usage, given
from observations.changes import current_cursor
from observations.export import ads_to_export, csv_lines, json_lines
from observations.search.query import Filters

FORMATS = {"jsonl": json_lines, "csv": csv_lines}


class Command(StoreCommand):
    help = "Write the ads to standard output: all open ones, or those that the filters select."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="jsonl", help="default: jsonl")
        parser.add_argument(
            "--cursor-to",
            type=Path,
            metavar="FILE",
            help="write there the cursor with which the change feed goes on from this export",
        )
        add_options(parser, Filters)

    def handle(self, *, format: str, cursor_to: Path | None, **options: Any) -> None:
        cursor = current_cursor() if cursor_to else ""
        with bad_query_is_wrong_usage():
            ads = ads_to_export(given(Filters, options))
        for line in FORMATS[format](ads):
            self.stdout.write(line)
        if cursor_to:  # only now, so that a cursor never stands for half an export
            self.stdout.flush()
            try:
                cursor_to.write_text(f"{cursor}\n")
            except OSError as error:
                why = f"{cursor_to} cannot be written: {error.strerror}."
                raise CommandError(why, returncode=2) from None

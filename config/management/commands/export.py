from typing import Any

from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from config.management.filters import add_options, bad_query_is_wrong_usage, given
from observations.export import ads_to_export, csv_lines, json_lines
from observations.search.query import Filters

FORMATS = {"jsonl": json_lines, "csv": csv_lines}


class Command(StoreCommand):
    help = "Write the ads to standard output: all open ones, or those that the filters select."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="jsonl")
        add_options(parser, Filters)

    def handle(self, *, format: str, **options: Any) -> None:
        with bad_query_is_wrong_usage():
            ads = ads_to_export(given(Filters, options))
        for line in FORMATS[format](ads):
            self.stdout.write(line)

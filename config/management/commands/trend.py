import json
from typing import Any

from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from config.management.filters import add_options, bad_query_is_wrong_usage, given
from observations.export import table_lines
from observations.search.query import TrendQuery
from observations.search.trend import Week, trend


class Command(StoreCommand):
    help = "Count the open, new and closed roles of a search for each week, as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", dest="as_json", action="store_true", help="instead of CSV")
        add_options(parser, TrendQuery, query_is_an_argument=True)

    def handle(self, *, as_json: bool, **options: Any) -> None:
        with bad_query_is_wrong_usage():
            weeks = trend(given(TrendQuery, options))
        if as_json:
            self.stdout.write(json.dumps({"weeks": weeks}, indent=2))
        else:
            self.stdout.write("".join(table_lines(Week.__annotations__, weeks)))

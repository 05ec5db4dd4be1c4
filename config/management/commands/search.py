import json
from typing import Any

from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from config.management.filters import add_options, bad_query_is_wrong_usage, given
from observations.models import Ad
from observations.search.find import Results, search
from observations.search.query import Query


class Command(StoreCommand):
    help = "Find ads by their words and by filters."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--json", dest="as_json", action="store_true", help="whole ads, with facets"
        )
        add_options(parser, Query, query_is_an_argument=True)

    def handle(self, *, as_json: bool, **options: Any) -> None:
        with bad_query_is_wrong_usage():
            query = given(Query, options)
            results = search(query if as_json else query.model_copy(update={"facets": []}))
        if as_json:
            self.stdout.write(json.dumps(results, ensure_ascii=False, indent=2))
        else:
            self._print(results)

    def _print(self, results: Results) -> None:
        for typed, meant in results["corrections"].items():
            self.tell(f"No ad says {typed!r}, so these are the hits for {meant!r}.")
        for ad in results["hits"]:
            cells = {name: field["cell"] for name, field in ad["fields"].items()}
            places = [place["name"] for place in cells.get("locations", [])[:3]]
            heading = filter(None, [cells.get("title"), cells.get("company"), ", ".join(places)])
            snippet = "".join(piece["text"] for piece in results["matches"][ad["ad_id"]]["snippet"])
            self.stdout.write(f"{' · '.join(heading)}\n  {ad['url']}\n  {snippet}\n\n")
        more = f" For more, add --cursor {results['next']}" if results["next"] else ""
        self.tell(f"{len(results['hits'])} of {results['total']:,} roles.{more}")
        if not results["total"] and not Ad.objects.exists():
            self.tell("This store has no ads yet. Try `jobcache add URL`, then `jobcache run`.")

from typing import Any

from config.management.base import StoreCommand
from observations.search.index import rebuild


class Command(StoreCommand):
    help = "Build the search index anew from the ads. Reading and searching may go on meanwhile."

    def handle(self, **options: Any) -> None:
        self.tell(f"Indexed the ads of {sum(rebuild()):,} jobs.")

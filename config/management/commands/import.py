from typing import Any

from django.core.management.base import CommandParser

from config.management import progress
from config.management.base import StoreCommand
from runs.imports import ONLY_IMPORTS, imported_ads, scrape_url
from runs.models import Import
from scraping.urls import BadURL


class Command(StoreCommand):
    help = "Read single job pages into the store now. Prints each ad's id, status and title."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("urls", nargs="+", metavar="URL", help="one job's page or PDF")

    def handle(self, *, urls: list[str], **options: Any) -> None:
        imports, failed = {}, False
        for position, url in enumerate(urls, 1):
            try:
                request = scrape_url(url, read_now=True)
                imports[request.pk] = request
            except BadURL as error:
                self.tell(f"URL {position}: bad_url: {error}")
                failed = True
        progress.work(ONLY_IMPORTS)
        for request in imports.values():
            request.refresh_from_db()
            failed |= not self._report(request)
        if failed:
            raise SystemExit(1)

    def _report(self, request: Import) -> bool:
        if not request.finished_at:
            self.tell(f"{request.url}: pending: Its host asked for a rest. It stays queued.")
        elif request.code:
            self.tell(f"{request.url or 'A URL'}: {request.code}: {request.detail}")
        for ad in imported_ads(request):
            self.stdout.write(f"{ad.id}\t{ad.status}\t{ad}")
        return request.job is not None

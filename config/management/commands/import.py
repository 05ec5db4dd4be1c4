from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Q

from config.management import progress
from config.management.base import StoreCommand
from observations.models import Job
from runs.imports import scrape_url, settled
from runs.models import Priority
from scraping.contract.messages import Kind
from scraping.urls import BadURL


class Command(StoreCommand):
    help = "Read single job pages into the store now. Prints each ad's id, status and title."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("urls", nargs="+", metavar="URL")

    def handle(self, *, urls: list[str], **options: Any) -> None:
        jobs, failed = {}, False
        for url in urls:
            try:
                jobs[url] = scrape_url(url)
            except BadURL as error:
                self.tell(str(error))
                failed = True
        progress.work(Q(kind=Kind.FETCH_DETAIL, priority=Priority.WAITED_FOR))
        for url, job in jobs.items():
            failed |= not self._report(url, settled(job))
        if failed:
            raise SystemExit(1)

    def _report(self, url: str, job: Job | None) -> bool:
        if job is None:
            self.tell(f"{url}: rate_limited: Its host asked for a rest. The import stays queued.")
            return False
        if job.error:
            self.tell(f"{url}: {job.error_category}: {job.error}")
            return False
        for ad in job.ads.filter(superseded_by=None):
            self.stdout.write(f"{ad.id}\t{ad.status}\t{ad}")
        return True

from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser

from config.management.base import StoreCommand
from observations import feed
from observations.erasure import linked_jobs, whole_job
from observations.lookup import find_job
from observations.models import Ad, Job, Status
from runs import scrubbing
from runs.erasing import erase
from scraping.urls import BadURL
from sources.audit import COMMAND_LINE


class Command(StoreCommand):
    help = "Erase ads for good, in all their languages, with their history and evidence."
    needs_catalog = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="+", metavar="AD", help="an ad's id, or its URL")
        parser.add_argument("--linked", action="store_true", help="also the ads of linked roles")
        parser.add_argument("--yes", action="store_true", help="without it, they are only listed")

    def handle(self, *, names: list[str], linked: bool, yes: bool, **options: Any) -> None:
        job_ids = [_job_id(name.strip()) for name in names]
        chosen = set[str]().union(*map(whole_job, job_ids))
        others = set[str]().union(*map(linked_jobs, job_ids)) - chosen
        for ad in [] if linked else _ads(others):
            self.tell(f"Stays, though linked to it (see --linked): {ad.id} {ad.url}")
        if not yes:
            for ad in _ads(chosen | others if linked else chosen):
                self.stdout.write(f"{ad.id}\t{ad.url}\t{ad}")
            raise CommandError(
                "Nothing was erased. To erase these for good, add --yes.", returncode=2
            )
        for job_id in job_ids:
            for ad_id in sorted(erase(job_id, by=COMMAND_LINE, with_linked=linked)):
                self.stdout.write(f"{ad_id}\terased")
        feed.sequence()
        for copy in scrubbing.copies_of_the_store():
            self.tell(f"{copy} may still hold it, as may your backups.")
        if not scrubbing.finish_erasures():
            raise CommandError(
                "It is erased from the store, but not yet from all files. That is tried again by"
                " `up`, by each `run` and by `prune`, until it is done."
            )


def _job_id(name: str) -> str:
    if job_id := Ad.objects.filter(id=name).values_list("job", flat=True).first():
        return job_id
    try:
        job: Job | None = find_job(name)
    except BadURL:
        job = None
    if job is None:
        raise CommandError(f"No ad has the id or URL {name!r}. Nothing was erased.", returncode=2)
    return job.id


def _ads(job_ids: set[str]) -> list[Ad]:
    return list(Ad.objects.filter(job__in=job_ids).exclude(status=Status.ERASED).order_by("id"))

"""The bottom-up path: read one job by its URL, through a task and a lease like any other."""

from django.utils import timezone

from observations.ledger import Ledger, Origin
from observations.lookup import find_job
from observations.models import Job
from observations.transactions import retried
from scraping import adapters
from scraping.urls import tidy_url


@retried
def scrape_url(url: str) -> Job:
    """Ask for a job to be read before all else. Raises BadURL."""
    known = find_job(url)
    ref = known.ref if known else adapters.locate(tidy_url(url))
    ledger = Ledger([ref.id], Origin())
    job = ledger.job(ref)
    job.urgent, job.check_at = True, timezone.now()
    ledger.save()
    return job


def settled(job: Job) -> Job | None:
    """The job as its read has left it, or none while that is still to come."""
    job = Job.objects.select_related("merged_into").get(pk=job.pk)
    job = job.merged_into or job
    return None if job.urgent else job

"""Keep jobs that lie outside a source's countries out of the shared set."""

from observations.models import Job
from scraping.contract.errors import ScrapeError
from scraping.contract.messages import Reading
from scraping.countries import Countries
from sources.models import JobSource


def is_unwanted(job: Job, reading: Reading, source: JobSource | None) -> bool:
    """Such a job stays listed, without an ad, and so is not read again until it changes.

    A filter never holds back an import, or the news of an ad that is stored already.
    """
    if source is None or job.urgent or job.state != Job.State.WAITING:
        return False
    try:
        if not Countries.of(source.binding.config).exclude_ads(reading):
            return False
        if reading.stage == "listing":
            return True
        # A job's page is read once, on behalf of all who list it.
        others = job.presences.filter(last_seen=None).exclude(source=source)
        configs = others.values_list("source__binding__config", flat=True)
        return all(Countries.of(config).exclude_ads(reading) for config in configs)
    except ScrapeError:  # the next read of its listing tells the operator
        return False

"""After a switch, join each ad that was read from the careers page with the board's own."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from django.db.models import Q

from observations.batching import batches
from observations.ledger import Ledger, Origin
from observations.merging import merge
from observations.models import Ad, Job, Status
from scraping import adapters
from scraping.identity import job_id_from_url
from sources.models import JobSource


def take_over_page_ads(source: JobSource, origin: Origin) -> None:
    if not source.home_url:
        return
    readers = JobSource.objects.filter(Q(pk=source.pk) | Q(url=source.home_url))
    ads = Ad.objects.filter(status=Status.OPEN, job__state=Job.State.OPEN)
    if not (old := list(ads.filter(job__family=adapters.PAGE, job__source__in=readers))):
        return
    new = list(ads.filter(job__family=source.family_id, job__presences__source=source))
    for pairs in batches(_twins(old, new).items()):
        ledger = Ledger([job_id for pair in pairs for job_id in pair], origin)
        for old_id, new_id in pairs:
            merge(ledger, ledger.jobs[old_id], ledger.jobs[new_id])
        ledger.save()


def _twins(old: list[Ad], new: list[Ad]) -> dict[str, str]:
    """Old job id to new, by the application link or by a title that is unique on both sides."""
    twins = {}
    for mark in (_title, _title_and_city):
        ours, theirs = _jobs_by(mark, old), _jobs_by(mark, new)
        for key in ours.keys() & theirs.keys():
            if len(ours[key]) == len(theirs[key]) == 1:
                twins[min(ours[key])] = min(theirs[key])
    cities = {ad.job_id: _city(ad) for ad in [*old, *new]}
    twins = {a: b for a, b in twins.items() if len({cities[a], cities[b]} - {""}) < 2}
    listed = {ad.job_id for ad in new}
    # A link that several ads share is a general application form.
    for job_id, applicants in _jobs_by(_applied_for, old).items():
        if job_id in listed and len(applicants) == 1:
            twins[min(applicants)] = str(job_id)
    return twins


def _jobs_by(mark: Callable[[Ad], Hashable], ads: Iterable[Ad]) -> dict[Hashable, set[str]]:
    jobs = defaultdict(set)
    for ad in ads:
        jobs[mark(ad)].add(ad.job_id)
    return jobs


def _title(ad: Ad) -> str:
    return str(ad.cell("title_normalized") or ad.cell("title")).casefold()


def _city(ad: Ad) -> str:
    return str((ad.cell("locations") or [{}])[0].get("city", ""))


def _title_and_city(ad: Ad) -> tuple[str, str]:
    return _title(ad), _city(ad)


def _applied_for(ad: Ad) -> str:
    return job_id_from_url(url) if (url := ad.cell("apply_url")) else ""

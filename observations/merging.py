"""Find out which stored job a URL belongs to, and join two jobs that prove to be one."""

from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from django.db.models import QuerySet

from observations.ledger import Ledger
from observations.lookup import aliases_among, jobs_merged_into
from observations.models import Ad, Alias, CloseReason, Job, Status
from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.messages import JobRef, Reading
from scraping.identity import job_id_from_url
from scraping.urls import BadURL
from sources.prepared import prepared


class Identities:
    """What the store knows of the URLs in a batch, looked up before any job is locked."""

    def __init__(self, refs: Sequence[JobRef], readings: Sequence[Reading]) -> None:
        self.other_urls = {reading.job.id: other_urls(reading) for reading in readings}
        self.aliased = dict(aliases_among([ref.id for ref in refs]))
        # A vendor's job keeps its id when its URL changes.
        vendor_ids = {
            (ref.board.url, ref.external_id) for ref in refs if ref.external_id and _is_vendors(ref)
        }
        twins = _jobs_numbered({external_id for _, external_id in vendor_ids})
        # A URL that has passed to another job is no longer that of the one stored at it.
        heirs = {ref.id: ref.external_id for ref in refs if ref.external_id}
        self.twins = {
            (board, external_id): job_id
            for job_id, board, external_id in twins
            if (board, external_id) in vendor_ids and heirs.get(job_id, external_id) == external_id
        }
        targets = [*(reading.job.id for reading in readings), *self.aliased.values()]
        # In one query, PostgreSQL would walk all ads of a store that is growing.
        self.forerunners = set(_forerunners(dict(jobs_merged_into(targets))))
        self.job_ids = {
            *(ref.id for ref in refs),
            *self.forerunners,
            *self.aliased.values(),
            *self.twins.values(),
            *(job_id for urls in self.other_urls.values() for job_id in urls),
        }

    def job(self, ledger: Ledger, ref: JobRef, read_by: str) -> Job:
        """A vendor's word on identity is final. Any other URL may be an alias."""
        speaks_for_itself = _is_vendors(ref) and read_by == ref.board.family
        if ref.id in self.aliased:
            known = ledger.jobs[self.aliased[ref.id]]
            if not speaks_for_itself or _is_mirror(ref.board.family, ref, known):
                return known
        job = ledger.job(ref)
        if speaks_for_itself or job.family == ref.board.family == adapters.PAGE:
            job.locate_at(ref)
        if ref.id in self.aliased:
            Alias.objects.filter(id=ref.id).delete()
            if job.merged_into_id:
                job.merged_into_id, job.state, job.strength = None, Job.State.WAITING, 0
        return job

    def claim_urls(self, ledger: Ledger, job: Job, reading: Reading) -> None:
        """Keep the reading's other URLs as aliases, and take over weaker jobs found at them."""
        authority = adapters.get(reading.family).authority
        for other_id, url in self.other_urls[reading.job.id].items():
            other = ledger.jobs.get(other_id)
            if other is None:
                alias = Alias(
                    id=other_id, job_id=job.id, url=url, device_id=ledger.origin.device_id
                )
                ledger.aliases.setdefault(other_id, alias)
            elif (
                adapters.get(other.family).authority < authority
                or _is_mirror(other.family, other, job)
                or _is_translation(other, url, reading)
            ):
                merge(ledger, other, job)
        if twin := self.twins.get((reading.job.board.url, reading.job.external_id)):
            merge(ledger, ledger.jobs[twin], job)
        for old in map(ledger.jobs.__getitem__, self.forerunners):
            if old.merged_into_id == job.id:
                supersede_ads(ledger, old, job)


@prepared
def _jobs_numbered(external_ids: Collection[str]) -> QuerySet[Job, tuple[str, str, str]]:
    jobs = Job.objects.filter(external_id__in=external_ids, merged_into=None)
    return jobs.values_list("id", "board_url", "external_id")


@prepared
def _forerunners(merged: Collection[str]) -> QuerySet[Ad, str]:
    """Jobs that were merged before their successor had an ad, and so still have open ones."""
    unfinished = Ad.objects.filter(job__in=merged, superseded_by=None)
    return unfinished.exclude(status=Status.ERASED).values_list("job", flat=True)


def merge(ledger: Ledger, old: Job, job: Job) -> None:
    """`old` lives on as an alias. Its ads are superseded once `job` has any."""
    if old.id == job.id or old.merged_into_id or job.merged_into_id:
        return
    old.state, old.merged_into_id, old.check_at = Job.State.MERGED, job.id, None
    job.urgent, old.urgent = job.urgent or old.urgent, False
    ledger.aliases[old.id] = Alias(id=old.id, job_id=job.id, url=old.url)
    ledger.merged[old.id] = job.id
    supersede_ads(ledger, old, job)


def supersede_ads(ledger: Ledger, old: Job, job: Job) -> None:
    successors = {ad.language: ad for ad in ledger.ads[job.id] if not ad.superseded_by_id}
    for ad in ledger.ads[old.id]:
        if successors and ad.close_reason != CloseReason.SUPERSEDED:
            ledger.supersede(ad, successors.get(ad.language) or next(iter(successors.values())))


def _is_vendors(ref: JobRef) -> bool:
    return adapters.get(ref.board.family).authority == Authority.ATS


def _is_mirror(family: str, copy: Job | JobRef, job: Job) -> bool:
    """The same job on the employer's domain. Only the vendor's own host can vouch for that."""
    if not job.external_id or (family, copy.external_id) != (job.family, job.external_id):
        return False
    domain_of = adapters.get(family).domain_of
    return bool(domain_of(urlsplit(job.identity_url))) and not domain_of(
        urlsplit(copy.identity_url)
    )


def _is_translation(other: Job, url: str, reading: Reading) -> bool:
    """A site map may list each language's page, all of which one reading has brought."""
    is_on_its_board = other.board_url == reading.job.board.url and not _is_vendors(reading.job)
    return is_on_its_board and url in [ad.url for ad in reading.observations[1:]]


def other_urls(reading: Reading) -> dict[str, str]:
    job = reading.job
    urls = {job.url, *reading.aliases, *(observation.url for observation in reading.observations)}
    found = {}
    for url in sorted(urls - {job.identity_url}):
        try:
            found[job_id_from_url(url)] = url
        except BadURL:
            continue
    found.pop(job.id, None)
    return found

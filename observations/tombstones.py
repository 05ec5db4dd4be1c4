"""Keep erased jobs from coming back. Of each, the store knows only hashes."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from observations import evidence
from observations.ledger import Origin
from observations.merging import other_urls
from observations.models import Ad, Alias, Job, Role, Tombstone
from scraping.contract.hashing import digest
from scraping.contract.messages import JobRef, Reading
from scraping.identity import role_id
from sources.prepared import prepared

# All of a job's columns that can say anything about it.
BLANK_JOB = {
    "state": Job.State.ERASED,
    "identity_url": "",
    "url": "",
    "board_key": "",
    "board_url": "",
    "external_id": "",
    "requisition": "",
    "translations": "",
    "close_reason": "",
    "needs_detail": False,
    "detail_fingerprint": "",
    "check_at": None,
    "urgent": False,
    "failures": 0,
    "error_category": "",
    "error": "",
}


def marks_of(job: Job | JobRef) -> set[str]:
    """Hashes of the job's URL, of that URL in any language, and of its id on its board."""
    marks = {job.id, digest(role_id(job.identity_url))}
    if job.external_id:
        board_url = job.board_url if isinstance(job, Job) else job.board.url
        marks.add(digest(f"{board_url} {job.external_id}"))
    return marks


def erased_among(refs: Iterable[JobRef], readings: Iterable[Reading] = ()) -> set[str]:
    """The ids of those that are an erased job, under whatever URL. Ask with their jobs locked."""
    if not _any_tombstone():
        return set()
    marks = {ref.id: marks_of(ref) for ref in refs}
    # Several jobs may name one page, so only an erased job's own address counts among these.
    named = {reading.job.id: set(other_urls(reading)) for reading in readings}
    sought = set[str]().union(*marks.values(), *named.values())
    stones = dict(Tombstone.objects.filter(id__in=sought).values_list("id", "is_job"))
    found = {job_id for job_id, its in marks.items() if its & stones.keys()}
    found |= {job_id for job_id, urls in named.items() if any(map(stones.get, urls))}
    if found:  # an ad that stood beside the erased one stays, and stays fresh
        standing = Ad.objects.exclude(job__state=Job.State.ERASED)
        found -= set(standing.filter(job__in=found).values_list("job", flat=True))
        aliases = Alias.objects.filter(id__in=found, job__ads__in=standing)
        found -= set(aliases.values_list("id", flat=True))
    return found


@prepared
def _any_tombstone() -> QuerySet[Tombstone, str]:
    return Tombstone.objects.values_list("id", flat=True)[:1]


def turn_away(refs: Sequence[JobRef], origin: Origin) -> None:
    """A result has brought these erased jobs. Each keeps an empty row, which a source can list."""
    evidence.mark_stale([origin.bundle], is_erasure=True)
    jobs = {
        r.id: Job(id=r.id, role_id=role_id(r.identity_url), family=r.board.family) for r in refs
    }
    Role.objects.bulk_create([Role(id=j.role_id) for j in jobs.values()], ignore_conflicts=True)
    Job.objects.bulk_create(jobs.values(), ignore_conflicts=True)
    Job.objects.filter(id__in=jobs).update(**BLANK_JOB)
    stones = [Tombstone(id=job_id, is_job=True) for job_id in jobs]
    Tombstone.objects.bulk_create(stones, ignore_conflicts=True)

"""Which payloads a replay reads again, and what their new readings do to the ads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import takewhile

from django.db.models import Exists, OuterRef

from observations.cells import Voice
from observations.ledger import Ledger
from observations.models import Job, ObjectRef, Presence
from observations.readings import apply_reading
from scraping import adapters
from scraping.contract.messages import Reading

MOST_JOBS = 200
MOST_BUNDLES = 20


def next_jobs(source_id: int | None, after: int, last: int) -> list[ObjectRef]:
    """The last payload of each of the next jobs. Those of one bundle lie side by side."""
    later = ObjectRef.objects.filter(job=OuterRef("job"), id__gt=OuterRef("id"), id__lte=last)
    refs = ObjectRef.objects.filter(~Exists(later), id__gt=after, id__lte=last)
    if source_id:
        listed = Presence.objects.filter(source=source_id).values("job")
        refs = refs.filter(job__in=listed.union(Job.objects.filter(source=source_id).values("id")))
    bundles: set[str] = set()

    def fits(ref: ObjectRef) -> bool:
        bundles.add(ref.bundle)
        return len(bundles) <= MOST_BUNDLES

    return list(takewhile(fits, refs.order_by("id")[:MOST_JOBS]))


def newest_payloads(job_ids: Iterable[str], before: datetime | None = None) -> list[ObjectRef]:
    """For each job, the newest one of each reader."""
    refs = ObjectRef.objects.filter(
        job__in=list(job_ids), job__merged_into=None, family__in=list(adapters.registry())
    )
    refs = refs.filter(fetched_at__lt=before) if before else refs
    newest = {
        (ref.job_id, ref.family, ref.source_id if ref.stage == "listing" else "detail"): ref
        for ref in refs.order_by("fetched_at", "id")
    }
    return list(newest.values())


def apply_again(
    ledger: Ledger, refs: Sequence[ObjectRef], readings: Iterable[Reading]
) -> dict[int, int]:
    """Returns the parser version for each payload that was applied.

    A reading counts only while its payload is among `refs`: a fetch may have overtaken it.
    """
    read = {(r.job.id, r.family, str(r.stage), r.payload): r for r in readings}
    by_job: dict[str, list[tuple[ObjectRef, Reading]]] = defaultdict(list)
    for ref in refs:
        if reading := read.get((ref.job_id, ref.family, ref.stage, ref.digest)):
            as_fetched = reading.model_copy(update={"fetched_at": ref.fetched_at})
            by_job[ref.job_id].append((ref, as_fetched))
    for job_id, pairs in by_job.items():
        _apply_to_job(ledger, ledger.jobs[job_id], pairs)
    return {ref.pk: reading.parser for pairs in by_job.values() for ref, reading in pairs}


def _apply_to_job(ledger: Ledger, job: Job, pairs: list[tuple[ObjectRef, Reading]]) -> None:
    # The strongest first, so that a weaker one can fill a cell that it no longer claims.
    pairs.sort(key=lambda p: (Voice.of(p[1], None).strength, p[1].fetched_at), reverse=True)
    # Later looks that found nothing new must not make the leading payload seem outdated.
    last_look, job.fetched_at = job.fetched_at, pairs[0][1].fetched_at
    for ref, reading in pairs:
        apply_reading(ledger, job, reading, ref.source_id)
    job.fetched_at = last_look

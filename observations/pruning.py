"""Find the evidence that nothing needs any more."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from django.db.models import Case, Count, Q, When
from django.utils import timezone

from observations import evidence
from observations.batching import batches
from observations.models import Ad, Job, ObjectRef, Observation, Upkeep
from observations.replay import newest_payloads
from observations.upkeep import upkeep
from sources.transactions import retried

JOBS_AT_ONCE = 200
GRACE = timedelta(days=2)  # by then every result of a day has been stored or has failed


def prune_payloads(cutoff: datetime) -> Iterator[int]:
    """Drop payloads that no cell or replay has needed since `cutoff`. Yields each batch's count."""
    old = ObjectRef.objects.filter(fetched_at__lt=cutoff)
    done = upkeep().pruned_until  # by a round that was cut short
    lister = Case(When(stage="listing", then="source"))
    readers = old.values("job", "family", lister=lister).annotate(payloads=Count("id"))
    job_ids = {
        *readers.filter(payloads__gt=1).values_list("job", flat=True),
        *old.filter(job__merged_into__isnull=False).values_list("job", flat=True),
    }
    for some in batches(sorted(pk for pk in job_ids if pk > done), JOBS_AT_ONCE):
        # Read first, so that a batch in which all is needed takes no lock.
        dropped = _drop_unneeded(some, cutoff) if _unneeded(some, cutoff) else 0
        Upkeep.objects.update(pruned_until=some[-1])
        yield dropped
    Upkeep.objects.update(pruned_until="")


@retried
def _drop_unneeded(job_ids: list[str], cutoff: datetime) -> int:
    list(Job.objects.select_for_update().filter(id__in=job_ids).order_by("id").values("id"))
    refs = _unneeded(job_ids, cutoff)
    evidence.mark_stale(ref.bundle for ref in refs)
    for some in batches(ref.pk for ref in refs):
        ObjectRef.objects.filter(id__in=some).delete()
    return len(refs)


def _unneeded(job_ids: list[str], cutoff: datetime) -> list[ObjectRef]:
    for_replay = {ref.pk for ref in newest_payloads(job_ids, before=cutoff)}
    cited, unneeded = _cited(job_ids, cutoff), []
    old = ObjectRef.objects.filter(job__in=job_ids, fetched_at__lt=cutoff)
    shown = set[tuple[str, str]]()  # of equal payloads, the newest
    for ref in old.order_by("-fetched_at", "-id"):
        if ref.pk in for_replay or (ref.digest in cited and (ref.job_id, ref.digest) not in shown):
            if ref.bundle:
                shown.add((ref.job_id, ref.digest))
        else:
            unneeded.append(ref)
    return unneeded


def _cited(job_ids: list[str], cutoff: datetime) -> set[str]:
    """The payloads cited by a current cell, or by one replaced lately, which may be restored."""
    heirs = Job.objects.filter(id__in=job_ids, merged_into__isnull=False)
    ads = Ad.objects.filter(Q(job__in=[*job_ids, *heirs.values_list("merged_into", flat=True)]))
    entries = [
        entry for fields in ads.values_list("fields", flat=True) for entry in fields.values()
    ]
    recent = Observation.objects.filter(ad__in=ads, at__gte=cutoff)
    for changes in recent.values_list("changes", flat=True):
        entries += [change["old"] for change in changes.values() if change["old"]]
    return {item["object"] for entry in entries for item in entry["evidence"]}


def sweep_bundles(own_among: Callable[[list[str]], list[str]]) -> None:
    """Have each bundle trimmed once, for a result may never have been stored, or only in part.

    Raises OSError.
    """
    day = upkeep().swept_until
    while day <= (timezone.now() - GRACE).date():
        names = own_among(evidence.bundles_of(day))
        retried(evidence.mark_stale)(names)
        day += timedelta(days=1)
        Upkeep.objects.filter(swept_until__lt=day).update(swept_until=day)

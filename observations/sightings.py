"""Store the new and changed jobs of a listing."""

from collections import Counter
from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from observations.cells import WHOLE_TEXT
from observations.closing import close_if_expired, is_past_deadline, listed_by_a_board
from observations.ledger import Ledger, Origin
from observations.merging import Identities
from observations.models import CloseReason, Job, Presence
from observations.readings import apply_reading
from observations.schedule import DAILY, earliest, with_jitter
from observations.scope import is_unwanted
from observations.tombstones import erased_among, turn_away
from scraping import adapters
from scraping.contract.messages import Sighting
from sources.models import JobSource
from sources.prepared import prepared


def store_sightings(
    source: JobSource, sightings: Sequence[Sighting], origin: Origin
) -> Counter[str]:
    refs = [sighting.job for sighting in sightings]
    readings = [sighting.reading for sighting in sightings if sighting.reading]
    identities = Identities(refs, readings)
    ledger = Ledger(identities.job_ids, origin)
    known = _presences(source.pk, [ref.id for ref in refs])
    presences = {presence.listed_id: presence for presence in known}
    is_board = adapters.get(source.family_id).lists_everything
    is_first = _is_first_listing(source)
    erased = erased_among(refs, readings)
    _leave_erased(source, [s for s in sightings if s.job.id in erased], origin)
    for sighting in (s for s in sightings if s.job.id not in erased):
        job = identities.job(ledger, sighting.job, source.family_id)
        presence = presences.get(sighting.job.id)
        has_changed = presence is None or presence.fingerprint != sighting.fingerprint
        if presence and job.state == Job.State.WAITING:  # a changed filter may want it now
            has_changed |= presence.revision != source.binding.revision
        is_back = presence is None or presence.last_seen is not None
        # Its page said "gone" while the board listed it; only a fresh listing overrules that.
        may_reopen = is_back or job.close_reason != CloseReason.GONE
        if is_board and job.state == Job.State.CLOSED and may_reopen:
            ledger.reopen(job)
            has_changed = True
        if sighting.reading and is_unwanted(job, sighting.reading, source):
            has_changed = False
        elif sighting.reading:
            apply_reading(ledger, job, sighting.reading, source.pk)
            identities.claim_urls(ledger, job, sighting.reading)
            if not is_board and is_past_deadline(ledger, job) and not listed_by_a_board([job.id]):
                close_if_expired(ledger, job)
        if sighting.needs_detail and has_changed:
            _ask_for_details(job, source, origin)
        elif not is_board and job.state == Job.State.OPEN:
            job.check_at = earliest(job.check_at, origin.now + with_jitter(DAILY))
        job.source_id = job.source_id or source.pk

        presence = presence or Presence(
            source=source, listed_id=sighting.job.id, first_seen=origin.now, is_backlog=is_first
        )
        presence.job_id, presence.fingerprint = job.id, sighting.fingerprint
        presence.revision, presence.last_seen, presence.misses = source.binding.revision, None, 0
        ledger.presences.append(presence)
    ledger.save()
    return ledger.tally


@prepared
def _presences(source_id: int, listed_ids: Collection[str]) -> QuerySet[Presence]:
    return Presence.objects.filter(source=source_id, listed_id__in=listed_ids)


def _leave_erased(source: JobSource, sightings: list[Sighting], origin: Origin) -> None:
    """Only their fingerprints are kept, so that an unchanged listing still costs nothing."""
    if not sightings:
        return
    turn_away([sighting.job for sighting in sightings], origin)
    for sighting in sightings:
        job_id, revision = sighting.job.id, source.binding.revision
        listed = {"fingerprint": sighting.fingerprint, "revision": revision, "last_seen": None}
        first = listed | {"job_id": job_id, "first_seen": origin.now}
        source.presences.update_or_create(listed_id=job_id, defaults=listed, create_defaults=first)


def _is_first_listing(source: JobSource) -> bool:
    """Or the next try at it, after it broke off."""
    if source.last_listed_at is None:
        return True
    return bool(source.failures) and not source.reads.filter(error="").exclude(verdict="").exists()


def _ask_for_details(job: Job, source: JobSource, origin: Origin) -> None:
    if job.board_url == source.url:
        job.source_id, job.needs_detail = source.pk, True
    elif job.state == Job.State.WAITING or job.strength < WHOLE_TEXT:
        job.needs_detail = True
    elif not job.needs_detail and job.state == Job.State.OPEN:
        return  # its own board lists the whole ad
    job.check_at = origin.now

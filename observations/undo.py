"""Take back what one device has written, from the history of each ad."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta

from observations import evidence
from observations.cells import Entry, reader_name
from observations.ledger import Kind, Ledger, Origin
from observations.models import Ad, CloseReason, Job, ObjectRef, Observation, Presence, Status
from scraping.urls import site

# What is older has been read again since, or belongs to an ad that nobody can read any more.
LOOKS_BACK = timedelta(days=30)
OF_STATUS = (Kind.OPENED, Kind.CLOSED, Kind.REOPENED, Kind.SUPERSEDED)


def jobs_written_by(device_id: int, after: str, most: int) -> list[str]:
    changed = Observation.objects.filter(device_id=device_id, ad__job__gt=after)
    read = ObjectRef.objects.filter(device_id=device_id, job__gt=after)
    firsts = (
        rows.order_by(job).values_list(job, flat=True).distinct()[:most]
        for rows, job in ((changed, "ad__job"), (read, "job"))
    )
    return sorted({job_id for some in firsts for job_id in some})[:most]


def undo(device_id: int, job_ids: Collection[str], origin: Origin) -> None:
    """Restore these jobs, and have each read again in full. Needs a transaction."""
    ledger = Ledger(job_ids, origin)
    payloads = ObjectRef.objects.filter(job__in=job_ids)
    last_read_by: dict[str, dict[str, int | None]] = defaultdict(dict)  # by job and reader
    for ref in payloads.order_by("fetched_at", "id"):
        last_read_by[ref.job_id][reader_name(ref.family, ref.stage, ref.source_id)] = ref.device_id
    histories: dict[str, list[Observation]] = defaultdict(list)
    for row in Observation.objects.filter(ad__job__in=job_ids).order_by("-number"):
        histories[row.ad_id].append(row)
    listed = set(Presence.objects.filter(job__in=job_ids).values_list("job", flat=True))
    for job in ledger.jobs.values():
        if job.state not in (Job.State.WAITING, Job.State.OPEN, Job.State.CLOSED):
            continue
        reread = {reader for reader, by in last_read_by[job.id].items() if by != device_id}
        for ad in ledger.ads[job.id]:
            # History has no URLs. The next read gives this one back, if it was true.
            if reread != last_read_by[job.id].keys() and site(ad.url) != site(job.identity_url):
                ad.url = job.identity_url
                ledger.touch(ad)
            Restoration(ledger, job, ad, histories[ad.id], device_id).carry_out(reread)
        _settle(job, ledger.ads[job.id])
        job.detail_fingerprint = ""
        if job.state != Job.State.CLOSED and (job.needs_detail or job.id not in listed):
            job.check_at = origin.now
    ledger.save()
    its_own = payloads.filter(device_id=device_id)
    evidence.mark_stale(its_own.values_list("bundle", flat=True))
    its_own.delete()  # or a replay would bring its words back
    presences = Presence.objects.filter(job__in=job_ids)
    presences.update(fingerprint="")
    # One more miss closes a job that is really gone.
    presences.filter(misses__gt=1, job__state=Job.State.OPEN).update(misses=1)


class Restoration:
    def __init__(
        self, ledger: Ledger, job: Job, ad: Ad, newest_first: list[Observation], device_id: int
    ) -> None:
        self.ledger, self.job, self.ad = ledger, job, ad
        self.rows, self.device_id = newest_first, device_id

    def carry_out(self, reread: set[str]) -> None:
        """`reread` has the readers as which someone else has read the job since."""
        ledger, ad = self.ledger, self.ad
        changes = {}
        for name in {*ad.fields, *(name for row in self.rows for name in row.changes)}:
            current, before = ad.fields.get(name), self._before(name)
            if current != before and (current or before or {})["reader"] not in reread:
                changes[name] = {"old": current, "new": before}
        if changes:
            fields = ad.fields | {name: change["new"] for name, change in changes.items()}
            ad.fields = {name: entry for name, entry in fields.items() if entry}
            ledger.record(ad, Kind.CHANGED, changes)
        last = next((row for row in self.rows if row.kind in OF_STATUS), None)
        if changes and "title" not in ad.fields:  # nobody else has ever seen it
            ledger.close_ad(ad, CloseReason.RETRACTED)
            ad.close_reason = CloseReason.RETRACTED
        elif last and last.kind in (Kind.CLOSED, Kind.SUPERSEDED) and self._is_its(last):
            ledger.reopen_ad(ad)

    def _before(self, name: str) -> Entry | None:
        entry: Entry | None = self.ad.fields.get(name)
        for row in self.rows:
            if name in row.changes or row.kind == Kind.OPENED:
                if not self._is_its(row):
                    break
                entry = row.changes[name]["old"] if name in row.changes else None
        return entry

    def _is_its(self, row: Observation) -> bool:
        return row.device_id == self.device_id and self.ledger.origin.now - row.at < LOOKS_BACK


def _settle(job: Job, ads: list[Ad]) -> None:
    if any(ad.status == Status.OPEN for ad in ads):
        job.state, job.close_reason = Job.State.OPEN, ""
    elif job.state == Job.State.OPEN:
        job.state, job.strength = Job.State.WAITING, 0

"""Apply what one payload says to a job's ads."""

from typing import Any, cast

from observations import cells
from observations.ledger import Kind, Ledger
from observations.models import RETIRED, Ad, Cause, CloseReason, Job, ObjectRef, Status
from scraping.contract import messages
from scraping.identity import ad_id

WORDING = ("title", "title_normalized", "description")
UNSAID = {"rank": -1}


def apply_reading(
    ledger: Ledger, job: Job, reading: messages.Reading, source_id: int | None
) -> None:
    voice = cells.Voice.of(reading, source_id)
    is_late = job.fetched_at is not None and reading.fetched_at < job.fetched_at
    ads = {ad.language: ad for ad in ledger.ads[job.id]}
    # Only the strongest reader says in which languages a job is published.
    leads = voice.strength > job.strength or (voice.strength == job.strength and not is_late)
    # A teaser is too short to be sure of its language, and its facts hold in every one.
    teased = next(iter(ads.values()), None) if job.strength < cells.WHOLE_TEXT else None
    for observation in reading.observations:
        if ad := ads.get(observation.language):
            _update_ad(ledger, ad, observation, voice, leads)
        elif leads:
            _open_ad(ledger, job, observation, voice, _facts(teased.fields) if teased else {})
    if reading.teaser and not leads and len(reading.observations) == 1:
        [teaser] = reading.observations
        facts = teaser.model_copy(update={"fields": _facts(teaser.fields)})
        for ad in ads.values():
            if ad.language != teaser.language and ad.status == Status.OPEN:
                _update_ad(ledger, ad, facts, voice, leads)
    if leads:
        job.strength, job.translations = voice.strength, "\n".join(reading.translations)
        job.requisition = reading.requisition or job.requisition
        _settle_languages(ledger, job, reading, ads)
    if ledger.origin.cause != Cause.REPLAY:
        job.fetched_at = job.fetched_at if is_late else reading.fetched_at
        ledger.payloads.append(
            ObjectRef(
                job_id=job.id,
                digest=reading.payload,
                bundle=ledger.origin.bundle,
                source_id=source_id,
                family=reading.family,
                stage=reading.stage,
                parser=reading.parser,
                route=reading.route,
                credits=reading.credits,
                fetched_at=reading.fetched_at,
                device_id=ledger.origin.device_id,
            )
        )


def _facts(fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in WORDING}


def _open_ad(
    ledger: Ledger,
    job: Job,
    observation: messages.Observation,
    voice: cells.Voice,
    known: dict[str, cells.Entry],
) -> None:
    now = ledger.origin.now
    ad = Ad(
        id=ad_id(job.identity_url, observation.language),
        job_id=job.id,
        language=observation.language,
        url=observation.url,
        first_seen=now,
        changed_at=now,
    )
    claims = cast(Any, observation.fields)
    ad.fields = {name: voice.entry(name, claim, 1) for name, claim in claims.items()}
    for name, entry in known.items():
        if entry["reader"] != voice.reader and entry["rank"] > ad.fields.get(name, UNSAID)["rank"]:
            ad.fields[name] = entry | {"observation": 1}
    ledger.ads[job.id].append(ad)
    ledger.record(ad, Kind.OPENED)
    ledger.tally["new"] += 1
    if job.state == Job.State.CLOSED:
        ledger.close_ad(ad, job.close_reason)
    else:
        job.state = Job.State.OPEN


def _update_ad(
    ledger: Ledger, ad: Ad, observation: messages.Observation, voice: cells.Voice, leads: bool
) -> None:
    fields, changes = cells.merge(ad.fields, cast(Any, observation.fields), voice, ad.version + 1)
    url = observation.url if leads else ad.url
    if (fields, url) != (ad.fields, ad.url):
        ad.fields, ad.url = fields, url
        ledger.touch(ad)
    if changes:
        ledger.record(ad, Kind.CHANGED, changes)
    ledger.tally["changed" if changes else "unchanged"] += 1


def _settle_languages(
    ledger: Ledger, job: Job, reading: messages.Reading, before: dict[str, Ad]
) -> None:
    """A language that gives way to another was corrected. One that just goes was withdrawn."""
    published = [observation.language for observation in reading.observations]
    arrived = [
        ad
        for ad in ledger.ads[job.id]
        if ad.language in published and (ad.language not in before or ad.close_reason in RETIRED)
    ]
    for ad in arrived:
        if ad.close_reason in RETIRED:
            ledger.reopen_ad(ad)
            if job.state == Job.State.CLOSED:
                ledger.close_ad(ad, job.close_reason)
            else:
                job.state = Job.State.OPEN
    for ad in before.values():
        if ad.language in published or ad.close_reason in RETIRED:
            continue
        if arrived:
            ledger.supersede(ad, arrived[0])
        elif ad.status == Status.OPEN and not reading.lacks_translations:
            ledger.close_ad(ad, CloseReason.WITHDRAWN)

"""A caller's own reading of one URL. It is parked like that of a device on probation."""

from datetime import timedelta
from typing import Any, Protocol

from django.db.models import F
from django.db.models.functions import Least
from django.utils import timezone

from observations.contributed import fill_gaps
from observations.ledger import Origin
from observations.models import Cause
from observations.tombstones import erased_among
from runs.imports import AS_ERASED, imported_ads, scrape_url
from runs.models import Contribution, Device, Import, Lease, Priority, RateKey, Session, Task
from runs.policy import Refused
from runs.trust.standing import MOST_TRUST
from scraping.anonymous import anonymous_job
from scraping.contract.hashing import digest
from scraping.contract.messages import Kind, Observation, Outcome, Reading, Result
from scraping.urls import tidy_url
from sources.transactions import retried

LEASE_LASTS = timedelta(minutes=10)  # without heartbeats
RATE_KEY = "contributions"  # never claimed: the server cannot space a caller's own browser


class Token(Protocol):
    pk: int
    name: str


@retried
def lease(url: str, token: Token) -> Contribution:
    """Raises BadURL, and Refused. Only the private row learns the URL."""
    job, now = anonymous_job(tidy_url(url)), timezone.now()
    if erased_among([job]):
        raise Refused(AS_ERASED["detail"])
    device, _ = Device.objects.get_or_create(
        kind=Device.Kind.CONTRIBUTOR,
        key_hash=f"token {token.pk}",
        defaults={"name": f"{token.name} (token {token.pk})", "state": Device.State.PROBATION},
    )
    if not device.may_work:
        raise Refused(f"This token's contributions are {device.state}.")
    key, _ = RateKey.objects.get_or_create(key=RATE_KEY)
    # It is born done, so that no worker waits for it or takes it over.
    task = Task.objects.create(
        kind=Kind.CONTRIBUTE,
        input_key=Kind.CONTRIBUTE,
        rate_key=key,
        priority=Priority.WAITED_FOR,
        state=Task.State.DONE,
    )
    session = device.sessions.first() or Session.objects.create(device=device, pid=0, ended_at=now)
    granted = Lease.objects.create(
        task=task, session=session, granted_at=now, expires_at=now + LEASE_LASTS
    )
    return Contribution.objects.create(lease=granted, token_id=token.pk, url=job.url)


def result(contribution: Contribution, observation: Observation) -> Result:
    job = anonymous_job(contribution.url)
    reading = Reading(
        job=job,
        family=job.board.family,
        stage="detail",
        parser=0,
        payload=digest(""),
        fetched_at=timezone.now(),
        route="",
        observations=[observation],
    )
    return Result(outcomes=[Outcome(job_id=job.id, reading=reading)])


def park(granted: Lease, sent: Result) -> None:
    """An open ad that the store has was read anonymously, so that needs no new read."""
    from scraping.normalize.model_fields import FIELDS

    contribution = Contribution.objects.get(lease=granted)
    of_use: Any = {"language": True, "url": True, "fields": {"title", *FIELDS}}
    contribution.parked = sent.readings[0].observations[0].model_dump(mode="json", include=of_use)
    contribution.request = scrape_url(contribution.url, contribution.token_id)
    contribution.save()
    settle(contribution.request.pk)


def settle(import_id: object) -> None:
    """Judge the contributions that wait for this import, if it has ended. Needs a transaction."""
    waiting = Contribution.objects.filter(
        request__in=Import.objects.filter(pk=str(import_id), finished_at__isnull=False),
        parked__isnull=False,
    )
    for contribution in waiting.select_related("request", "lease__session__device"):
        assert contribution.request
        device, said = contribution.lease.session.device, Observation(**contribution.parked or {})
        ad = imported_ads(contribution.request).filter(language=said.language).first()
        if ad and not contribution.request.code and _is_same_title(said, ad.cell("title") or ""):
            contribution.is_confirmed = True
            Device.objects.filter(pk=device.pk).update(trust=Least(F("trust") + 1, MOST_TRUST))
            device.refresh_from_db()  # under that lock, so that no write follows its suspension
            if device.may_work:
                origin = Origin(cause=Cause.VERIFY, lease_id=contribution.pk, device_id=device.pk)
                contribution.shared = fill_gaps(ad, said.fields, origin)
        contribution.parked = None
        contribution.save()


def status_of(contribution: Contribution) -> tuple[str, str]:
    """The status as the API names it, and the reason if it is a refusal."""
    if not (request := contribution.request):
        return "leased" if contribution.lease.expires_at > timezone.now() else "expired", ""
    if contribution.parked is not None:
        return "parked", ""
    if contribution.is_confirmed:
        return "confirmed", ""
    return "refused", request.detail or "The public ad has another title or language."


def _is_same_title(said: Observation, title: str) -> bool:
    return (
        bool(title) and said.fields["title"]["cell"].casefold().split() == title.casefold().split()
    )

"""A device's trust: what raises it, what lowers it, and what follows."""

from django.db.models import F
from django.db.models.functions import Greatest
from django.utils import timezone

from runs.models import Alert, Device, Task, Verification
from sources.audit import Actor, record
from sources.transactions import retried

State, Verdict = Device.State, Verification.Verdict

ENOUGH_TRUST = 10  # to leave probation; each confirmed result adds one
MOST_TRUST = 20
COST_OF_A_LIE = 12  # so one ends a newcomer, and two a veteran. Below zero it is suspended.
CHECKS_AFTER_A_LIE = 20
CHECKS_AFTER_A_DOUBT = 5
AUTOMATIC = "the broker"

# An invented ad that the device takes back looks like an edit between two reads, but that is rare.
UNSEEN_HABIT, RECENT_VERDICTS = 3, 20


def settle(
    verification: Verification, verdict: str, detail: str, witness: Device | None = None
) -> None:
    """Close the verification, and move the device's trust by the verdict. Needs a transaction."""
    device = _locked(verification.device_id)
    _close(verification, verdict, detail, witness)
    if verdict == Verdict.CONFIRMED and device.may_work:
        device.trust = min(device.trust + 1, MOST_TRUST)
        if device.is_on_probation and device.trust >= ENOUGH_TRUST:
            device.state = State.TRUSTED
            record(AUTOMATIC, "trust device", device)
    elif verdict == Verdict.REFUTED:
        device.trust -= COST_OF_A_LIE
        device.checks_owed = CHECKS_AFTER_A_LIE
    device.save(update_fields=["state", "trust", "checks_owed"])
    if device.trust < 0 and device.may_work:
        suspend(device.pk, by=AUTOMATIC)
        text = f"The device {device} is suspended, and its writes are being undone. {detail}"
        Alert.objects.create(text=text, source=verification.source)


def settle_as_unseen(verification: Verification, detail: str) -> None:
    """It may have been a real edit, so it costs no trust. A habit is watched, and reported."""
    settle(verification, Verdict.UNSEEN, detail)
    device = verification.device
    recent = device.verifications.exclude(settled_at=None).order_by("-pk")[:RECENT_VERDICTS]
    unseen = sum(case.verdict == Verdict.UNSEEN for case in recent)
    if unseen >= UNSEEN_HABIT:
        doubt(device.pk, CHECKS_AFTER_A_LIE)
    if unseen == UNSEEN_HABIT:
        text = f"The device {device} keeps reporting ads that nobody else sees. Check on it."
        Alert.objects.create(text=text, source=verification.source)


def doubt(device_id: int, checks: int = CHECKS_AFTER_A_DOUBT) -> None:
    """Have the device's next results all verified. That costs it no trust."""
    Device.objects.filter(pk=device_id).update(checks_owed=Greatest(F("checks_owed"), checks))


@retried
def trust(device_id: int, *, by: Actor) -> None:
    """End its probation or its suspension. Raises ValueError."""
    device = _locked(device_id)
    if device.state == State.REVOKED:
        raise ValueError(f"{device} is revoked for good. Invite it again under another name.")
    if device.undone_until is not None:
        raise ValueError(f"The writes of {device} are still being undone. Try again in a minute.")
    device.state, device.trust = State.TRUSTED, MOST_TRUST
    device.save(update_fields=["state", "trust"])
    record(by, "trust device", device)


@retried
def suspend(device_id: int, *, by: Actor) -> None:
    """Its leases are left to run out, since it may still be at their hosts."""
    device = _locked(device_id)
    device.state = State.SUSPENDED if device.may_work else device.state
    device.undone_until = ""
    device.save(update_fields=["state", "undone_until"])
    _drop_verifications(device)
    record(by, "suspend device", device)


@retried
def revoke(device_id: int, *, by: Actor) -> None:
    """For good. What it has written stays, unless it is suspended too."""
    device = _locked(device_id)
    device.state = State.REVOKED
    device.save(update_fields=["state"])
    _drop_verifications(device)
    record(by, "revoke device", device)


@retried
def set_cost(device_id: int, cost: int, *, by: Actor) -> None:
    Device.objects.filter(pk=device_id).update(cost=cost)
    record(by, "set device cost", Device.objects.get(pk=device_id), cost=cost)


def _locked(device_id: int) -> Device:
    return Device.objects.outside().select_for_update(no_key=True).get(pk=device_id)


def _drop_verifications(device: Device) -> None:
    for verification in device.verifications.filter(settled_at=None):
        _close(verification, Verdict.UNCLEAR, "The device no longer works here.", None)
    Task.objects.filter(reserved_for=device, state=Task.State.QUEUED).update(reserved_until=None)


def _close(verification: Verification, verdict: str, detail: str, witness: Device | None) -> None:
    verification.settled_at, verification.file = timezone.now(), {}
    verification.verdict, verification.detail, verification.witness = verdict, detail, witness
    verification.save()
    verification.tasks.filter(state=Task.State.QUEUED).update(state=Task.State.DONE, input={})

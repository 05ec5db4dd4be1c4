"""From an invitation to a secret. Of both, only the hash is kept."""

import secrets
from datetime import timedelta

from django.utils import timezone

from runs.models import Device
from runs.trust.standing import MOST_TRUST
from scraping.contract.devices import Credentials
from sources.audit import Actor, record
from sources.keys import hash_of
from sources.transactions import retried

CODE_LASTS = timedelta(days=1)
DEFAULT_COST = 1  # less than the server's, since a device is there to take work off it


@retried
def invite(name: str, *, is_trusted: bool = False, by: Actor) -> str:
    """Returns the one-time code, which replaces one that is still unused. Raises ValueError."""
    name = " ".join(name.split())
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise ValueError("A device's name must have 1 to 100 printable characters.")
    device, _ = Device.objects.select_for_update().get_or_create(
        kind=Device.Kind.REMOTE, name=name, defaults={"cost": DEFAULT_COST}
    )
    if device.enrolled_at:
        raise ValueError(f"A device called {name!r} has enrolled already. Choose another name.")
    code = f"jcc_{secrets.token_hex(16)}"
    device.key_hash, device.created_at = hash_of(code), timezone.now()
    device.state = Device.State.TRUSTED if is_trusted else Device.State.PROBATION
    device.trust = MOST_TRUST if is_trusted else 0
    device.save()
    record(by, "invite device", device, trusted=is_trusted)
    return code


@retried
def enrol(code: str) -> Credentials | None:
    now, secret = timezone.now(), f"jcd_{secrets.token_urlsafe(32)}"
    invited = Device.objects.select_for_update().filter(
        key_hash=hash_of(code), enrolled_at=None, created_at__gt=now - CODE_LASTS
    )
    if not (device := invited.first()) or not device.may_work:
        return None
    device.key_hash, device.enrolled_at = hash_of(secret), now
    device.save()
    return Credentials(name=device.name, secret=secret)


def find(secret: str) -> Device | None:
    return Device.objects.filter(key_hash=hash_of(secret), enrolled_at__isnull=False).first()

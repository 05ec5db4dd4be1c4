"""What the server does for its devices between their polls."""

from django.utils import timezone

from runs.models import LEASE_TIME, Device, Session
from runs.trust import undoing
from runs.trust.cases import give_up_on_old_cases

SILENT_FOR_GOOD = 10 * LEASE_TIME


def attend_to_devices() -> bool:
    """Returns whether there are any."""
    if not Device.objects.outside().exists():
        return False
    undoing.carry_on()
    give_up_on_old_cases()
    now = timezone.now()
    unended = Session.objects.filter(ended_at=None, device__kind=Device.Kind.REMOTE)
    if (silent := unended.filter(heartbeat_at__lt=now - SILENT_FOR_GOOD)).exists():
        silent.update(ended_at=now)
    return True

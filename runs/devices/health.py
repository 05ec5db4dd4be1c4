"""What a device has downloaded today, and its rests: after failures, or at a host's wish."""

from datetime import timedelta

from django.utils import timezone

from runs.models import Alert, Device
from runs.outages import has_reached_its_host
from scraping.contract.errors import Category
from scraping.contract.messages import Result

FREE_FAILURES = 2
LONGEST_REST = 3600  # seconds
LONGEST_SHARED_REST = 300  # seconds


def note_result(device: Device, result: Result) -> None:
    """The caller has locked the device."""
    device.downloaded = device.downloaded_today + result.cost.bytes
    device.day = timezone.localdate()
    if has_reached_its_host(result):
        device.failures = 0
    device.save(update_fields=["downloaded", "day", "failures"])
    if result.problem and result.problem.category in (Category.CONNECTION, Category.INTERNAL):
        note_failure(device)


def limit_rest(device: Device, host: str, result: Result) -> Result:
    """On a device's word a host rests only briefly for all. Then the server asks it itself.

    The device keeps the whole rest, so an honest one obeys, and a liar shuts only itself out.
    """
    if result.cool_down <= LONGEST_SHARED_REST:
        return result
    until = timezone.now() + timedelta(seconds=result.cool_down)
    if Device.objects.filter(pk=device.pk, rests_until__lt=until).update(rests_until=until):
        end = f"{timezone.localtime(until):%d %b %H:%M}"
        text = (
            f"The device {device} gets no work until {end}: it says that {host} asked for a rest."
        )
        Alert.objects.create(text=text)
    return result.model_copy(update={"cool_down": LONGEST_SHARED_REST})


def note_failure(device: Device) -> None:
    """Rest a device that keeps failing. Failures during a rest do not count again."""
    now, failures = timezone.now(), min(device.failures + 1, 20)
    rest = min(2**failures, LONGEST_REST) if failures > FREE_FAILURES else 1
    Device.objects.filter(pk=device.pk, rests_until__lte=now).update(
        failures=failures, rests_until=now + timedelta(seconds=rest)
    )

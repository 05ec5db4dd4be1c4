"""What a device has downloaded today, and its rests when it keeps failing."""

from datetime import timedelta

from django.utils import timezone

from runs.models import Device
from runs.outages import has_reached_its_host
from scraping.contract.errors import Category
from scraping.contract.messages import Result

FREE_FAILURES = 2
LONGEST_REST = 3600  # seconds


def note_result(device: Device, result: Result) -> None:
    """The caller has locked the device."""
    device.downloaded = device.downloaded_today + result.cost.bytes
    device.day = timezone.localdate()
    if has_reached_its_host(result):
        device.failures = 0
    device.save(update_fields=["downloaded", "day", "failures"])
    if result.problem and result.problem.category in (Category.CONNECTION, Category.INTERNAL):
        note_failure(device)


def note_failure(device: Device) -> None:
    """Each costs a host some time. Those that come together count once."""
    now, failures = timezone.now(), min(device.failures + 1, 20)
    rest = min(2**failures, LONGEST_REST) if failures > FREE_FAILURES else 1
    Device.objects.filter(pk=device.pk, rests_until__lte=now).update(
        failures=failures, rests_until=now + timedelta(seconds=rest)
    )

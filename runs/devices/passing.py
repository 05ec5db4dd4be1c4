"""Give a task to someone else, or keep it with the device that has begun it."""

from datetime import timedelta

from django.utils import timezone

from runs.models import Device, Task

RESERVED_FOR = timedelta(minutes=2)
PASSING = ("state", "needs", "reserved_for", "reserved_until")


def pass_on(task: Task, needs: str) -> None:
    """The caller saves the task."""
    task.state, task.needs, task.reserved_for = Task.State.QUEUED, needs, None
    task.reserved_until = timezone.now() + RESERVED_FOR if needs == Task.Needs.BROWSER else None


def keep_with(task: Task, device: Device) -> None:
    """Should the device not come for it, the server does it from the start."""
    pass_on(task, Task.Needs.SERVER)
    if not device.is_server:
        task.reserved_for, task.reserved_until = device, timezone.now() + RESERVED_FOR

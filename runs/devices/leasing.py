"""A remote device's sessions and polls."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import UUID

from django.utils import timezone

from runs import broker, planner
from runs.devices import matching
from runs.devices.passing import PASSING, pass_on
from runs.messages import message_for
from runs.models import LEASE_TIME, Device, Lease, Session, Task
from scraping import adapters
from scraping.anonymous import anonymous_url
from scraping.contract import devices as wire
from scraping.contract.messages import Kind, Message
from sources.transactions import retried

LONGEST_LEASE = timedelta(seconds=wire.MAX_TASK_SECONDS)
LEASES_PER_POLL = 20


@retried
def start(device: Device, hello: wire.Hello) -> Session:
    Device.objects.filter(pk=device.pk).update(offered=hello.offer.model_dump())
    return Session.objects.create(device=device, pid=hello.pid)


def poll(session: Session, asked: wire.Poll) -> wire.Orders:
    held = _keep_alive(session, asked.running)
    room = min(matching.room_of(session.device), LEASES_PER_POLL) if asked.wants_more else 0
    return wire.Orders(held=list(held), assignments=list(_assign(session, room)) if room else [])


def _keep_alive(session: Session, running: Collection[UUID]) -> set[UUID]:
    now, leases = timezone.now(), session.leases.filter(ended_at=None)
    if (unclaimed := leases.exclude(id__in=running)).exists():
        broker.take_back(unclaimed, "The device did not run it.", is_lost=True)
    if not running and now - session.heartbeat_at < LEASE_TIME / 4:
        return set()
    # No device keeps a host for ever. A lease that is not extended runs out.
    return broker.heartbeat(session, granted_since=now - LONGEST_LEASE)


def _assign(session: Session, room: int) -> Iterator[wire.Assignment]:
    broker.expire_leases()
    planner.plan()
    device = session.device
    only = matching.wanted_by(device) & matching.not_left_to_others(device)
    for lease in broker.grants(session, only, room):
        try:
            message = message_for(lease)
        except (LookupError, ValueError):
            message = None  # a worker will say what is wrong with it
        if message is None or _holds_a_secret(message):
            _leave_to_the_server(lease)
            continue
        yield wire.Assignment(lease=lease.id, message=message, wants_evidence=is_stored(lease))


def is_stored(lease: Lease) -> bool:
    """Whether the lease's result will be stored, and not only compared with another."""
    return lease.task.kind != Kind.VERIFY and not lease.session.device.is_on_probation


def _holds_a_secret(message: Message) -> bool:
    """A vendor's public board has none, however random its key looks."""
    boards = [message.board] if message.board else [job.board for job in message.jobs]
    urls = [board.url for board in boards if not adapters.for_host(urlsplit(board.url))]
    return bool(message.token or message.is_import or any(anonymous_url(u) != u for u in urls))


@retried
def _leave_to_the_server(lease: Lease) -> None:
    broker.take_back(Lease.objects.filter(pk=lease.pk), "It stays on the server.", is_lost=False)
    pass_on(lease.task, Task.Needs.SERVER)
    lease.task.save(update_fields=PASSING)

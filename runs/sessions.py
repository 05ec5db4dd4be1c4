"""The sessions of this machine's own processes."""

import os
import socket

from django.utils import timezone

from runs import broker
from runs.machine import is_running, this_machine
from runs.models import Device, Session
from sources.transactions import retried


@retried
def start_session() -> Session:
    device, _ = Device.objects.get_or_create(kind=Device.Kind.SERVER, name=socket.gethostname())
    return Session.objects.create(device=device, pid=os.getpid(), machine=this_machine())


def end_session(session: Session, *, died: bool = False) -> None:
    why = "The worker died." if died else "The worker was stopped."
    broker.take_back(session.leases.all(), why, is_lost=died)
    Session.objects.filter(pk=session.pk).update(ended_at=timezone.now())


def end_dead_sessions(*, died: bool = True) -> None:
    """Here a dead holder can be told from a slow one, so its leases need not run out."""
    for session in Session.objects.filter(ended_at=None, machine=this_machine()):
        if not is_running(session.pid):
            end_session(session, died=died)

"""Each running `jobcache up` is a node. Those of one store must agree on a few things."""

import os
import socket
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django_q.conf import Conf

from config.home import prepare_home
from runs.machine import is_running, this_machine
from runs.models import Node
from sources.transactions import retried

MOST_SKEW = 5  # seconds; leases and the spacing of requests are timed by each host's own clock
FORGOTTEN_AFTER = timedelta(days=1)
MUST_AGREE = {
    "key": "has another secret key. Give all hosts the same JOBCACHE_SECRET_KEY",
    "evidence": "keeps evidence in another place. Give all hosts the same JOBCACHE_EVIDENCE_URL",
    "providers": "has another value of PROVIDERS. Invented and real ads must not mix",
}
SHOULD_AGREE = {
    "spacing": "has another JOBCACHE_HOST_SPACING",
    "executors": "has other executors, budgets or another embedding model",
    "webhook": "has another JOBCACHE_ALERT_WEBHOOK",
}


class Mismatch(Exception):
    pass


def this_node(role: str = Node.Role.ALL, port: int = 0) -> Node:
    """An unsaved row that describes this process."""
    return Node(
        name=socket.gethostname(),
        machine=this_machine(),
        pid=os.getpid(),
        role=role,
        port=port,
        workers=0 if role == Node.Role.WEB else Conf.WORKERS,
        setup=_setup(),
        clock_ahead=clock_ahead(),
    )


def join(role: str, port: int) -> Node:
    """Raises Mismatch. The caller holds the store's lock, so two that differ cannot both join."""
    node = this_node(role, port)
    _forget_the_dead()
    for other in Node.objects.live():
        if found := conflicts(node, other):
            raise Mismatch(f"{other} works on this store, and {found[0]}.")
    beat(node)
    return node


def beat(node: Node) -> None:
    node.heartbeat_at, node.clock_ahead = Now(), clock_ahead()
    node.save()


@retried
def leave(node: Node) -> None:
    Node.objects.filter(pk=node.pk).delete()


def local_address(node: Node) -> str:
    """The host and port at which this machine reaches the node's web server."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.BIND, settings.BIND)
    return f"[{host}]:{node.port}" if ":" in host else f"{host}:{node.port}"


def conflicts(ours: Node, theirs: Node) -> list[str]:
    found = differences(ours, theirs, MUST_AGREE)
    if (skew := abs(ours.clock_ahead - theirs.clock_ahead)) > MOST_SKEW:
        found.append(f"its clock differs by {skew:.0f} seconds. Run NTP on all hosts")
    return found


def differences(ours: Node, theirs: Node, among: dict[str, str]) -> list[str]:
    return [what for name, what in among.items() if ours.setup[name] != theirs.setup.get(name)]


def clock_ahead() -> float:
    """Seconds by which our clock leads the database's. A slow answer does not count as a lead."""
    if connection.vendor == "sqlite":
        return 0
    with connection.cursor() as cursor:
        before = timezone.now()
        cursor.execute("SELECT statement_timestamp()")
        theirs: datetime = cursor.fetchone()[0]
    return (min(max(theirs, before), timezone.now()) - theirs).total_seconds()


@retried
def _forget_the_dead() -> None:
    here = Node.objects.filter(machine=this_machine())
    dead = [node.pk for node in here if node.pid == os.getpid() or not is_running(node.pid)]
    Node.objects.filter(pk__in=dead).delete()
    Node.objects.filter(heartbeat_at__lt=Now() - FORGOTTEN_AFTER).delete()


def _setup() -> dict[str, str]:
    executors = {route: client.get("name") for route, client in settings.EXECUTORS.items()}
    values = {
        "key": settings.SECRET_KEY,
        # Hosts that share a home also share the key that was made in it.
        "evidence": settings.EVIDENCE_URL.rstrip("/") or prepare_home(settings.HOME),
        "providers": settings.PROVIDERS,
        "spacing": settings.HOST_SPACING,
        "executors": (sorted(executors.items()), settings.DAILY_CREDITS, settings.DAILY_TOKENS),
        "webhook": settings.ALERT_WEBHOOK,
    }
    return {
        name: salted_hmac(name, str(value), secret="node", algorithm="sha256").hexdigest()[:16]
        for name, value in values.items()
    }

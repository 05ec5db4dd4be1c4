"""The devices as an operator sees them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Count, OuterRef, Subquery
from django.utils import timezone

from observations.cells import timestamp
from runs.devices.enrolment import CODE_LASTS
from runs.models import Device, Lease, Session, Verification
from scraping.contract.routing import Route

Verdict = Verification.Verdict


@dataclass
class Row:
    device: Device
    seen_at: datetime | None
    running: int  # processes
    leases: int
    confirmed: int
    refuted: int

    @property
    def state(self) -> str:
        device = self.device
        if device.kind == Device.Kind.REMOTE and device.may_work and not device.enrolled_at:
            return "invited" if timezone.now() - device.created_at < CODE_LASTS else "expired"
        return device.state

    @property
    def capabilities(self) -> list[str]:
        device = self.device
        if device.is_server:
            browser, embedding = (r in settings.EXECUTORS for r in (Route.BROWSER, Route.EMBEDDER))
        elif device.offered:
            browser, embedding = device.offer.browser, bool(device.offer.embedder)
        else:
            return []
        return ["http", *["browser"] * browser, *["embedding"] * embedding]

    @property
    def actions(self) -> list[str]:
        device, states = self.device, Device.State
        can_prove_itself = device.kind == Device.Kind.REMOTE or not device.may_work
        offered = {
            "trust": can_prove_itself and device.state in (states.PROBATION, states.SUSPENDED),
            "suspend": device.state != states.SUSPENDED
            and self.state not in ("invited", "expired"),
            "revoke": device.state != states.REVOKED,
        }
        return [action for action, is_offered in offered.items() if is_offered]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.device.name,
            "kind": self.device.kind,
            "state": self.state,
            "trust": None if self.device.is_server else self.device.trust,
            "cost": self.device.cost,
            "capabilities": self.capabilities,
            "running": self.running,
            "leases": self.leases,
            "confirmed": self.confirmed,
            "refuted": self.refuted,
            "seen_at": self.seen_at and timestamp(self.seen_at),
        }


def roster() -> list[Row]:
    newest = Session.objects.filter(device=OuterRef("pk")).order_by("-pk").values("heartbeat_at")
    devices = Device.objects.annotate(seen_at=Subquery(newest[:1])).order_by("kind", "name")
    running = dict(Session.objects.live().values_list("device").annotate(Count("id")))
    open_leases = Lease.objects.filter(ended_at=None)
    leases = dict(open_leases.values_list("session__device").annotate(Count("id")))
    counted = Verification.objects.values_list("device", "verdict").annotate(Count("id"))
    verdicts = {(device, verdict): count for device, verdict, count in counted}
    return [
        Row(
            device,
            device.seen_at,
            running.get(device.pk, 0),
            leases.get(device.pk, 0),
            verdicts.get((device.pk, Verdict.CONFIRMED), 0),
            verdicts.get((device.pk, Verdict.REFUTED), 0),
        )
        for device in devices
    ]

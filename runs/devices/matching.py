"""Which tasks a device is able and trusted to run, and who is asked first."""

from datetime import datetime, timedelta
from functools import cache, reduce
from operator import or_

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from observations.models import VectorState
from runs.models import LEASE_TIME, Device, Lease, Session, Task
from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.messages import Kind
from scraping.contract.routing import Route
from sources.prepared import prepared

Needs = Task.Needs

# Devices ask for work, so the cheapest is picked by leaving a task to it for this long.
HEAD_START = timedelta(seconds=3)
ON_TRIAL_AT_ONCE = 3  # each costs a trusted device another read


def tasks_for(device: Device) -> Q:
    """A filter for the tasks that a remote device is able and allowed to run."""
    offer = device.offer
    kinds, needs = [Kind.DISCOVER, Kind.FETCH_DETAIL], [""]
    if not device.is_on_probation:
        kinds += [Kind.VERIFY]
        needs += [Needs.TRUST, *[Needs.BROWSER] * offer.browser]
    reads = Q(kind__in=kinds, family__in=_families(), needs__in=needs)
    reads &= ~Q(input_key__startswith="import:") & ~Q(rate_key__key__startswith="service:")
    reads &= ~Q(verification__device=device)
    # A failing source stays with the server, which would otherwise repeat each failed read.
    is_healthy = Q(source__failures=0) | Q(needs=Needs.BROWSER)
    of_source = Q(source__binding__token="") & is_healthy
    if not offer.browser:
        of_source &= Q(source__binding__needs_rendering=False)
    reads &= Q(source=None) | of_source
    for host in {*settings.FETCH_OPTIONS["allow_hosts"]} - {*offer.private_hosts}:
        reads &= ~Q(rate_key=host.removeprefix("www."))
    if _can_embed(device):
        reads |= Q(kind=Kind.EMBED, needs="")
    is_free = Q(reserved_for=None) | Q(reserved_until__lte=timezone.now())
    return (reads & is_free) | Q(reserved_for=device, reserved_until__gt=timezone.now())


def room_of(device: Device) -> int:
    """How many more leases its resource policy and its standing allow."""
    offer = device.offer
    is_used_up = offer.daily_megabytes and device.downloaded_today >= offer.daily_megabytes * 10**6
    if is_used_up or not device.may_work or device.rests_until > timezone.now():
        return 0
    most = min(offer.tasks, ON_TRIAL_AT_ONCE) if device.is_on_probation else offer.tasks
    return max(most - Lease.objects.filter(session__device=device, ended_at=None).count(), 0)


def wanted_by(device: Device) -> Q:
    """On probation, it gets no new task while its last ones wait for their verdicts."""
    unsettled = device.verifications.filter(settled_at=None)
    if device.is_on_probation and unsettled.count() >= ON_TRIAL_AT_ONCE:
        return Q(reserved_for=device, reserved_until__gt=timezone.now())
    return tasks_for(device)


def not_left_to_others(device: Device) -> Q:
    """A filter without the tasks that have just become free and that a cheaper device can run."""
    rivals = [rival for rival in live_devices() if _rank(rival) < _rank(device)]
    theirs = [wanted_by(rival) for rival in rivals if room_of(rival)]
    since = timezone.now() - HEAD_START
    is_fresh = Q(not_before__gt=since) | Q(rate_key__free_at__gt=since)
    if _has_a_cheaper_server(device):
        return ~is_fresh | Q(reserved_until__gt=timezone.now())
    if not theirs:
        return Q()
    left = Task.objects.filter(reduce(or_, theirs), is_fresh, state=Task.State.QUEUED)
    return ~Q(pk__in=left.values("pk"))


def live_devices() -> list[Device]:
    return _remote_devices_heard_since(timezone.now() - LEASE_TIME)


@prepared
def _remote_devices_heard_since(moment: datetime) -> QuerySet[Device]:
    sessions = Session.objects.heard_since(moment).filter(device__kind=Device.Kind.REMOTE)
    return Device.objects.filter(pk__in=sessions.values("device"))


def has_a_trusted_browser() -> bool:
    trusted = (device for device in live_devices() if device.state == Device.State.TRUSTED)
    return any(device.offer.browser for device in trusted)


def _rank(device: Device) -> int:
    """One on probation goes first, or it would never get the work by which to prove itself."""
    return -1 if device.is_on_probation else device.cost


def _has_a_cheaper_server(device: Device) -> bool:
    servers = Device.objects.filter(kind=Device.Kind.SERVER, cost__lt=max(_rank(device), 0))
    return not device.is_server and servers.exists()


def _can_embed(device: Device) -> bool:
    """Whether it has the server's local model, and the server knows the vectors' length by now."""
    ours, model = settings.EXECUTORS.get(Route.EMBEDDER, {}), device.offer.embedder
    if device.is_on_probation or not model or "url" in ours or ours.get("name") != model:
        return False
    return VectorState.objects.filter(model=model, dimensions__gt=0).exists()


@cache
def _families() -> list[str]:
    """An aggregator speaks of any site's jobs, and a configured source may hold a key."""
    return [
        family
        for family, adapter in adapters.registry().items()
        if adapter.authority != Authority.AGGREGATOR and family != "configured"
    ]

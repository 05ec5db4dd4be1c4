"""Who executes tasks, and how far their word counts."""

from datetime import datetime, timedelta
from functools import cached_property

from django.db import models
from django.utils import timezone

from scraping.contract.devices import LEASE_SECONDS, Offer
from sources.models import JobSource

LEASE_TIME = timedelta(seconds=LEASE_SECONDS)


class DeviceQuerySet(models.QuerySet["Device"]):
    def outside(self) -> "DeviceQuerySet":
        return self.exclude(kind=Device.Kind.SERVER)


class Device(models.Model):
    """One of the server's machines, a machine that has enrolled, or a token that contributes."""

    class Kind(models.TextChoices):
        SERVER = "server"
        REMOTE = "remote"
        CONTRIBUTOR = "contributor"

    class State(models.TextChoices):
        PROBATION = "probation", "On probation"
        TRUSTED = "trusted"
        SUSPENDED = "suspended"
        REVOKED = "revoked"

    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.SERVER)
    state = models.CharField(max_length=10, choices=State, default=State.TRUSTED)
    cost = models.PositiveSmallIntegerField(default=2, help_text="The cheapest is asked first.")
    created_at = models.DateTimeField(default=timezone.now)

    # The hash of its one-time code until it enrols, and then that of its secret.
    key_hash = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    enrolled_at = models.DateTimeField(null=True, blank=True)
    offered = models.JSONField(default=dict, blank=True)  # see `offer`
    day = models.DateField(null=True, blank=True)
    downloaded = models.PositiveBigIntegerField(default=0)  # bytes, on that day
    failures = models.PositiveSmallIntegerField(default=0, help_text="In a row.")
    rests_until = models.DateTimeField(default=timezone.now)

    trust = models.SmallIntegerField(default=0)
    checks_owed = models.PositiveSmallIntegerField(default=0)  # so many results are all verified
    # While a suspended device's writes are being undone: the last job that is done.
    undone_until = models.CharField(max_length=32, null=True, blank=True)  # noqa: DJ001

    objects = DeviceQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="one_device")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def offer(self) -> Offer:
        return Offer.model_validate(self.offered)

    @property
    def outside_id(self) -> int | None:
        """What its writes are marked with. The server's own bear no mark."""
        return None if self.is_server else self.pk

    @property
    def is_server(self) -> bool:
        return self.kind == self.Kind.SERVER

    @property
    def is_on_probation(self) -> bool:
        return self.state == self.State.PROBATION

    @property
    def may_work(self) -> bool:
        return self.state in (self.State.PROBATION, self.State.TRUSTED)

    @property
    def downloaded_today(self) -> int:
        return self.downloaded if self.day == timezone.localdate() else 0


class SessionQuerySet(models.QuerySet["Session"]):
    def live(self) -> "SessionQuerySet":
        return self.heard_since(timezone.now() - LEASE_TIME)

    def heard_since(self, moment: datetime) -> "SessionQuerySet":
        return self.filter(ended_at=None, heartbeat_at__gt=moment)


class Session(models.Model):
    """A process on a device, for as long as it takes leases."""

    device = models.ForeignKey(Device, models.CASCADE, related_name="sessions")
    pid = models.PositiveIntegerField()
    machine = models.CharField(max_length=32, blank=True, editable=False)  # see runs.machine
    started_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True, db_index=True)

    objects = SessionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Process {self.pid}"


class Run(models.Model):
    """One stretch of work, and what came of it."""

    class Trigger(models.TextChoices):
        COMMAND = "command"
        SHIFT = "shift", "django-q2 shift"

    session = models.OneToOneField(Session, models.CASCADE)
    trigger = models.CharField(max_length=10, choices=Trigger)
    tasks = models.PositiveIntegerField(default=0)
    tally = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Run {self.pk}"


class Verification(models.Model):
    """One result of a device, held against what others read. See runs.trust."""

    class Reason(models.TextChoices):
        PROBATION = "probation"
        CONFLICT = "conflict"
        SPOT_CHECK = "spot check"

    class Stage(models.TextChoices):
        FIRST_LOOK = "first look"
        SECOND_TRY = "second try"
        LAST_LOOK = "last look"

    class Verdict(models.TextChoices):
        CONFIRMED = "confirmed"
        REFUTED = "refuted"
        EDITED = "edited", "The site had changed"
        UNSEEN = "unseen", "Nobody else saw it"
        UNCLEAR = "unclear"

    device = models.ForeignKey(Device, models.CASCADE, related_name="verifications")
    source = models.ForeignKey(JobSource, models.SET_NULL, null=True, blank=True, related_name="+")
    reason = models.CharField(max_length=10, choices=Reason)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.FIRST_LOOK)
    created_at = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True, blank=True, db_index=True)
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    detail = models.TextField(blank=True)
    witness = models.ForeignKey(Device, models.SET_NULL, null=True, blank=True, related_name="+")
    file = models.JSONField(default=dict, blank=True)  # hashes only, and only until it is settled

    def __str__(self) -> str:
        return f"Verification {self.pk}"

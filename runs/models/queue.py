"""The queue: tasks, the leases on them, and the record of each attempt."""

import uuid

from django.db import models
from django.utils import timezone

from observations.models import Read
from runs.models.devices import Device, Session, Verification
from scraping.contract.messages import Kind
from sources.models import CATEGORIES, AppendOnly, JobSource

KINDS = [(kind.value, kind.replace("_", " ")) for kind in Kind]


class RateKey(models.Model):
    """The clock of one host, or of all tenants of one vendor. One lease holds it at a time."""

    key = models.CharField(primary_key=True, max_length=255)
    free_at = models.DateTimeField(default=timezone.now)
    holder = models.UUIDField(null=True, blank=True, db_index=True)
    cooling_until = models.DateTimeField(default=timezone.now)  # the host asked for a rest
    crawl_delay = models.FloatField(default=0)  # for after a lease that ends without a result
    reached_at = models.DateTimeField(null=True, blank=True, db_index=True)
    unreachable_at = models.DateTimeField(null=True, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.key


class Priority(models.IntegerChoices):
    WAITED_FOR = 0
    LISTING = 1
    DETAIL = 2
    BACKGROUND = 3


class Task(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        LEASED = "leased"
        DONE = "done"

    class Needs(models.TextChoices):
        TRUST = "trust", "A trusted device"
        BROWSER = "browser", "A browser"
        SERVER = "server", "The server"

    kind = models.CharField(max_length=20, choices=KINDS)
    input_key = models.CharField(max_length=100)
    family = models.CharField(max_length=50, blank=True)  # whose adapter will run it
    source = models.ForeignKey(
        JobSource, models.CASCADE, null=True, blank=True, related_name="tasks"
    )
    read = models.ForeignKey(Read, models.SET_NULL, null=True, blank=True, related_name="+")
    rate_key = models.ForeignKey(RateKey, models.PROTECT, related_name="tasks")
    priority = models.SmallIntegerField(choices=Priority)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    lost_leases = models.PositiveIntegerField(default=0)
    input = models.JSONField(default=dict, blank=True)

    # Who may run it. Until `reserved_until` the server leaves it to the devices.
    needs = models.CharField(max_length=10, choices=Needs, blank=True)
    reserved_for = models.ForeignKey(
        Device, models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )
    reserved_until = models.DateTimeField(null=True, blank=True)
    verification = models.ForeignKey(
        Verification, models.CASCADE, null=True, blank=True, related_name="tasks"
    )

    class Meta:
        indexes = [models.Index(fields=["state", "priority", "not_before"], name="task_queue")]
        constraints = [
            models.UniqueConstraint(
                fields=["input_key"], condition=~models.Q(state="done"), name="queued_once"
            )
        ]

    def __str__(self) -> str:
        return self.input_key

    @property
    def step(self) -> Kind:
        """What its executor does. To verify is to read again, and a device is not told why."""
        if self.kind != Kind.VERIFY:
            return Kind(self.kind)
        return Kind.FETCH_DETAIL if "jobs" in self.input else Kind.DISCOVER


class Lease(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="leases")
    session = models.ForeignKey(Session, models.CASCADE, related_name="leases")
    revision = models.PositiveIntegerField(default=0)  # of the source's binding
    granted_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True, db_index=True)
    submitted = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["task"], condition=models.Q(ended_at=None), name="one_holder"
            )
        ]

    def __str__(self) -> str:
        return str(self.id)


class ScrapeEvent(AppendOnly):
    """One attempt at one task."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    lease_id = models.UUIDField(unique=True)
    kind = models.CharField(max_length=20, choices=KINDS)
    source = models.ForeignKey(
        JobSource, models.SET_NULL, null=True, blank=True, related_name="events"
    )
    device = models.ForeignKey(Device, models.SET_NULL, null=True, blank=True, related_name="+")
    rate_key = models.CharField(max_length=255)
    route = models.CharField(max_length=20, blank=True)
    requests = models.PositiveIntegerField(default=0)
    bytes = models.PositiveBigIntegerField(default=0)
    latency_ms = models.PositiveIntegerField(default=0, help_text="Of all its requests.")
    credits = models.PositiveIntegerField(default=0)
    tokens = models.PositiveIntegerField(default=0)
    ads = models.PositiveIntegerField(default=0, help_text="New or changed.")
    error_category = models.CharField(max_length=20, choices=CATEGORIES, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        verbose_name = "attempt"

    def __str__(self) -> str:
        return f"{self.kind} at {timezone.localtime(self.at):%Y-%m-%d %H:%M:%S}"


class Replay(models.Model):
    """One parsing of stored evidence with today's rules, and what came of it."""

    source = models.ForeignKey(JobSource, models.CASCADE, null=True, blank=True, related_name="+")
    is_dry = models.BooleanField("dry run")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    cursor = models.BigIntegerField(default=0)  # the last payload that is done
    last = models.BigIntegerField()  # later payloads were read by today's rules
    tally = models.JSONField(default=dict)
    fields = models.JSONField(default=dict)  # name: how many ads it changes in
    examples = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Replay {self.pk}"

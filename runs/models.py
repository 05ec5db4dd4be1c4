import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone

from observations.models import Job, Read
from scraping.contract.messages import JobRef, Kind
from sources.models import CATEGORIES, AppendOnly, JobSource

KINDS = [(kind.value, kind.replace("_", " ")) for kind in Kind]
LEASE_TIME = timedelta(seconds=45)


class Device(models.Model):
    """A machine that executes tasks."""

    name = models.CharField(max_length=255, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class SessionQuerySet(models.QuerySet["Session"]):
    def live(self) -> "SessionQuerySet":
        return self.filter(ended_at=None, heartbeat_at__gt=timezone.now() - LEASE_TIME)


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


class RateKey(models.Model):
    """The clock of one host, or of all tenants of one vendor. One lease holds it at a time."""

    key = models.CharField(primary_key=True, max_length=255)
    free_at = models.DateTimeField(default=timezone.now)
    holder = models.UUIDField(null=True, blank=True, db_index=True)
    cooling_until = models.DateTimeField(default=timezone.now)  # the host asked for a rest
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

    class Meta:
        indexes = [models.Index(fields=["state", "priority", "not_before"], name="task_queue")]
        constraints = [
            models.UniqueConstraint(
                fields=["input_key"], condition=~models.Q(state="done"), name="queued_once"
            )
        ]

    def __str__(self) -> str:
        return self.input_key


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


class Outage(models.Model):
    """A time in which this machine reached no host at all."""

    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True, db_index=True)
    is_told = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Offline from {timezone.localtime(self.started_at):%Y-%m-%d %H:%M}"


class Rollup(models.Model):
    """One row: how far the statistics have come, and the figures of that moment."""

    at = models.DateTimeField(null=True, blank=True)
    next_at = models.DateTimeField(default=timezone.now)
    feed_seq = models.BigIntegerField(default=0)
    figures = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Statistics up to change {self.feed_seq}"


class DayTotal(models.Model):
    day = models.DateField(primary_key=True)
    open_ads = models.PositiveIntegerField(null=True, blank=True, help_text="At its end.")
    new = models.PositiveIntegerField(default=0)
    closed = models.PositiveIntegerField(default=0)
    attempts = models.PositiveIntegerField(default=0)
    credits = models.PositiveBigIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    errors = models.JSONField(default=dict)  # attempts by category
    routes = models.JSONField(default=dict)  # attempts by route

    def __str__(self) -> str:
        return str(self.day)


class Trend(models.Model):
    """A source's recent past, by day. Days on which nothing changed are left out."""

    source = models.OneToOneField(JobSource, models.CASCADE, primary_key=True)
    open_ads = models.PositiveIntegerField(default=0)  # the newest count
    counts = models.JSONField(default=dict)
    fill = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Trend of source {self.source_id}"


class Import(models.Model):
    """That someone asked for a job URL. Private: no page, export or message shows these rows."""

    class Code(models.TextChoices):
        NOT_PERMITTED = "not_permitted"
        ROBOTS = "robots"
        BLOCKED = "blocked"
        NOT_A_JOB = "not_a_job"
        GONE = "gone"
        NEEDS_SETUP = "needs_setup"
        UNAVAILABLE = "unavailable"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    key = models.CharField(max_length=32, unique=True)  # of the token and the job
    token = models.ForeignKey(
        "config.ApiToken", models.CASCADE, null=True, blank=True, related_name="+"
    )
    url = models.TextField()  # already without its personal parts
    trail = models.JSONField(default=list)  # the job, as each read was to look for it
    job = models.ForeignKey(Job, models.CASCADE, null=True, blank=True, related_name="+")
    finished_at = models.DateTimeField(null=True, blank=True)
    code = models.CharField(max_length=20, choices=Code, blank=True)
    detail = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.id)

    @property
    def refs(self) -> list[JobRef]:
        return [JobRef.model_validate(step) for step in self.trail]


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


class Control(models.Model):
    """A kill switch, a daily quota, or both."""

    class Scope(models.TextChoices):
        EVERYTHING = "everything"
        FAMILY = "family"
        HOST = "host"
        EXECUTOR = "executor"

    scope = models.CharField(max_length=10, choices=Scope)
    name = models.CharField(max_length=255, blank=True)
    stopped = models.BooleanField(default=False)
    daily_requests = models.PositiveIntegerField(null=True, blank=True)
    day = models.DateField(null=True, blank=True, editable=False)
    used = models.PositiveIntegerField(default=0, editable=False)  # on that day

    class Meta:
        ordering = ["scope", "name"]
        constraints = [models.UniqueConstraint(fields=["scope", "name"], name="one_control")]

    def __str__(self) -> str:
        return f"{self.get_scope_display()} {self.name}".strip()

    @property
    def used_today(self) -> int:
        return self.used if self.day == timezone.localdate() else 0

    @property
    def is_in_force(self) -> bool:
        is_used_up = self.daily_requests is not None and self.used_today >= self.daily_requests
        return self.stopped or is_used_up

    @property
    def reason(self) -> str:
        return f"{self} is stopped." if self.stopped else f"{self} has used up today's quota."


class Incident(models.Model):
    class Kind(models.TextChoices):
        FAILING = "failing"
        QUIET = "quiet", "Gone quiet"

    source = models.ForeignKey(JobSource, models.CASCADE, related_name="incidents")
    kind = models.CharField(max_length=10, choices=Kind)
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source"], condition=models.Q(ended_at=None), name="one_open_incident"
            )
        ]

    def __str__(self) -> str:
        return f"Source {self.source_id} {self.kind}"


class Alert(models.Model):
    """A line for the operator. It waits here until the webhook, if there is one, has taken it."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    source = models.ForeignKey(JobSource, models.SET_NULL, null=True, blank=True, related_name="+")
    text = models.TextField()
    tries = models.PositiveIntegerField(default=0)
    next_try_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.text

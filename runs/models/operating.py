"""What an operator sets, and is told."""

from django.db import models
from django.utils import timezone

from sources.models import JobSource


class Outage(models.Model):
    """A time in which this machine reached no host at all."""

    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True, db_index=True)
    is_told = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Offline from {timezone.localtime(self.started_at):%Y-%m-%d %H:%M}"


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

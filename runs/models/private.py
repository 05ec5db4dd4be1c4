"""What callers have asked for. No page, export or message shows these rows."""

import uuid

from django.db import models

from observations.models import Job
from runs.models.queue import Lease
from scraping.contract.messages import JobRef


class Import(models.Model):
    """That someone asked for a job URL."""

    class Code(models.TextChoices):
        NOT_PERMITTED = "not_permitted"
        ROBOTS = "robots"
        BLOCKED = "blocked"
        NOT_A_JOB = "not_a_job"
        GONE = "gone"
        ERASED = "erased"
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


class Contribution(models.Model):
    """What a caller has read itself. It waits here for an anonymous read of the same URL."""

    lease = models.OneToOneField(Lease, models.CASCADE, primary_key=True)
    token = models.ForeignKey("config.ApiToken", models.CASCADE, related_name="+")
    url = models.TextField()  # already without its personal parts
    request = models.ForeignKey(
        Import, models.CASCADE, null=True, blank=True, related_name="contributions"
    )
    parked = models.JSONField(null=True, blank=True)  # the Observation, until that read is done
    is_confirmed = models.BooleanField(default=False)
    shared = models.JSONField(default=list)  # the names of the fields that it has added

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)

import uuid

from django.db import models
from django.db.models.functions import Now

from runs.models.devices import LEASE_TIME


class NodeQuerySet(models.QuerySet["Node"]):
    def live(self) -> "NodeQuerySet":
        """By the database's clock, since a host's own may be the very thing that is wrong."""
        return self.filter(heartbeat_at__gt=Now() - LEASE_TIME)


class Node(models.Model):
    """One `jobcache up`, for as long as it runs."""

    class Role(models.TextChoices):
        ALL = "all"
        WEB = "web"
        WORKER = "worker"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=255)
    machine = models.CharField(max_length=32)  # see runs.machine
    pid = models.PositiveIntegerField()
    role = models.CharField(max_length=10, choices=Role)
    port = models.PositiveIntegerField(default=0)
    workers = models.PositiveIntegerField()
    setup = models.JSONField(default=dict)  # hashes of the settings that all should share
    clock_ahead = models.FloatField(default=0)  # of the database's, in seconds
    heartbeat_at = models.DateTimeField()

    objects = NodeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.name} (role {self.role}, process {self.pid})"

    @property
    def serves(self) -> bool:
        return self.role != self.Role.WORKER

"""Links between roles. See observations.roles."""

from django.db import models
from django.utils import timezone

from observations.models.ads import Ad, Role


class RoleLink(models.Model):
    """That two roles are one, may be, or are not. The ads are those that were compared."""

    class State(models.TextChoices):
        SUGGESTED = "suggested", "To review"
        LINKED = "linked"
        REJECTED = "rejected"

    first = models.ForeignKey(Role, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Role, models.CASCADE, related_name="+")  # the greater id
    first_ad = models.ForeignKey(Ad, models.CASCADE, related_name="+")
    second_ad = models.ForeignKey(Ad, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State)
    reasons = models.JSONField(default=list)
    doubts = models.JSONField(default=list)
    decided_by = models.CharField(max_length=200, blank=True)  # empty for the rules
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "-at"], name="link_queue")]
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_link")]

    def __str__(self) -> str:
        return f"{self.first_id} and {self.second_id}"


class RoleKey(models.Model):
    """Only open ads that share a key are compared."""

    key = models.BigIntegerField(db_index=True)
    ad = models.ForeignKey(Ad, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Key of {self.ad_id}"


class Reduction(models.Model):
    """One row: how far roles have followed the change feed. Every change to a link locks it."""

    feed_seq = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Roles at {self.feed_seq}"

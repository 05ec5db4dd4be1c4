"""What erasing and tidying have to remember."""

from datetime import date, datetime, timedelta

from django.db import models
from django.utils import timezone


class Tombstone(models.Model):
    """A hash of something that named an erased job. See observations.tombstones."""

    id = models.CharField(primary_key=True, max_length=32)
    is_job = models.BooleanField(default=False)  # it is the job's own id

    def __str__(self) -> str:
        return self.id


class StaleBundle(models.Model):
    """A bundle that may hold payloads which no row names, and is to be written without them."""

    name = models.CharField(max_length=100)
    is_erasure = models.BooleanField(default=False)
    failures = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


def tomorrow() -> datetime:
    return timezone.now() + timedelta(days=1)


def utc_today() -> date:
    return timezone.now().date()


class Upkeep(models.Model):
    """One row: the store's chores."""

    tidy_at = models.DateTimeField(default=tomorrow)
    pruned_until = models.CharField(max_length=32, blank=True)  # a job's id, within one round
    swept_until = models.DateField(default=utc_today)  # the first day whose bundles are not swept
    erased_at = models.DateTimeField(null=True, blank=True)  # while its words may be in the file

    class Meta:
        verbose_name_plural = "upkeep"

    def __str__(self) -> str:
        return f"Swept until {self.swept_until}"

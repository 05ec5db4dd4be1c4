"""Figures that are worked out ahead, so that pages need not count."""

from django.db import models
from django.utils import timezone

from sources.models import JobSource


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
    embedding_tokens = models.PositiveBigIntegerField(default=0, help_text="Among the tokens.")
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

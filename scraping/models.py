from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.utils import timezone

from scraping.contract.messages import CacheEntry

ROBOTS_SCOPE = "robots"


def as_entries(rows: Iterable[tuple[str, Any]]) -> dict[str, CacheEntry]:
    return {key: CacheEntry.model_validate(entry) for key, entry in rows}


class PageCacheQuerySet(models.QuerySet["PageCache"]):
    def entries(self) -> dict[str, CacheEntry]:
        return as_entries(self.fresh(timezone.now()))

    def fresh(self, now: datetime) -> "models.QuerySet[PageCache, tuple[str, Any]]":
        return self.filter(expires_at__gt=now).values_list("key", "entry")

    def remember(self, scope: str, entries: Mapping[str, CacheEntry]) -> None:
        now = timezone.now()
        rows = [
            PageCache(
                scope=scope,
                key=key,
                entry=entry.model_dump(mode="json", exclude_defaults=True),
                expires_at=now + timedelta(seconds=entry.seconds),
            )
            for key, entry in sorted(entries.items())
        ]
        PageCache.objects.bulk_create(
            rows,
            update_conflicts=True,
            unique_fields=["scope", "key"],
            update_fields=["entry", "expires_at"],
        )


class PageCache(models.Model):
    """Small things known of a URL: its validators, its hash, and what was read from it."""

    scope = models.CharField(max_length=50)  # "robots", or one revision of one source
    key = models.TextField()
    entry = models.JSONField()
    expires_at = models.DateTimeField(db_index=True)

    objects = PageCacheQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "page cache"
        constraints = [models.UniqueConstraint(fields=["scope", "key"], name="one_cache_entry")]

    def __str__(self) -> str:
        return f"{self.scope} {self.key}"


class ScrapeRoute(models.Model):
    """How a site has treated the local Firecrawl. Sites block the instance, so all share it."""

    domain = models.CharField(primary_key=True, max_length=255)
    local_blocks = models.PositiveIntegerField(default=0, help_text="In a row.")
    prefer_cloud_until = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.domain


class ExecutorPause(models.Model):
    """An executor that no task uses for now. A change to its settings ends the pause."""

    route = models.CharField(primary_key=True, max_length=20)
    until = models.DateTimeField()
    category = models.CharField(max_length=20)
    reason = models.TextField()
    setup = models.CharField(max_length=32, editable=False)  # a keyed hash of its settings

    def __str__(self) -> str:
        return self.route

from collections.abc import Mapping
from datetime import timedelta

from django.db import models
from django.utils import timezone

from scraping.contract.messages import CacheEntry

ROBOTS_SCOPE = "robots"


class PageCacheQuerySet(models.QuerySet["PageCache"]):
    def entries(self) -> dict[str, CacheEntry]:
        fresh = self.filter(expires_at__gt=timezone.now()).values_list("key", "entry")
        return {key: CacheEntry.model_validate(entry) for key, entry in fresh}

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

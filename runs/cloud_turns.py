"""A turn at the Firecrawl cloud for a résumé, which is read outside any task and lease."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs.models import LEASE_TIME, RateKey, ScrapeEvent
from runs.routing import credits_left, paused_routes
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Cost, Kind
from scraping.contract.routing import METERED, Route, rate_key_of
from sources.transactions import retried

KEY = rate_key_of(Route.CLOUD)
PATIENCE, POLL = 15, 0.2  # seconds
HELD_FOR = 3 * LEASE_TIME  # no heartbeat extends it


@contextmanager
def cloud_turn() -> Iterator[tuple[int, Cost]]:
    """Yields the credits that may be spent, and the bill to fill in. Nothing else is recorded."""
    if problem := paused_routes().get(Route.CLOUD):
        raise ScrapeError(problem.category, problem.message)
    holder, cost = _claim(), Cost()
    try:
        yield credits_left(), cost
    finally:
        if cost.requests:
            ScrapeEvent.objects.create(
                lease_id=holder,
                kind=Kind.FETCH_DETAIL,
                rate_key=KEY,
                route=Route.CLOUD,
                **cost.model_dump(),
            )
        rest = METERED[Route.CLOUD] if settings.HOST_SPACING and cost.requests else 0
        free_at = timezone.now() + timedelta(seconds=rest)
        RateKey.objects.filter(holder=holder).update(holder=None, free_at=free_at)


def _claim() -> uuid.UUID:
    holder, deadline = uuid.uuid4(), time.monotonic() + PATIENCE
    retried(RateKey.objects.bulk_create)([RateKey(key=KEY)], ignore_conflicts=True)
    while time.monotonic() < deadline:
        now = timezone.now()
        free = RateKey.objects.filter(key=KEY, free_at__lte=now)
        if free.update(holder=holder, free_at=now + HELD_FOR):
            return holder
        time.sleep(POLL)
    raise ScrapeError(Category.RATE_LIMITED, "The Firecrawl cloud is busy. Try again in a minute.")

"""Sum up what happened, in the background, so that no page counts ads or history."""

import time
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

from django.db.models import Count, Sum
from django.utils import timezone

from observations.models import Ad, Observation, Status
from runs.models import DayTotal, Rollup, ScrapeEvent
from runs.statistics.hosts import survey_hosts
from runs.statistics.trends import update_trends
from scraping.contract.messages import Kind
from sources.transactions import retried

DAYS = 30
REST_PER_SECOND_OF_WORK = 50  # so a large store is summed up less often
LONGEST_REST = timedelta(minutes=5)
LATE = timedelta(minutes=10)  # an attempt may be committed this long after its time
DAY_COLUMNS = [field.name for field in DayTotal._meta.fields if not field.primary_key]


def roll_up_if_due() -> None:
    if not Rollup.objects.filter(next_at__gt=timezone.now()).exists():
        roll_up()


def roll_up() -> None:
    """It reads outside any transaction, and writes only if nobody else was faster."""
    started, now = time.perf_counter(), timezone.now()  # CPU time would leave out PostgreSQL's
    last = Rollup.objects.filter(pk=1).first() or retried(Rollup.objects.get_or_create)(pk=1)[0]
    today = timezone.localdate(now)
    feed_seq, kinds, touched = _read_feed(last.feed_seq)
    first = timezone.localdate(min(last.at, now) - LATE) if last.at else date.min
    unsummed = days_until(today, min((today - first).days + 1, DAYS))
    days = {day: DayTotal(day=day) for day in {today, *unsummed, *kinds}}
    days |= DayTotal.objects.in_bulk(days)
    for day, counts in kinds.items():
        days[day].new += counts[Observation.Kind.OPENED]
        days[day].closed += counts[Observation.Kind.CLOSED]
    for day in unsummed:
        _sum_attempts(days[day])
    days[today].open_ads = Ad.objects.filter(status=Status.OPEN).count()
    update_trends(touched, today)
    figures = survey_hosts(now)

    rest = timedelta(seconds=(time.perf_counter() - started) * REST_PER_SECOND_OF_WORK)

    @retried
    def save() -> None:
        unchanged = Rollup.objects.filter(pk=1, at=last.at, feed_seq=last.feed_seq)
        if unchanged.update(
            at=now, next_at=now + min(rest, LONGEST_REST), feed_seq=feed_seq, figures=figures
        ):
            DayTotal.objects.bulk_create(
                days.values(),
                update_conflicts=True,
                unique_fields=["day"],
                update_fields=DAY_COLUMNS,
            )

    save()


def days_until(last: date, count: int = DAYS) -> list[date]:
    return [last - timedelta(back) for back in reversed(range(count))]


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, datetime.min.time()))


def _read_feed(feed_seq: int) -> tuple[int, dict[date, Counter[str]], set[int]]:
    """The new cursor, each day's changes by kind, and the sources that made them."""
    kinds: dict[date, Counter[str]] = defaultdict(Counter)
    sources, zone = set(), timezone.get_current_timezone()
    rows = Observation.objects.filter(feed_seq__gt=feed_seq)
    for seq, at, kind, source_id in rows.values_list("feed_seq", "at", "kind", "source").iterator():
        feed_seq = max(feed_seq, seq or 0)
        kinds[at.astimezone(zone).date()][kind] += 1
        sources.add(source_id)
    if None in sources:  # a replay speaks for no source, but changes what their ads state
        sources.update(rows.filter(source=None).values_list("ad__job__source", flat=True))
    return feed_seq, kinds, sources - {None}


def _sum_attempts(total: DayTotal) -> None:
    start = midnight(total.day)
    groups = list(
        ScrapeEvent.objects.filter(at__gte=start, at__lt=start + timedelta(1))
        .values_list("kind", "route", "error_category")
        .annotate(Count("pk"), Sum("credits"), Sum("tokens"))
    )
    routes: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    total.attempts = total.credits = total.tokens = total.embedding_tokens = 0
    for kind, route, category, attempts, credits, tokens in groups:
        routes[route] += attempts
        errors[category] += attempts
        total.attempts += attempts
        total.credits += credits
        total.tokens += tokens
        total.embedding_tokens += tokens if kind == Kind.EMBED else 0
    del routes[""], errors[""]
    total.routes, total.errors = dict(routes), dict(errors)

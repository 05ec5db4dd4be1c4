"""The order of the change feed. Numbers are given after commit, so a reader skips none."""

from django.db import connection

from observations.models import Feed, Observation
from sources.transactions import retried

BATCH = 2000


def sequence() -> None:
    while is_behind():
        number_a_batch()


def is_behind() -> bool:
    return Observation.objects.filter(feed_seq=None).exists()


def last_seq() -> int:
    return Feed.objects.values_list("last_seq", flat=True).first() or 0


@retried
def number_a_batch() -> None:
    feed, _ = Feed.objects.select_for_update().get_or_create(pk=1)
    waiting = Observation.objects.filter(feed_seq=None).order_by("at", "number", "ad")
    numbered = list(enumerate(waiting.values_list("id", flat=True)[:BATCH], feed.last_seq + 1))
    with connection.cursor() as cursor:  # bulk_update takes twenty times as long
        table = Observation._meta.db_table
        cursor.executemany(f"UPDATE {table} SET feed_seq = %s WHERE id = %s", numbered)
    feed.last_seq += len(numbered)
    feed.save()

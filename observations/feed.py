"""The order of the change feed. Numbers are given after commit, so a reader skips none."""

from django.db import connection

from observations.models import Feed, Observation
from sources.transactions import retried

BATCH = 2000
# By hand, since the ORM cannot update from a window function.
NUMBER = f"""
    UPDATE {Observation._meta.db_table} AS change SET feed_seq = %s + waiting.place
    FROM (
        SELECT id, row_number() OVER (ORDER BY at, number, ad_id) AS place
        FROM {Observation._meta.db_table} WHERE feed_seq IS NULL ORDER BY place LIMIT %s
    ) AS waiting
    WHERE change.id = waiting.id RETURNING feed_seq
"""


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
    with connection.cursor() as cursor:
        cursor.execute(NUMBER, [feed.last_seq, BATCH])
        feed.last_seq = max([feed.last_seq, *(seq for (seq,) in cursor.fetchall())])
    feed.save()

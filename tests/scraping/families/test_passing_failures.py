"""Whichever request of a read fails once, the next read makes up for it."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection, transaction

from tests.scraping.families.test_contract import example, flat, for_each, read  # noqa: F401
from tests.support.internet import Reply


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def stored(jobcache):
    dated = ("posted_at", "updated_at")  # "yesterday" moves with the clock
    return {
        ad["ad_id"]: {name: value for name, value in flat(ad).items() if name not in dated}
        for ad in jobcache.ads()
    }


@pytest.mark.skipif(connection.vendor != "sqlite", reason="One database will do")
@for_each()
def test_it_obeys_a_429_to_any_request_and_loses_nothing_by_it(
    jobcache,
    internet,
    clock,
    example,  # noqa: F811
):
    with undone():
        read(jobcache, internet, example, example.jobs)
        whole, answer = stored(jobcache), internet.reply

    def refusing(request):
        reply = answer(request)
        is_refused = len(internet.requests) == refused
        return Reply(status=429, headers={"Retry-After": "60"}) if is_refused else reply

    internet.reply = refusing
    for refused in range(1, len(internet.requests) + 1):
        with undone():
            internet.requests.clear()
            read(jobcache, internet, example, example.jobs)
            told, *later = internet.requests[refused - 1 :]
            assert [request.url for request in later if request.url.host == told.url.host] == []

            clock.shift(timedelta(minutes=10))
            jobcache.read()
            assert stored(jobcache) == whole, told.url

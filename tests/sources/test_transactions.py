"""At SERIALIZABLE, and so on CockroachDB, any transaction may be told to start again."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection, transaction
from django.db.models import F
from django.utils.module_loading import import_string
from psycopg.errors import SerializationFailure

from runs import shifts
from runs.models import DayTotal, Rollup
from sources.models import JobSource, OperatorAction
from sources.transactions import retried
from tests.support.factories import BOARD, jobs

pytestmark = [pytest.mark.concurrency, pytest.mark.django_db(transaction=True)]


def lose():
    raise OperationalError("could not serialize access") from SerializationFailure()


@pytest.fixture
def every_commit_fails_once(operator, monkeypatch):
    turns = cycle([lose, connection._commit])
    with monkeypatch.context() as patch:
        patch.setattr(connection, "_commit", lambda: next(turns)())
        patch.setattr("sources.transactions.LONGEST_PAUSE", 0)
        yield


def test_it_reads_closes_and_tidies_up_all_the_same(jobcache, internet, every_commit_fails_once):
    internet.boards[BOARD] = jobs(3)
    assert jobcache.read(BOARD).code == 0
    internet.boards[BOARD].pop()
    assert jobcache.read().code == jobcache.read().code == 0
    for function in shifts.SCHEDULES:
        import_string(function)()
    for command in (["reindex"], ["roles"], ["replay", "--apply"], ["token", "ci"]):
        assert jobcache(*command).code == 0

    assert (len(jobcache.ads()), len(jobcache.ads("closed"))) == (2, 1)
    assert list(DayTotal.objects.filter(new__gt=0).values_list("new", "closed")) == [(3, 1)]
    assert OperatorAction.objects.filter(action="add").count() == 1


def test_it_does_what_an_operator_asks_once(client, operator, every_commit_fails_once):
    operator.set_password("a long password")
    operator.save()
    login = {"username": operator.username, "password": "a long password"}
    assert client.post("/admin/login/", login).status_code == 302

    client.post("/sources/add/", {"url": BOARD, "add": ""})
    client.post(f"/sources/do/pause/?source={JobSource.objects.get().pk}")
    user = {"username": "anna", "password1": "a long password", "password2": "a long password"}
    assert client.post("/admin/auth/user/add/", user).status_code == 302

    assert JobSource.objects.get().paused
    assert User.objects.filter(username="anna").count() == 1
    assert OperatorAction.objects.count() == 3


def test_it_starts_again_only_from_the_outermost_transaction():
    calls = []

    @retried
    def inner():
        calls.append("inner")
        lose()

    with pytest.raises(OperationalError), transaction.atomic():
        inner()
    assert calls == ["inner"]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_it_repeats_a_lone_statement_that_loses_a_real_race():
    Rollup.objects.create(pk=1)

    def count_up(_):
        try:
            with connection.cursor() as cursor:
                cursor.execute("SET default_transaction_isolation = serializable")
            for _ in range(50):
                Rollup.objects.update(feed_seq=F("feed_seq") + 1)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_up, range(4)))
    assert Rollup.objects.get().feed_seq == 200

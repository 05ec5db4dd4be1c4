"""What waits for what, on a database that locks rows."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from runs import submit
from sources import services
from sources.models import JobSource
from tests.support.factories import BOARD, jobs


@pytest.mark.concurrency
@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
@pytest.mark.django_db(transaction=True)
def test_it_lets_an_operator_rerun_a_source_that_is_being_stored(jobcache, internet, monkeypatch):
    internet.boards[BOARD] = jobs(2)
    store_sightings = submit.store_sightings

    def rerun():
        try:
            with connection.cursor() as cursor:
                cursor.execute("SET lock_timeout = '2s'")
            services.rerun(JobSource.objects.get(), by="test")
        finally:
            connection.close()

    def store_during_a_rerun(*arguments):
        monkeypatch.setattr(submit, "store_sightings", store_sightings)  # a retry is left alone
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(rerun).result()
        return store_sightings(*arguments)

    monkeypatch.setattr(submit, "store_sightings", store_during_a_rerun)

    assert jobcache.read(BOARD).code == 0
    assert len(jobcache.ads()) == 2

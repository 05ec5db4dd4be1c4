from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from prometheus_client.parser import text_string_to_metric_families

from config import nodes
from config.models import ApiToken
from runs import planner
from runs.models import Device, ScrapeEvent, Session
from runs.statistics.rollup import roll_up
from tests.support.factories import BOARD, jobs


@pytest.fixture
def scrape(store, client):
    headers = {"Authorization": f"Bearer {ApiToken.objects.issue('prometheus', ['metrics'])[1]}"}

    def scrape():
        answer = client.get("/metrics", headers=headers, HTTP_HOST="web.internal:8000")
        assert answer["Content-Type"].startswith("text/plain; version=0.0.4")
        families = list(text_string_to_metric_families(answer.text))
        assert all(family.documentation and family.type != "unknown" for family in families)
        return {
            " ".join([sample.name.removeprefix("jobcache_"), *sample.labels.values()]): sample.value
            for family in families
            for sample in family.samples
        }

    return scrape


def test_it_answers_only_a_token_with_its_scope(client, operator):
    reader = {"Authorization": f"Bearer {ApiToken.objects.issue('reader', ['read'])[1]}"}
    client.force_login(operator)
    assert client.get("/metrics").status_code == 401
    assert client.get("/metrics", headers=reader).status_code == 403


def test_it_shows_the_backlog_even_with_no_worker_to_plan_it(jobcache, clock, scrape):
    assert set(scrape().values()) == {0}
    jobcache("add", BOARD, f"{BOARD}2")
    clock.shift(timedelta(hours=7))

    found = scrape()
    assert found["oldest_due_seconds"] == pytest.approx(7 * 3600, abs=60)
    assert found["stalest_source_seconds"] == pytest.approx(3600, abs=60)
    assert (found["sources new"], found["sources_stale"], found["nodes worker"]) == (2, 2, 0)
    planner.plan()
    assert scrape()["tasks_queued discover"] == scrape()["tasks_due"] == 2


def test_it_keeps_counting_across_days_and_past_the_pruning(jobcache, internet, clock, scrape):
    internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD, f"{BOARD}-missing")
    roll_up()
    first = scrape()
    assert (first["ads_open"], first["sources ok"], first["sources failing"]) == (3, 1, 1)
    assert (first["attempts_total"], first["errors_total missing_board"]) == (2, 1)
    assert sum(n for name, n in first.items() if name.startswith("route_attempts_total")) >= 1

    for _ in range(2):
        clock.shift(timedelta(days=1))
        roll_up()
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {ScrapeEvent._meta.db_table}")
    jobcache.read()
    roll_up()
    assert scrape()["errors_total missing_board"] == 2


def test_it_counts_the_workers_of_all_hosts_and_the_devices(scrape):
    for role in ("web", "worker", "worker"):
        nodes.beat(nodes.this_node(role))
    Session.objects.create(device=Device.objects.create(name="attic", kind="remote"), pid=1)
    found = scrape()
    assert [found[n] for n in ("nodes web", "nodes worker", "workers", "devices")] == [1, 2, 4, 1]


def test_it_reads_no_table_that_grows_with_the_ads(scrape):
    with CaptureQueriesContext(connection) as queries:
        scrape()
    assert 0 < len(queries) < 25
    assert not [q for q in queries if "observations_" in q["sql"] or "scrapeevent" in q["sql"]]

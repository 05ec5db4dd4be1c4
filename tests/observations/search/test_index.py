from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from observations.ledger import Ledger, Origin
from observations.models import Ad, RoleLink, SearchEntry, SearchState, SearchText
from observations.roles import links
from observations.roles.reduction import reduce_roles
from observations.search import index
from runs import shifts
from tests.support.factories import FRENCH
from tests.support.roles import JOB, ON_SITE, Publisher
from tests.support.searching import ask, found, saying

commits = pytest.mark.django_db(transaction=True)


def writes_to(table, queries):
    return [q["sql"] for q in queries if table in q["sql"] and not q["sql"].startswith("SELECT")]


@transaction.atomic
def close(ad):
    ledger = Ledger([ad.job_id], Origin())
    ledger.close(ledger.jobs[ad.job_id], "gone")
    ledger.save()


@commits
def test_it_follows_an_ad_through_its_life(publish):
    job, other = publish(saying("Maler", "Mit Pinsel."), "Koch")
    assert found("pinsel") == ["Maler"]

    job = replace(job, text=job.text.replace("Pinsel", "Roller"), city="Bern")
    publish(job, other)
    assert (found("pinsel"), found("roller", canton="BE"), found(canton="ZH")) == (
        [],
        ["Maler"],
        ["Koch"],
    )

    publish(other)
    publish(other)
    assert (found("roller"), found("roller", status="closed")) == ([], ["Maler"])

    publish(job, other)
    assert (found("roller"), found(status="closed")) == (["Maler"], [])


def test_it_drops_an_ad_that_another_has_superseded(publish):
    [job] = publish("Maler")
    publish(replace(job, text=FRENCH))

    assert Ad.objects.count() == 2
    assert [ad["language"] for ad in ask(status="all")["hits"]] == ["fr"]
    assert ask(status="closed")["total"] == 0


def test_it_writes_only_what_has_changed(publish):
    maler, koch = publish("Maler", "Koch")

    with CaptureQueriesContext(connection) as unchanged:
        publish(maler, koch)
    with CaptureQueriesContext(connection) as redated:
        publish(replace(maler, posted="2026-10-01T08:00:00Z"), koch)

    stamp_check = '"stamp" = 0 LIMIT 1'  # a worker's chore, whatever it reads
    asked = [q["sql"] for q in unchanged if not q["sql"].endswith(stamp_check)]
    assert [sql for sql in asked if "observations_search" in sql] == []
    assert [sql.split()[0] for sql in writes_to("searchentry", redated)] == ["INSERT", "UPDATE"]
    assert writes_to("searchtext", redated) == []


@commits
def test_it_is_rolled_back_with_the_ad(publish):
    publish("Maler")
    assert found() == ["Maler"]

    with transaction.atomic():
        close(Ad.objects.get())
        assert SearchEntry.objects.get().stamp == 0
        transaction.set_rollback(True)

    assert found() == ["Maler"]


@commits
def test_it_sees_a_change_whose_writer_died_before_the_stamp(publish, monkeypatch):
    publish("Maler", "Koch")
    assert len(found()) == 2
    monkeypatch.setattr(index, "stamp", lambda: None)

    close(Ad.objects.first())

    assert len(found()) == 1
    shifts.tick()
    assert not SearchEntry.objects.filter(stamp=0).exists()


def test_it_is_stamped_when_a_run_ends(publish):
    publish("Maler", "Koch")

    assert SearchEntry.objects.filter(stamp__gt=0).count() == 2


@commits
@pytest.mark.skipif(connection.vendor == "sqlite", reason="it has one writer at a time")
def test_it_sees_a_change_that_commits_after_a_later_one(publish):
    publish("Maler", "Koch")
    slow, fast = Ad.objects.all()
    written, may_commit = Event(), Event()

    def close_slowly():
        with transaction.atomic():
            ledger = Ledger([slow.job_id], Origin())
            ledger.close(ledger.jobs[slow.job_id], "gone")
            ledger._recount = lambda: None  # both ads have one source, whose row it would lock
            ledger.save()
            written.set()
            may_commit.wait(30)
        connection.close()

    with ThreadPoolExecutor() as pool:
        closing = pool.submit(close_slowly)
        assert written.wait(30)
        with transaction.atomic():
            close(fast)
        meanwhile = found()
        may_commit.set()
        closing.result()

    assert (meanwhile, found()) == ([str(slow)], [])


@commits
def test_it_can_be_rebuilt(publish, jobcache):
    publish("Maler", "Koch")
    SearchText.objects.update(terms=" dfalsch ")
    SearchEntry.objects.first().delete()
    assert found("maler OR koch") == []

    assert jobcache("reindex").code == 0

    assert (found("maler OR koch"), found("falsch")) == (["Koch", "Maler"], [])


@commits
def test_it_rebuilds_an_index_of_another_version(publish):
    publish("Maler")
    SearchState.objects.update(version="0")
    SearchEntry.objects.update(text_digest="old", facts="[]")
    SearchText.objects.update(terms=" old ")

    assert found("maler") == ["Maler"]


@commits
def test_linked_roles_are_one_hit_until_the_link_is_rejected(jobcache, internet):
    publisher = Publisher(jobcache, internet)
    publisher.board(JOB)
    publisher.page(ON_SITE, JOB)
    assert ask()["total"] == 2

    reduce_roles()
    assert (ask()["total"], len(ask()["hits"])) == (1, 1)

    links.reject(RoleLink.objects.get().pk, by="test")
    assert ask()["total"] == 2


@pytest.mark.skipif(connection.vendor != "postgresql", reason="it alone visits the row of each hit")
def test_it_keeps_the_terms_out_of_the_rows(publish):
    publish(*(saying("Maler", " ".join(f"wort{n}x{m}" for m in range(80))) for n in range(30)))

    with connection.cursor() as cursor:
        cursor.execute("SELECT count(DISTINCT (ctid::text::point)[0]) FROM observations_searchtext")
        assert cursor.fetchone()[0] <= 2  # pages

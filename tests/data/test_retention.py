import os
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest
from django.apps import apps
from django.conf import settings
from django.utils import timezone

from observations import evidence, pruning
from observations.models import ObjectRef, Read, StaleBundle, Upkeep
from runs import retention
from runs.models import Alert, Lease, ScrapeEvent, Session, Task
from runs.shifts import SCHEDULES
from runs.upkeep import keep_up
from scraping.contract import bundles
from scraping.contract.hashing import digest
from tests.support.factories import BOARD, GERMAN, jobs
from tests.support.internet import Reply
from tests.support.product import cell
from tests.support.traces import files_with, row_counts


def days(count):
    return timedelta(days=count)


@pytest.fixture
def board(clock, jobcache, internet):
    internet.boards[BOARD] = jobs(2)
    jobcache.read(BOARD)
    return internet.boards[BOARD]


def test_it_stops_growing_when_only_cron_runs_it(jobcache, clock, board):
    counts = []
    for _ in range(12):
        clock.shift(days(10))
        assert jobcache("run").code == 0
        counts.append(row_counts())

    assert counts[0] != counts[3]
    assert counts[6] == counts[-1]
    assert ScrapeEvent.objects.count() == Lease.objects.count() == Read.objects.count() == 5


def test_it_is_on_the_schedule_and_tidies_once_a_day(clock, board):
    assert "runs.upkeep.keep_up" in SCHEDULES
    clock.shift(days(1.1))
    keep_up()
    Alert.objects.create(text="Old", at=timezone.now() - days(46))

    keep_up()
    assert Alert.objects.exists()
    clock.shift(days(1.1))
    keep_up()
    assert not Alert.objects.exists()


def test_it_changes_nothing_that_a_reader_sees(jobcache, internet, api, clock, board):
    def seen():
        ads = jobcache.ads("all")
        histories = [api(f"ads/{ad['ad_id']}/history").json() for ad in ads]
        return ads, histories, api("changes").json(), jobcache.sources()

    internet.boards[BOARD] = [replace(board[0], city="Thun")]
    jobcache.read()
    jobcache.read()
    before = seen()
    clock.shift(days(400))

    assert "attempts: 3, leases: 3, tasks: 3, sessions: 3, reads: 2" in jobcache("prune").out

    assert seen() == before
    assert jobcache.read().out.startswith("0 new, 0 changed, 1 unchanged, 0 closed")


def test_it_keeps_a_months_leases_and_all_that_is_unfinished(jobcache, clock, board):
    clock.shift(days(31))
    Task.objects.update(created_at=timezone.now() - days(100))
    Session.objects.update(heartbeat_at=timezone.now() - days(100))
    before = row_counts()
    jobcache("prune")
    assert row_counts() == before | {"scraping_pagecache": 0}

    clock.shift(days(100))
    Task.objects.update(state="queued")
    jobcache("prune")
    assert (Task.objects.count(), Lease.objects.count()) == (1, 0)


def test_it_keeps_a_failing_sources_last_clean_read(jobcache, internet, clock, board):
    jobcache.read()
    internet.pages[internet.urls[-1]] = Reply(status=403)
    jobcache.read()
    jobcache.read()
    ids = list(Read.objects.order_by("id").values_list("id", flat=True))
    clock.shift(days(50))

    jobcache("prune")

    assert set(Read.objects.values_list("id", flat=True)) == {ids[1], ids[3]}


def test_it_deletes_the_frameworks_rows_and_old_copies(jobcache, client, operator, clock):
    client.force_login(operator)
    shifts, now = apps.get_model("django_q.Task").objects, timezone.now()
    shifts.create(id="a", name="a", started=now, stopped=now, success=False)
    old, new = (settings.HOME / f"before-upgrade-{name}.sqlite3" for name in "ab")
    for copy, made in ((old, now), (new, now + days(40))):
        copy.touch()
        os.utime(copy, (made.timestamp(), made.timestamp()))
    clock.shift(days(50))

    assert "failed shifts: 1, logins: 1" in jobcache("prune").out

    assert (old.exists(), new.exists()) == (False, True)
    new.unlink()


def test_it_works_in_batches_and_goes_on_after_its_deadline(store, clock, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    keep_up()
    Alert.objects.bulk_create(Alert(text="Old", at=timezone.now() - days(46)) for _ in range(5))

    assert retention.tidy_up(deadline=0) == {"alerts": 2}

    keep_up()
    assert not Alert.objects.exists()


def test_it_keeps_the_payloads_that_a_cell_or_replay_needs(
    jobcache, internet, clock, board, tmp_path
):
    def kept():
        return [
            city for city in ("Thun", "Bern", "Chur") if files_with(city, tmp_path / "evidence")
        ]

    # The first payload gave the title, and stays its evidence. The last is for replay.
    for city in ("Thun", "Bern", "Chur"):
        clock.shift(days(40) if city == "Chur" else days(1))
        board[0] = replace(board[0], city=city)
        board[1] = replace(board[1], text=f"{GERMAN}<p>Neu</p>")
        jobcache.read()
    assert kept() == ["Bern", "Chur"]  # Bern was replaced just now, and trust may restore it
    clock.shift(days(31))

    assert "payloads: 1" in jobcache("prune").out

    assert kept() == ["Chur"]
    for ad in jobcache.ads():
        for field in ad["fields"].values():
            assert evidence.read_payload(
                ObjectRef.objects.get(digest=field["evidence"][0]["object"])
            )
    assert all(map(evidence.read_payload, ObjectRef.objects.all()))
    assert jobcache("replay", "--apply").code == 0
    assert {cell(ad, "locations")[0]["city"] for ad in jobcache.ads()} == {"Chur", "Zürich"}


def test_it_prunes_payloads_on_from_where_it_was_cut_short(jobcache, clock, board, monkeypatch):
    monkeypatch.setattr(pruning, "JOBS_AT_ONCE", 1)
    for city in ("Thun", "Bern"):
        board[:] = [replace(job, city=city) for job in board]
        jobcache.read()
    clock.shift(days(31))

    assert [next(pruning.prune_payloads(timezone.now() - days(30))) for _ in "ab"] == [1, 1]
    assert list(pruning.prune_payloads(timezone.now())) == []
    assert list(pruning.prune_payloads(timezone.now())) == [0, 0]


@pytest.mark.parametrize("in_bucket", [False, True])
def test_it_sweeps_orphans_after_a_grace_time(
    jobcache, internet, clock, request, settings, monkeypatch, in_bucket
):
    def orphan(is_ours=True):
        lease = Lease.objects.first()
        lease.pk = uuid4()
        if is_ours:
            lease.save()
        return evidence.store_bundle(lease.pk, bundles.pack({digest("{}"): b"{}"}))

    if in_bucket:
        request.getfixturevalue("bucket").use(settings, monkeypatch)
    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    old, of_another_store = orphan(), orphan(is_ours=False)
    clock.shift(days(1))
    young = orphan()
    jobcache("prune")
    assert evidence.read_bundle(old)
    clock.shift(days(1))

    assert jobcache("prune").code == 0

    left = [bool(evidence.read_bundle(name)) for name in (of_another_store, old, young)]
    assert left == [True, False, True]
    assert evidence.read_payload(ObjectRef.objects.get())
    assert not StaleBundle.objects.exists()


def test_it_sweeps_a_day_later_if_the_bucket_is_away(
    jobcache, clock, bucket, settings, monkeypatch
):
    bucket.use(settings, monkeypatch)
    keep_up()
    first_day = Upkeep.objects.get().swept_until
    bucket.delete()
    clock.shift(days(5))

    keep_up()

    assert Upkeep.objects.get().swept_until == first_day

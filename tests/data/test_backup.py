import json
import random
import shutil
import sqlite3
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
import zstandard
from django.apps import apps
from django.conf import settings
from django.db import connection

from config.backup import archive
from config.backup.writing import LEFT_EMPTY
from config.groups import install_groups
from config.models import ApiToken
from observations import evidence
from observations.models import Chunk, ObjectRef
from runs import broker, planner
from runs.models import LEASE_TIME, Lease, Session
from runs.removal import delete_source
from runs.sessions import start_session
from runs.shifts import install_schedules
from scraping.fake import payloads
from sources.models import Binding, JobSource
from sources.services import add_source
from tests.support.factories import BOARD, jobs
from tests.support.product import Installed, cell, wait_until
from tests.support.traces import files_with, tables_with

OTHER = f"{BOARD}2"
# A restore adds its own line to the one, and renews the other's epoch.
TOUCHED = ("sources_operatoraction", "observations_searchstate")


def contents():
    models = apps.get_models(include_auto_created=True)
    return {
        model._meta.db_table: list(model._base_manager.order_by("pk").values())
        for model in models
        if model._meta.db_table not in (*LEFT_EMPTY, *TOUCHED)
    }


@pytest.fixture
def backup(jobcache, internet, operator, tmp_path):
    """Of a store with history, and with a value of every kind of column."""
    internet.boards[BOARD] = jobs(3, title="Köchin \\ “à la carte”\t🍳")
    jobcache.read(BOARD)
    internet.boards[BOARD] = [replace(job, city="Thun") for job in internet.boards[BOARD]]
    jobcache.read()
    install_groups()
    install_schedules()
    ApiToken.objects.issue("reader", ["read"])
    Chunk.objects.create(key="a", vector=bytes(range(256)))
    Binding.objects.update(freshness=timedelta(days=2, seconds=1, microseconds=5))
    done = jobcache("backup", tmp_path)
    assert done.code == 0, done.err
    [path] = tmp_path.glob("jobcache-*.backup")
    assert done.out == f"{path}\n"
    return path


def rewritten(path, change):
    """A backup whose checksums are right, though `change` has been at its members."""
    with zipfile.ZipFile(path) as file:
        members = {name: file.read(name) for name in file.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with zipfile.ZipFile(path.with_name("changed"), "w") as file:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            file.writestr(name, content)
    return path.with_name("changed")


def test_it_restores_every_row_the_evidence_and_the_key(jobcache, backup, tmp_path):
    before, key_file = contents(), settings.HOME / "secret-key"
    key = key_file.read_text()
    jobcache.read(OTHER)
    shutil.rmtree(tmp_path / "evidence")
    key_file.write_text("another")

    done = jobcache("restore", backup, "--replace")

    assert (done.code, "ads: 3, sources: 1, bundles of evidence: 2" in done.err) == (0, True), (
        done.err
    )
    assert contents() == before
    assert key_file.read_text() == key
    assert [bool(evidence.read_payload(ref)) for ref in ObjectRef.objects.all()] == [True] * 6
    assert json.loads(jobcache("search", "Köchin", "--json").out)["total"] == 3
    assert {stat.S_IMODE(path.stat().st_mode) for path in (backup, key_file)} == {0o600}


def test_it_goes_on_from_where_the_backup_was_made(jobcache, internet, api, backup):
    jobcache("add", OTHER)
    deleted = JobSource.objects.get(url=OTHER)
    delete_source(deleted, by="operator")
    cursor = api("changes", cursor="now").json()["cursor"]
    Binding.objects.update(next_read_at=deleted.created_at)
    planner.plan()
    session = start_session()
    assert broker.grant(session)
    jobcache("backup", backup, "--overwrite")
    Session.objects.update(heartbeat_at=session.heartbeat_at - LEASE_TIME)
    internet.boards[BOARD] += jobs(1, title="Malerin")

    assert jobcache("restore", backup, "--replace").code == 0

    assert not Lease.objects.filter(ended_at=None).exists()
    assert not Session.objects.live().exists()
    assert jobcache("run").out.startswith("1 new, 0 changed, 3 unchanged")
    assert [row["kind"] for row in api("changes", cursor=cursor).json()["changes"]] == ["opened"]
    assert api("search", q="Malerin").json()["total"] == 1
    jobcache("add", OTHER)
    assert JobSource.objects.get(url=OTHER).pk > deleted.pk  # history may still name that one


def test_it_replaces_nothing_unless_asked(jobcache, backup):
    content, before = backup.read_bytes(), contents()

    again, restored = jobcache("backup", backup), jobcache("restore", backup)

    assert (again.code, "--overwrite" in again.err, backup.read_bytes()) == (2, True, content)
    assert (restored.code, "--replace" in restored.err, contents()) == (2, True, before)
    assert "is whole" in jobcache("restore", backup, "--check").err


def test_it_refuses_a_cut_or_damaged_file(jobcache, backup):
    whole, broken, dice = backup.read_bytes(), backup.with_name("broken"), random.Random(1)
    with archive.open_archive(backup) as read:
        rows = {name: list(read.rows(name)) for name in (*read.manifest.tables, "evidence")}
        manifest = read.manifest
    for content in (b"", b"SQLite format 3\0", whole[:-1], whole[: len(whole) // 2], whole[500:]):
        broken.write_bytes(content)
        done = jobcache("restore", broken, "--replace")
        assert (done.code, "cut off, damaged" in done.err) == (2, True)

    refused = 0
    for at in dice.sample(range(len(whole)), 100):
        broken.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        try:
            with archive.open_archive(broken) as read:  # the byte was one that says nothing
                assert {name: list(read.rows(name)) for name in rows} == rows
                assert read.manifest == manifest
        except archive.BackupError:
            refused += 1
    assert refused > 50
    assert "No such file" in jobcache("restore", backup.with_name("none")).err


def test_it_refuses_the_backup_of_a_newer_version(jobcache, backup):
    for change in (
        lambda manifest, _: manifest["migrations"].append(["runs", "9999_later"]),
        lambda manifest, _: manifest.update(format=2, tables=None),
    ):
        done = jobcache("restore", rewritten(backup, change), "--replace")
        assert (done.code, "A newer JobCache" in done.err) == (2, True)


def test_it_leaves_the_old_store_whole_when_a_restore_fails(jobcache, backup):
    def lose_the_roles(manifest, members):
        manifest["tables"]["observations_role"]["rows"] = 0
        manifest["secret_key"] = "another"
        members["observations_role.jsonl.zst"] = zstandard.compress(b"")

    jobcache.read(OTHER)
    before, key = contents(), (settings.HOME / "secret-key").read_text()

    done = jobcache("restore", rewritten(backup, lose_the_roles), "--replace")

    assert (done.code, "Nothing was changed" in done.err) == (1, True)
    connection.close()
    assert contents() == before
    assert (settings.HOME / "secret-key").read_text() == key
    assert json.loads(jobcache("search", "Köchin", "--json").out)["total"] == 3
    assert not list(settings.HOME.glob(".*"))


def test_it_does_not_bring_back_an_ad_that_was_erased_since(jobcache, internet, backup, tmp_path):
    old, new = jobs(2, title="Frau Quaxlinger")
    internet.boards[BOARD].append(old)
    jobcache.read()
    jobcache("backup", backup, "--overwrite")
    internet.boards[BOARD].append(new)
    jobcache.read()
    jobcache("erase", *(f"{BOARD}/jobs/{job.id}" for job in (old, new)), "--yes")

    assert jobcache("restore", backup, "--replace").code == 0

    assert tables_with("quaxling") + files_with("quaxling", tmp_path / "evidence") == []
    assert jobcache.read().code == 0
    assert len(jobcache.ads("all")) == 3


def test_it_moves_the_evidence_into_a_bucket_and_does_without_one_that_is_away(
    jobcache, backup, bucket, settings, monkeypatch
):
    bucket.use(settings, monkeypatch)
    bucket.delete()
    done = jobcache("restore", backup, "--replace")
    assert (done.code, "restored, but not its evidence" in done.err) == (1, True)
    without = jobcache("backup", backup.with_name("without"))
    assert (without.code, "NoSuchBucket" in without.err) == (1, True)
    assert (
        "ads: 3, sources: 1, bundles of evidence: 0"
        in jobcache("restore", without.out.strip(), "--check").err
    )

    bucket.bring_back()
    assert "lost before: 2" in jobcache("backup", backup.with_name("lost")).err
    assert jobcache("restore", backup, "--replace").code == 0
    assert set(bucket.objects()) == set(ObjectRef.objects.values_list("bundle", flat=True))
    assert "evidence: 2" in jobcache("backup", backup.with_name("with")).err
    assert "evidence: 0" in jobcache("backup", backup.with_name("rows"), "--no-evidence").err


def elsewhere(installed, name, database=""):
    (home := installed.home / name).mkdir()
    return Installed(home, installed.env | {"JOBCACHE_HOME": str(home), "DATABASE_URL": database})


def test_it_restores_a_backup_taken_under_load_on_either_database(installed, internet, postgres):
    """Every read gives each of a board's ads the same new title, in one transaction."""
    boards = {f"{BOARD}{n}": jobs(25) for n in range(6)}
    editions = dict.fromkeys(boards, 0)

    def edit(request, board):
        editions[board] += 1
        listed = [replace(job, title=f"Koch {editions[board]}") for job in boards[board]]
        return {"jobs": [payloads.greenhouse(board.rpartition("/")[2], job) for job in listed]}

    for board in boards:
        api = f"https://boards-api.greenhouse.io/v1/boards/{board.rpartition('/')[2]}/jobs"
        internet.pages[api] = lambda request, board=board: edit(request, board)
    installed.read(*boards)
    work = (
        "from django.core.management import call_command\n"
        "while True: call_command('run', '--force')"
    )
    with installed.started("shell", "--no-imports", "-c", work):
        wait_until(lambda: min(editions.values()) > 2)
        began = sum(editions.values())
        assert installed("backup", "busy.backup").code == 0
        assert sum(editions.values()) > began
        in_use = installed("restore", "busy.backup", "--replace")
        assert (in_use.code, "in use" in in_use.err) == (1, True)

    # From this database to both, and from PostgreSQL back.
    lite, server = elsewhere(installed, "lite"), elsewhere(installed, "pg", postgres.database())
    for store in (lite, server):
        done = store("restore", installed.home / "busy.backup")
        assert done.code == 0, done.err
    back = elsewhere(installed, "back")
    assert server("backup", "again.backup").code == 0
    assert back("restore", server.home / "again.backup").code == 0

    export = lite.ads("all")
    assert export == server.ads("all") == back.ads("all")
    titles = {(ad["sources"][0], cell(ad, "title")) for ad in export}
    assert (len(export), len(titles)) == (150, 6)
    # Ads, history and payloads lie in three tables, and are of one moment.
    with closing(sqlite3.connect(back.home / "jobcache.sqlite3")) as store:
        counts = store.execute(
            "SELECT (SELECT sum(version) FROM observations_ad),"
            " (SELECT count(*) FROM observations_observation),"
            " (SELECT count(*) FROM observations_objectref)"
        ).fetchone()
    assert len(set(counts)) == 1
    assert json.loads(server("search", "Koch", "--json").out)["total"] == 150
    assert server("run", "--force").out.startswith("0 new, 150 changed")


def test_it_backs_up_one_moment_while_another_connection_writes(jobcache, backup, monkeypatch):
    write_rows = archive.write_rows

    def write_after_a_change(file, name, batches):
        if name == "sources_jobsource":
            with ThreadPoolExecutor(1) as other:
                other.submit(lambda: (add_source(OTHER, by="other"), connection.close())).result(20)
        return write_rows(file, name, batches)

    monkeypatch.setattr(archive, "write_rows", write_after_a_change)

    assert "ads: 3, sources: 1" in jobcache("backup", backup, "--overwrite").err
    assert JobSource.objects.count() == 2


LATER_MIGRATION = """
from django.db import migrations, models

def note_each_ad(apps, schema_editor):
    for ad in apps.get_model("observations", "Ad").objects.all():
        apps.get_model("later", "Note").objects.create(ad=ad, price="1.50")

class Migration(migrations.Migration):
    dependencies = [("observations", "0001_initial")]
    operations = [
        migrations.CreateModel("Note", [
            ("id", models.BigAutoField(primary_key=True)),
            ("ad", models.ForeignKey("observations.Ad", models.CASCADE)),
            ("price", models.DecimalField(max_digits=5, decimal_places=2)),
        ]),
        migrations.RunPython(note_each_ad),
    ]
"""
LATER_MODEL = """
from django.db import models

class Note(models.Model):
    ad = models.ForeignKey("observations.Ad", models.CASCADE)
    price = models.DecimalField(max_digits=5, decimal_places=2)
"""


def test_it_restores_in_a_later_version_over_a_damaged_store(installed, backup):
    (installed.home / "later/migrations").mkdir(parents=True)
    for name, text in {
        "later/__init__.py": "",
        "later/models.py": LATER_MODEL,
        "later/migrations/__init__.py": "",
        "later/migrations/0001_initial.py": LATER_MIGRATION,
        "later/settings.py": "from config.settings import *\nINSTALLED_APPS += ['later']",
    }.items():
        (installed.home / name).write_text(text)
    later = {"DJANGO_SETTINGS_MODULE": "later.settings", "PYTHONPATH": str(installed.home)}
    for suffix in ("", "-wal"):
        (installed.home / f"jobcache.sqlite3{suffix}").write_bytes(b"noise" * 2000)

    done = installed("restore", backup, "--replace", **later)
    assert done.code == 0, done.err
    assert installed("backup", "later.backup", **later).code == 0

    with archive.open_archive(installed.home / "later.backup") as read:
        assert [price for rows in read.rows("later_note") for _, _, price in rows] == ["1.50"] * 3
    assert "A newer JobCache" in installed("restore", "later.backup", "--replace").err


def test_it_keeps_a_backup_from_being_replaced_by_that_of_an_empty_store(jobcache, tmp_path):
    (nightly := tmp_path / "nightly").write_text("last night's")
    done = jobcache("backup", nightly, "--overwrite")
    assert (done.code, "DATABASE_URL" in done.err, nightly.read_text()) == (2, True, "last night's")


def test_it_leaves_no_evidence_that_only_the_replaced_store_knew(
    jobcache, internet, backup, tmp_path
):
    internet.boards[BOARD] += jobs(1, title="Frau Quaxlinger")
    jobcache.read()
    assert jobcache("restore", backup, "--replace").code == jobcache("prune").code == 0
    assert files_with("quaxling", tmp_path / "evidence") == []
    assert all(map(evidence.read_payload, ObjectRef.objects.all()))

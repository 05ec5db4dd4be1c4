"""The real command, when the bucket is gone or the disk is full."""

import json
import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing

import httpx
import pytest

from tests.support.bucket import KEY_ID, SECRET
from tests.support.factories import BOARD, GERMAN, jobs
from tests.support.product import wait_until
from tests.support.servers import free_port


def test_it_looks_up_searches_and_ingests_with_the_bucket_deleted(installed, internet, bucket):
    installed.env |= bucket.env
    internet.boards[BOARD] = jobs(1, title="Köchin")
    assert installed.read(BOARD).code == 0
    assert len(bucket.objects()) == 1
    headers = {"Authorization": f"Bearer {installed('token', 'reader').out.strip()}"}

    bucket.delete()
    internet.boards[BOARD] += [new := jobs(1, title="Malerin")[0]]
    done = installed.read()

    assert (done.code, done.out[:5], "NoSuchBucket" in done.err) == (0, "1 new", True)
    assert SECRET not in done.err
    assert KEY_ID not in done.err
    port = free_port()
    with installed.started("up", "--port", port) as up:
        wait_until(up.stdout.readline)
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1", headers=headers, timeout=60
        ) as api:
            assert api.get("lookup", params={"url": f"{BOARD}/jobs/{new.id}"}).json()["ads"]
            assert api.get("search", params={"q": "Köchin"}).json()["total"] == 1
    bucket.bring_back()
    internet.boards[BOARD] += jobs(1)
    assert (installed.read().code, len(bucket.objects())) == (0, 1)


@pytest.fixture
def on_sqlite(installed, internet):
    """With a board that takes some megabytes."""
    installed.env["DATABASE_URL"] = ""
    internet.boards[BOARD] = jobs(300, text=GERMAN * 60)
    return installed


def is_sound(file):
    with closing(sqlite3.connect(file)) as store:
        return store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_it_says_so_when_no_file_may_grow(on_sqlite):
    def limited(size, *arguments):
        with (on_sqlite.home / "out").open("w") as out:
            done = subprocess.run(
                [on_sqlite.command, *arguments],
                env=on_sqlite.env,
                cwd=on_sqlite.home,
                stdout=out,
                stderr=subprocess.PIPE,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
                timeout=150,
            )
        assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
        return done.stderr.splitlines()[-1]

    on_sqlite("add", BOARD)

    assert "disk or quota full" in limited(1_000_000, "run")

    assert is_sound(on_sqlite.home / "jobcache.sqlite3")
    assert on_sqlite.read().code == 0
    export = on_sqlite.ads()
    assert len(export) == 300
    assert "Make room" in limited(100_000, "export")
    assert "cannot be written" in limited(33_000, "backup", "cut.backup")
    assert not list(on_sqlite.home.glob("*cut.backup*"))
    on_sqlite("backup", "whole.backup")
    assert "Nothing was changed" in limited(1_000_000, "restore", "whole.backup", "--replace")
    assert on_sqlite.ads() == export


ON_A_SMALL_DISK = """
mount -t tmpfs -o size=40m none "$JOBCACHE_HOME" || exit 99
"$0" add "$1"
head -c 40m /dev/zero > "$JOBCACHE_HOME/filler" 2> /dev/null
"$0" run 2> full.err; echo $? > full.code
truncate -s -1m "$JOBCACHE_HOME/filler"
"$0" run 2> filling.err; echo $? > filling.code
rm "$JOBCACHE_HOME/filler"
"$0" run --force && "$0" sources --json > sources.json && cp "$JOBCACHE_HOME"/*.sqlite3 .
"""


def test_it_says_so_when_the_disk_is_full(on_sqlite):
    """The disk is mounted in a namespace of its own, which ends with the script."""
    folder, alone = on_sqlite.home, ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("This machine gives no user a mount namespace")
    (folder / "disk").mkdir()

    done = subprocess.run(
        [*alone, "sh", "-c", ON_A_SMALL_DISK, on_sqlite.command, BOARD],
        env=on_sqlite.env | {"JOBCACHE_HOME": str(folder / "disk")},
        cwd=folder,
        timeout=170,
    )

    if done.returncode == 99:
        pytest.skip("This machine lets no user mount a tmpfs")
    for name in ("full", "filling"):
        error = (folder / f"{name}.err").read_text()
        assert (folder / f"{name}.code").read_text() == "1\n"
        assert ("is full" in error.splitlines()[-1], "Traceback" in error) == (True, False), error
    assert json.loads((folder / "sources.json").read_text())[0]["open_ads"] == 300
    assert is_sound(folder / "jobcache.sqlite3")

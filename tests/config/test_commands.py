import csv
import os
import re
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.core.exceptions import ImproperlyConfigured

from config.environment import read_environment
from tests.support.factories import BOARD, jobs
from tests.support.product import wait_until


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("JOBCACHE_HOST_SPACING", "fast"),
        ("JOBCACHE_HOST_SPACING", "-1"),
        ("JOBCACHE_HOST_SPACING", "nan"),
        ("DATABASE_URL", "mysql://root:hunter2@localhost/jobs"),
        ("DATABASE_URL", "postgres://root:hunter2@localhost:port/jobs"),
        ("JOBCACHE_EVIDENCE_URL", "bucket"),
        ("PROVIDERS", "pretend"),
        ("SSL_CERT_FILE", "missing.pem"),
        ("SSL_CERT_FILE", os.devnull),
        ("HTTPS_PROXY", "socks5://root:hunter2@localhost:1080"),
        ("http_proxy", "http://root:hunter2/@localhost:3128"),
    ],
)
def test_it_names_a_wrong_setting(monkeypatch, tmp_path, name, value):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name) as raised:
        read_environment()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "line", ['OPENAI_API_KEY="hunter2', "OPENAI_API_KEY: hunter2", "OPENAI_API_KEY:hunter2"]
)
def test_it_refuses_a_broken_line_of_the_env_file(monkeypatch, tmp_path, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"# Keys\nJINA_READER=true\n\n{line}\n")
    with pytest.raises(ImproperlyConfigured, match="line 4") as raised:
        read_environment()
    assert "hunter2" not in str(raised.value)


def test_it_prefers_the_environment_to_the_env_file(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"JOBCACHE_WORKERS": "3", "DATABASE_URL": ""})
    lines = ["JOBCACHE_WORKERS=5", "DATABASE_URL=postgres://db/real", "JOBCACHE_API_RATE=7 # few"]
    (tmp_path / ".env").write_text("\n".join(lines))
    found = read_environment()
    assert (found.JOBCACHE_WORKERS, found.DATABASE_URL, found.JOBCACHE_API_RATE) == (3, "", 7)


def test_it_tells_its_version(installed):
    assert re.fullmatch(r"jobcache \d+\.\d+\.\d+\n", installed("--version").out)


def test_it_says_what_an_empty_store_needs(jobcache, internet):
    assert "no sources yet" in jobcache("run").err
    assert "no ads yet" in jobcache("search", "koch").err

    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    assert "yet" not in jobcache("run").err + jobcache("search", "astronaut").err


def test_it_fails_in_one_line(installed):
    (installed.home / "file").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        failures = [(installed("up", "--port", port), 2, "Cannot listen")]
    failures += [
        (installed("sources", JOBCACHE_HOME=str(installed.home / "file")), 2, "JOBCACHE_HOME"),
        (installed("sources", DATABASE_URL=f"postgres://x@127.0.0.1:{port}/x"), 1, "database"),
        (installed("add", "--file", "file"), 2, "lists no sources"),
        (installed("frobnicate"), 2, "no command"),
        (installed("run", "99"), 2, "jobcache: '99' is no source"),
    ]
    (installed.home / ".env").write_bytes(b'\xef\xbb\xbfexport PROVIDERS = "pretend"\r\n')
    failures.append((installed("sources"), 2, "PROVIDERS"))

    for done, code, words in failures:
        assert (done.code, done.err.count("\n"), words in done.err) == (code, 1, True), done.err


def test_it_guards_the_store_across_versions(installed):
    def change(*statements):
        with closing(sqlite3.connect(installed.home / "jobcache.sqlite3")) as store, store:
            store.executescript(";".join(statements))

    installed.env["DATABASE_URL"] = ""
    installed("add", BOARD)
    older = ("DELETE FROM django_migrations WHERE app = 'sessions'", "DROP TABLE django_session")
    holder = (
        "import time; from config.store import open_store;"
        " open_store(); print('open', flush=True); time.sleep(170)"
    )
    with installed.started("shell", "--no-imports", "-c", holder) as process:
        wait_until(process.stdout.readline)
        change(*older)
        assert "an older JobCache uses it" in installed("sources").err

    assert "Upgrading the store" in installed("sources").err
    [copy] = installed.home.glob("before-upgrade-*")
    with closing(sqlite3.connect(copy)) as store:
        assert store.execute("SELECT url FROM sources_jobsource").fetchall() == [(BOARD,)]

    change("INSERT INTO django_migrations VALUES (9999, 'runs', '9999_later', '2030-01-01')")
    done = installed("sources")
    assert (done.code, "newer JobCache" in done.err) == (1, True)
    assert "newer JobCache" in installed("migrate").err


def test_it_adds_a_source_once_and_without_a_request(jobcache, internet):
    done = jobcache(
        "add", "boards.greenhouse.io/Acme/jobs/7?gh_src=x ", BOARD, "ftp://acme.ch", "acme.ch/Jobs"
    )

    assert done.code == 1
    assert "'ftp://acme.ch' is not an http or https URL" in done.err
    assert [(s["family"], s["url"], s["state"], s["last_read"]) for s in jobcache.sources()] == [
        ("greenhouse", BOARD, "new", None),
        ("page", "https://acme.ch/Jobs", "new", None),
    ]
    assert internet.requests == []


def test_it_runs_only_the_named_sources(jobcache, internet):
    internet.boards = {BOARD: jobs(1), f"{BOARD}2": jobs(2)}
    jobcache("add", *internet.boards)

    jobcache("run", f"{BOARD}2")

    assert [source["open_ads"] for source in jobcache.sources()] == [0, 2]


def test_it_keeps_one_ad_for_a_job_that_is_imported_and_listed(jobcache, internet):
    [job] = internet.boards[BOARD] = jobs(1)
    done = jobcache("import", f"boards.greenhouse.io/acme/jobs/{job.id}", f"{BOARD}/jobs/1")
    assert (done.code, job.title in done.out, "gone" in done.err) == (1, True, True)

    jobcache.read(BOARD)

    assert jobcache.titles("all") == [job.title]


def test_it_exports_csv_in_which_no_cell_is_a_formula(jobcache, internet):
    internet.boards[BOARD] = jobs(1, title='=HYPERLINK("x"), Zürich')
    jobcache.read(BOARD)

    [row] = csv.DictReader(
        jobcache("export", "--format", "csv").out.lstrip("\ufeff").splitlines(True)
    )

    assert (row["title"], row["language"]) == ('\'=HYPERLINK("x"), Zürich', "de")


def test_it_speaks_utf_8_whatever_the_locale(installed, internet):
    internet.boards[BOARD] = jobs(1, title="Köchin – Łódź")
    installed.read(BOARD)

    assert "Köchin – Łódź" in installed("export", PYTHONIOENCODING="latin-1").out
    done = installed("token", os.fsdecode(b"B\xfcro"))
    assert (done.code, "not valid UTF-8" in done.err) == (2, True)


def test_it_keeps_a_new_store_to_its_owner_in_a_home_that_is_open(installed):
    installed.home.chmod(0o755)
    assert installed("sources", DATABASE_URL="").code == 0
    assert (installed.home / "jobcache.sqlite3").stat().st_mode & 0o077 == 0


def test_it_ends_quietly_when_its_reader_hangs_up(installed, internet):
    internet.boards[BOARD] = jobs(1100)  # more than one fetch of the cursor
    installed.read(BOARD)
    with installed.started("export", stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == ("", 0)

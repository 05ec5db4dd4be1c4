"""The settings of docs/deployment.md, in real processes."""

import re
import secrets
import signal
import sys
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from itertools import pairwise

import httpx
import psycopg
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone
from django_q.models import OrmQ

from config import nodes
from config.backup import databases
from config.environment import read_environment
from runs import planner, shifts
from runs.models import Node, Run
from runs.sessions import start_session
from tests.support.bucket import serving_bucket
from tests.support.devices import Remote
from tests.support.factories import BOARD, jobs
from tests.support.product import Installed, wait_until
from tests.support.servers import free_port

PUBLIC = {
    "JOBCACHE_PUBLIC_URL": "https://jobs.example.ch",
    "JOBCACHE_SECRET_KEY": secrets.token_hex(32),
}
THROUGH_THE_PROXY = {"Host": "jobs.example.ch", "X-Forwarded-Proto": "https"}
SPACING = 0.3


def test_it_passes_djangos_deployment_checks(installed):
    done = installed("check", "--deploy", "--fail-level", "WARNING", **PUBLIC)
    assert (done.code, done.err) == (0, "")
    assert "no issues" in done.out


def test_it_writes_the_public_url_as_a_browser_does(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JOBCACHE_PUBLIC_URL", "HTTPS://Jobs.Example.ch:443/")
    assert read_environment().JOBCACHE_PUBLIC_URL == "https://jobs.example.ch"
    monkeypatch.setenv("JOBCACHE_TRUSTED_PROXIES", "10.0.0.0/8, caddy")
    with pytest.raises(ImproperlyConfigured, match=r"JOBCACHE_TRUSTED_PROXIES.*caddy"):
        read_environment()


def test_it_believes_no_proxy_by_default(client, store):
    answer = client.get("/admin/login/", headers={"X-Forwarded-Proto": "https"})
    assert not answer.wsgi_request.is_secure()
    assert client.get("/admin/login/", headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("SECRET_KEY", "another", "JOBCACHE_SECRET_KEY"),
        ("EVIDENCE_URL", "s3://another", "JOBCACHE_EVIDENCE_URL"),
        ("HOME", None, "JOBCACHE_EVIDENCE_URL"),
        ("PROVIDERS", "scraping.fake.providers", "PROVIDERS"),
    ],
)
def test_it_refuses_a_host_that_differs_until_the_others_have_stopped(
    db, settings, tmp_path, name, value, words
):
    nodes.join("web", 8000)
    Node.objects.update(machine="elsewhere")
    setattr(settings, name, value or tmp_path)
    with pytest.raises(nodes.Mismatch, match=words):
        nodes.join("worker", 0)

    Node.objects.update(heartbeat_at=Now() - timedelta(minutes=1))
    assert nodes.join("worker", 0) == Node.objects.live().get()


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite's hosts are one host")
def test_it_refuses_a_host_whose_clock_is_wrong(db, time_machine):
    nodes.join("web", 8000)
    Node.objects.update(machine="elsewhere")
    time_machine.move_to(timezone.now() + timedelta(hours=1))
    with pytest.raises(nodes.Mismatch, match=r"clock differs by (3599|360\d) seconds"):
        nodes.join("worker", 0)


def test_it_asks_for_shifts_while_any_cluster_has_a_free_worker(db):
    for _ in range(2):
        Run.objects.create(session=start_session(), trigger=Run.Trigger.SHIFT)
    nodes.beat(nodes.this_node("worker"))
    shifts.wake()
    assert not OrmQ.objects.exists()

    nodes.beat(nodes.this_node("worker"))
    shifts.wake()
    assert OrmQ.objects.count() == 1


@pytest.mark.concurrency
def test_it_runs_one_web_and_two_worker_hosts_on_one_store(installed, internet, postgres, tmp_path):
    def rows(sql):
        with psycopg.connect(database, autocommit=True) as store:
            return store.execute(sql).fetchall()

    def host(name):
        (tmp_path / name).mkdir(mode=0o700)
        home = {"JOBCACHE_HOME": str(tmp_path / name), "DATABASE_URL": database}
        host = Installed(tmp_path / name, home)
        host.env = installed.env | bucket.env | PUBLIC | home
        host.env["JOBCACHE_HOST_SPACING"] = str(SPACING)
        return host

    database, port = postgres.database(), free_port()
    sites = ("job-boards.greenhouse.io", "jobs.lever.co", "jobs.ashbyhq.com")
    internet.boards = {f"https://{site}/b{n}": jobs(2) for site in sites for n in range(30)}
    with serving_bucket() as bucket, ExitStack() as stack:
        web, first, second, stranger = map(host, ("web", "first", "second", "stranger"))
        # All at once, on an empty database.
        started = [
            stack.enter_context(one.started("up", "--role", role, "--port", port))
            for one, role in ((web, "web"), (first, "worker"), (second, "worker"))
        ]
        password = next(line.split()[-1] for line in started[0].stdout if "password:" in line)
        assert all("2 workers" in worker.stdout.readline() for worker in started[1:])
        assert rows("SELECT count(*) FROM django_q_schedule") == [(len(shifts.SCHEDULES),)]
        refused = stranger("up", "--role", "worker", JOBCACHE_SECRET_KEY="")
        assert (refused.code, "JOBCACHE_SECRET_KEY" in refused.err) == (2, True)
        assert (web("health").code, stranger("health").code) == (0, 1)

        web("add", *internet.boards)
        wait_until(lambda: rows("SELECT count(*) FROM observations_ad") == [(180,)], 240)
        _log_in_through_a_proxy(port, password)

        for process in started:
            process.send_signal(signal.SIGTERM)
        assert [process.wait(60) for process in started] == [0, 0, 0]
        assert len(bucket.objects()) == 90

    assert len(rows("SELECT DISTINCT machine FROM runs_session")) == 2
    assert rows("SELECT error FROM runs_scrapeevent WHERE ads = 0 AND requests > 0") == []
    assert rows("SELECT id FROM runs_node") == list(tmp_path.glob("*/evidence/*")) == []
    assert set(Counter(internet.urls).values()) == {1}
    for site in {request.url.host for request in internet.requests}:
        asked = zip(internet.requests, internet.times, strict=True)
        times = [time for request, time in asked if request.url.host == site]
        assert min(b - a for a, b in pairwise(times)) >= SPACING


def _log_in_through_a_proxy(port, password):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as plain:
        assert plain.get("/sources/").headers["Location"] == "https://jobs.example.ch/sources/"
        form = plain.get("/admin/login/", headers=THROUGH_THE_PROXY)
        assert form.headers["Strict-Transport-Security"].startswith("max-age=31536000")
        token = re.search(r"csrftoken=(\w+)", form.headers["Set-Cookie"])[1]
        browser = {"Origin": "https://jobs.example.ch", "Cookie": f"csrftoken={token}"}
        answer = plain.post(
            "/admin/login/",
            data={"username": "operator", "password": password, "csrfmiddlewaretoken": token},
            headers=THROUGH_THE_PROXY | browser,
        )
    assert answer.headers["Location"] == "/sources/"
    assert all("Secure" in cookie for cookie in answer.headers.get_list("Set-Cookie"))


def test_it_takes_a_devices_evidence_for_a_private_bucket_once(
    jobcache, internet, bucket, settings, monkeypatch
):
    bucket.use(settings, monkeypatch)
    settings.PRIVATE_BUCKET, internet.boards[BOARD] = True, jobs(2)
    jobcache("add", BOARD)
    planner.plan()
    device = Remote(internet)
    [assignment] = device.ask()
    lease = f"leases/{assignment.lease}"

    assert not device.server.client.post(f"{lease}/upload", json={"size": 5}).json().get("url")
    answers = [
        device.server.client.put(f"{lease}/evidence", content=c) for c in (b"first", b"next")
    ]
    assert [answer.status_code for answer in answers] == [204, 409]
    assert list(bucket.objects().values()) == [b"first"]


def test_it_selects_cockroachdb_by_its_url(installed, monkeypatch, tmp_path):
    url = f"cockroach://jobs@127.0.0.1:{free_port()}/jobs"
    script = "from django.db import connection; print(connection.vendor)"
    assert installed("shell", "--no-imports", "-c", script, DATABASE_URL=url).out == "cockroachdb\n"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", url)
    monkeypatch.setitem(sys.modules, "django_cockroachdb", None)
    with pytest.raises(ImproperlyConfigured, match=r"pip install 'jobcache\[cockroach\]'"):
        read_environment()


def test_it_restores_no_backup_where_a_failure_could_not_be_rolled_back(monkeypatch):
    monkeypatch.setattr(connection, "vendor", "cockroachdb")
    with pytest.raises(CommandError, match="its own BACKUP"):
        databases.database()

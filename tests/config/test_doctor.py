import json
import os
from collections import namedtuple
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone
from django_q.models import Schedule

from config import nodes
from config.doctor import host, outside, services, store, visit, work
from observations.models import SearchText
from runs.models import Node
from runs.shifts import install_schedules
from tests.support.bucket import serving_bucket
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply
from tests.support.servers import free_port, handler_for, serving
from tests.support.services import CLOUD_KEY, MODEL_KEY, FirecrawlServer, configure, model_error

WEBHOOK = "https://hooks.example/services/T0/B0/hush-hush"


def states(check):
    return [finding.state for finding in check()]


def only(check):
    [finding] = check()
    return finding


def doctor(command, *options, **env):
    """The exit status, and each part's worst finding."""
    done = command("doctor", "--json", *options, **env)
    assert "hunter2" not in done.out + done.err
    found = sorted(json.loads(done.out), key=lambda finding: finding["state"] == "fault")
    assert all(finding["remedy"] for finding in found if finding["state"] in ("fault", "warning"))
    return done.code, {finding["part"]: finding for finding in found}


def faults(found):
    return {part for part, finding in found.items() if finding["state"] == "fault"}


def test_it_finds_no_fault_in_a_sound_store_and_asks_no_site(jobcache, internet):
    internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD)
    asked = len(internet.requests)

    code, found = doctor(jobcache)

    assert (code, faults(found), len(internet.requests)) == (0, set(), asked)
    assert found["text index"]["text"].endswith(": 3.")
    assert found["evidence"]["state"] == found["database"]["state"] == "ok"
    assert "ok      database" in jobcache("doctor").out


def test_it_names_each_wrong_setting_and_checks_the_rest(installed):
    code, found = doctor(
        installed,
        DATABASE_URL="mysql://root:hunter2@localhost/jobs",
        FIRECRAWL_MODE="cloud",
        JOBCACHE_WORKERS="many",
    )
    assert (code, faults(found), found["evidence"]["state"]) == (1, {"settings"}, "ok")
    assert found["database"]["text"] == "Not checked while DATABASE_URL is wrong."
    assert not (installed.home / "jobcache.sqlite3").exists()

    (installed.home / "file").touch()
    done = installed("doctor", JOBCACHE_HOME="file", JOBCACHE_WORKERS="0", JOBCACHE_PUBLIC_URI="x")
    assert done.code == 1
    for words in ("file cannot be used", "JOBCACHE_WORKERS: ", "mean JOBCACHE_PUBLIC_URL?"):
        assert words in done.out


def test_it_goes_on_without_a_database(installed):
    url = f"postgres://jobs:hunter2@127.0.0.1:{free_port()}/jobs"
    code, found = doctor(installed, DATABASE_URL=url)
    assert (code, faults(found), found["evidence"]["state"]) == (1, {"database"}, "ok")

    (installed.home / "jobcache.sqlite3").write_text("not a store" * 100)
    code, found = doctor(installed, DATABASE_URL="")
    assert (code, faults(found)) == (1, {"database"})


def test_it_tells_an_old_store_from_a_newer_one(store_rows):
    store_rows.execute("DELETE FROM django_migrations WHERE app = 'config'")
    assert states(store.check_database) == ["warning"]
    store_rows.execute("UPDATE django_migrations SET name = '9999_later' WHERE app = 'runs'")
    assert "newer" in only(store.check_database).text


@pytest.fixture
def store_rows(db):
    with connection.cursor() as cursor:
        yield cursor


def test_it_mends_the_text_index_by_its_own_advice(jobcache, internet):
    internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD)
    SearchText.objects.first().delete()

    assert only(store.check_text_index).remedy == "Run: jobcache reindex"
    jobcache("reindex")
    assert states(store.check_text_index) == ["ok"]


def test_it_misses_the_text_index(store_rows):
    store_rows.execute(f"DROP {'TABLE' if connection.vendor == 'sqlite' else 'INDEX'} search_index")
    assert only(store.check_text_index).text == "The index is missing."


def test_it_tries_the_bucket_and_leaves_nothing_in_it(settings, monkeypatch):
    with serving_bucket() as bucket:
        bucket.use(settings, monkeypatch)
        assert (states(store.check_evidence), bucket.objects()) == (["ok"], {})
        bucket.delete()
        assert "could not be written: the bucket answered NoSuch" in only(store.check_evidence).text


def test_it_watches_the_home_and_its_disk(settings, tmp_path, monkeypatch):
    settings.HOME = tmp_path
    assert states(host.check_home) == ["ok"]
    tmp_path.chmod(0o755)
    assert "chmod 700" in only(host.check_home).remedy
    for free, state in ((10**8, "fault"), (10**9, "warning"), (10**10, "ok")):
        usage = namedtuple("Usage", "free")(free)
        monkeypatch.setattr("shutil.disk_usage", lambda path, usage=usage: usage)
        assert states(host.check_disk) == [state]


def test_it_tries_the_proxy_and_the_certificates(monkeypatch, tmp_path):
    with serving(handler_for(lambda request: Reply(""))) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy)
        assert states(host.check_proxy) == ["ok"]
    assert states(host.check_proxy) == ["fault"]

    cut = tmp_path / "cut.pem"
    cut.write_text("-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n")
    monkeypatch.setenv("SSL_CERT_FILE", str(cut))
    assert states(host.check_certificates) == ["fault"]


def test_it_names_the_languages_that_tesseract_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert states(host.check_ocr) == ["off"]
    (tmp_path / "tesseract").write_text("#!/bin/sh\necho eng deu")
    os.chmod(tmp_path / "tesseract", 0o755)
    assert only(host.check_ocr).remedy.endswith("tesseract-ocr-fra tesseract-ocr-ita")


def test_it_misses_workers_and_their_scheduler(db):
    assert states(work.check_workers) == ["off"]
    nodes.beat(nodes.this_node("web"))
    assert only(work.check_workers).text == "A web server runs, but no worker."

    nodes.beat(nodes.this_node("worker"))
    install_schedules()
    assert states(work.check_workers) == states(work.check_scheduler) == ["ok"]
    Schedule.objects.update(next_run=timezone.now() - timedelta(minutes=10))
    assert states(work.check_scheduler) == ["fault"]

    Node.objects.update(heartbeat_at=Now() - timedelta(minutes=2))
    assert "has been silent" in only(work.check_workers).text


def test_it_compares_settings_and_clocks_with_the_other_hosts(db, settings):
    nodes.beat(nodes.this_node("worker"))
    assert states(work.check_hosts) == states(work.check_clock) == ["ok"]

    settings.SECRET_KEY, settings.HOST_SPACING = "another", 9
    Node.objects.update(clock_ahead=30)
    assert states(work.check_hosts) == ["fault", "warning"]
    assert only(work.check_clock).text == "The hosts' clocks differ by 30 seconds."


def test_it_asks_firecrawl_only_what_is_free(settings):
    with FirecrawlServer(CLOUD_KEY).running() as cloud, FirecrawlServer().running() as local:
        variables = {"FIRECRAWL_API_URL": cloud.url, "FIRECRAWL_LOCAL_URL": local.url}
        configure(settings, FIRECRAWL_MODE="hybrid", FIRECRAWL_API_KEY=CLOUD_KEY, **variables)
        assert only(services.check_cloud_firecrawl).text == "The account has 500 credits."
        assert states(services.check_local_firecrawl) == ["ok"]

        cloud.credits, local.is_ready = 50, False
        assert states(services.check_cloud_firecrawl) == ["warning"]
        assert states(services.check_local_firecrawl) == ["fault"]
        cloud.key = "another"
        assert "refuses the key" in only(services.check_cloud_firecrawl).text
    assert {request.method for request in cloud.requests + local.requests} == {"GET"}


def test_it_looks_the_models_up_and_asks_them_nothing(settings):
    asked = set()

    def reply(request):
        asked.add((request.method, request.url.path))
        if request.headers["Authorization"] != f"Bearer {MODEL_KEY}":
            return model_error(401)
        return Reply({"object": "list", "data": [{"id": "gpt-4.1-mini", "object": "model"}]})

    with serving(handler_for(reply)) as url:
        variables = {"OPENAI_BASE_URL": f"{url}/v1", "JOBCACHE_EMBEDDER": "openai"}
        configure(settings, OPENAI_API_KEY=MODEL_KEY, **variables)
        assert states(services.check_model) == ["ok"]
        assert "text-embedding-3-small" in only(services.check_embedder).text
        configure(settings, OPENAI_API_KEY="wrong", **variables)
        assert states(services.check_model) == states(services.check_embedder) == ["fault"]
    assert asked == {("GET", "/v1/models")}


def test_it_notices_a_local_embedder_without_its_files(settings, tmp_path):
    configure(settings, JOBCACHE_EMBEDDER="local", JOBCACHE_EMBEDDING_MODEL=str(tmp_path))
    assert "tokenizer.json is not there" in only(services.check_embedder).text


def test_it_gives_jina_no_page_to_read(settings, internet):
    configure(settings, JINA_READER=True, JINA_API_KEY="jina_key")
    internet.pages["https://r.jina.ai/"] = "Usage"
    assert states(services.check_jina) == ["ok"]
    internet.pages["https://r.jina.ai/"] = Reply("", 401)
    assert states(services.check_jina) == ["fault"]
    assert {(request.method, request.url.path) for request in internet.requests} == {("GET", "/")}


def test_it_has_the_browser_draw_a_page(settings, chromium_path):
    for program, state in ((chromium_path, "ok"), ("false", "fault")):
        configure(settings, JOBCACHE_BROWSER=program, JOBCACHE_BROWSER_SANDBOX=False)
        assert [found.state for found in visit._with_patience(services.check_browser)] == [state]


def test_it_sends_an_alert_only_when_asked(jobcache, settings, internet):
    settings.ALERT_WEBHOOK, internet.pages[WEBHOOK] = WEBHOOK, "ok"
    assert (doctor(jobcache)[0], internet.urls) == (0, [])
    assert (doctor(jobcache, "--send-alert")[0], internet.urls) == (0, [WEBHOOK])

    internet.pages[WEBHOOK] = Reply("no_service", 404)
    code, found = doctor(jobcache, "--send-alert")
    assert (code, faults(found)) == (1, {"webhook"})
    assert "hush-hush" not in str(found)


def test_it_notices_a_proxy_that_is_not_believed(settings):
    def redirect(request):
        return Reply("", 301, {"Location": str(request.url)})

    with serving(handler_for(redirect)) as settings.PUBLIC_URL:
        assert "JOBCACHE_TRUSTED_PROXIES" in only(outside.check_public_url).remedy
        assert "in the clear" in only(outside.check_deployment).text

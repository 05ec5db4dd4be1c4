import os
import shutil
from datetime import UTC, datetime

import pytest
import time_machine
from django.db import connection
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from config.models import ApiToken
from sources.catalog import mirror_registry
from tests.support.bucket import serving_bucket
from tests.support.cockroach import imitate_cockroach
from tests.support.factories import UserFactory
from tests.support.internet import Internet
from tests.support.postgres import private_postgres
from tests.support.product import InProcess, Installed, scratch_database
from tests.support.servers import authority, handler_for, serving

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    if os.environ.get("TEST_LIKE_COCKROACH"):
        with django_db_blocker.unblock():
            imitate_cockroach(connection)


@pytest.fixture
def internet(settings):
    settings.PROVIDERS = "tests.support.internet.providers"
    Internet.current = Internet()
    return Internet.current


@pytest.fixture
def store(db, settings, tmp_path):
    """An empty store, with its evidence in `tmp_path / "evidence"`."""
    storage = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "evidence"}}
    settings.STORAGES = settings.STORAGES | {"default": storage}
    mirror_registry()


@pytest.fixture
def jobcache(store, internet):
    return InProcess()


@pytest.fixture
def installed(internet, tmp_path):
    """The real command, with a store of its own, behind a proxy that answers from `internet`."""
    authority().cert_pem.write_to_path(tmp_path / "ca.pem")
    with serving(handler_for(internet.reply)) as proxy, scratch_database() as database:
        env = {"DATABASE_URL": database, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        yield Installed(tmp_path, env | {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy})


@pytest.fixture
def postgres():
    """A server of the test's own: `database()` gives a new URL; it can `stop()` and `start()`."""
    with private_postgres() as server:
        yield server


@pytest.fixture
def bucket():
    """An empty S3 bucket: `installed.env |= bucket.env`, or `bucket.use(settings, monkeypatch)`."""
    with serving_bucket() as bucket:
        yield bucket


@pytest.fixture
def clock():
    """It runs, and `clock.shift(timedelta)` moves it on."""
    with time_machine.travel(datetime(2027, 3, 1, 9, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def operator(store):
    return UserFactory(is_staff=True, is_superuser=True)


@pytest.fixture
def api(store, client):
    """GET under /api/v1/, with a token that may read."""
    _, secret = ApiToken.objects.issue("tests", ["read"])
    headers = {"Authorization": f"Bearer {secret}"}
    return lambda path, **query: client.get(f"/api/v1/{path}", query, headers=headers)


@pytest.fixture
def embedding_model():
    """The folder of a small real model."""
    if not (folder := os.environ.get("TEST_EMBEDDING_MODEL")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("TEST_EMBEDDING_MODEL is not set")
    return folder


@pytest.fixture(scope="session")
def chromium_path():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    return path


@pytest.fixture(scope="module")
def chromium(chromium_path):
    # Playwright's event loop runs in this thread, which Django would take for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        only_loopback = (
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        )
        yield playwright.chromium.launch(executable_path=chromium_path, args=[only_loopback])


@pytest.fixture
def page(chromium):
    """A browser tab. Any error in its console fails the test."""
    errors = []
    with chromium.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
        yield tab
    assert errors == []

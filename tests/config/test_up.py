import re
import shlex
import signal
from contextlib import contextmanager

import httpx
import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from config.management.commands.up import Command
from runs.models import Node
from tests.support.factories import BOARD, jobs
from tests.support.processes import descendants, processes
from tests.support.product import wait_until
from tests.support.servers import free_port


@contextmanager
def up(installed, *options):
    """Yields the process, its address and the operator's password."""
    port = free_port()
    with installed.started("up", "--port", port, *options) as process:
        process.greeting = ""
        while not (found := re.search(r"password: (\S+)", process.greeting)):
            process.greeting += next(process.stdout)
        password = found[1]
        yield process, f"http://127.0.0.1:{port}", password


def sign_in(page, address, password):
    page.goto(address)
    page.get_by_label("Username").fill("operator")
    page.locator("[name=password]").fill(password)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/sources/")


def test_it_shows_the_ads_of_a_source_added_in_the_browser(installed, internet, page):
    internet.boards[BOARD] = jobs(3, title="Polymechanikerin")
    with up(installed) as (process, address, password):
        sign_in(page, address, password)
        page.locator("input[name=url]").fill("Boards.Greenhouse.io/acme ")
        page.get_by_role("button", name="Add source").click()
        expect(page.locator(".jc-ads")).to_have_text("3", timeout=30_000)
        page.locator(".jc-ads").click()
        expect(page.get_by_role("link", name="Polymechanikerin")).to_have_count(3)

        page.goto(f"{address}/admin/runs/run/")
        expect(page.locator("#result_list")).to_contain_text("django-q2 shift", ignore_case=True)
        page.goto(f"{address}/api/v1/docs")
        expect(page.get_by_text(re.compile(r"/api.?/v1.?/lookup")).first).to_be_visible()
        page.get_by_role("link", name="Back to the console").click()
        page.wait_for_url("**/sources/")
        page.goto("about:blank")

        started = descendants(process.pid)
        assert len(started) >= 6
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
        wait_until(lambda: not started.keys() & processes().keys(), 5)


def test_it_keeps_the_demo_apart_and_leaves_nothing_behind_when_killed(installed, internet):
    with up(installed, "--demo") as (process, address, _):
        assert httpx.get(f"{address}/healthz", timeout=30).status_code == 200
        advice = re.search(r"Try: (.*) jobcache search", process.greeting)[1]
        demo = dict(word.split("=", 1) for word in shlex.split(advice))
        assert demo["JOBCACHE_HOME"] == str(installed.home / "demo")

        def languages():
            return set(re.findall(r'"language":"(\w+)"', installed("export", **demo).out))

        wait_until(lambda: languages() == {"de", "fr", "it", "en"})
        assert "All that run have these settings." in installed("doctor", **demo).out
        started = descendants(process.pid)
        process.kill()
        wait_until(lambda: not started.keys() & processes().keys(), 10)
    assert installed.ads() == []
    assert internet.requests == []


def test_it_starts_when_the_operator_is_no_superuser_any_more(db, capsys):
    User.objects.create_user("operator", is_staff=True)
    Command()._greet(Node(role=Node.Role.ALL, port=8000), demo=False)
    assert "Forgot the password?" in capsys.readouterr().out
    assert not User.objects.get().is_superuser


@pytest.mark.parametrize(
    ("bind", "host"), [("0.0.0.0", "127.0.0.1"), ("::", "[::1]"), ("::1", "[::1]")]
)
def test_it_prints_an_address_that_a_browser_takes(db, capsys, settings, bind, host):
    settings.BIND = bind
    Command()._greet(Node(role=Node.Role.ALL, port=8000), demo=False)
    assert f"http://{host}:8000/sources/" in capsys.readouterr().out

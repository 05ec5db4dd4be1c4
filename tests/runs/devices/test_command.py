"""`jobcache device` as a process of its own, against a real server."""

import json
import signal
import stat
import subprocess
import sys

import httpx

from tests.support import liar
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply
from tests.support.product import Installed, wait_until
from tests.support.servers import free_port


def is_up(address):
    try:
        return httpx.get(f"{address}/healthz").is_success
    except httpx.TransportError:
        return False


def forward_to(address):
    """As the proxy that ends TLS in front of a server."""

    def forward(request):
        headers = {name: v for name, v in request.headers.items() if name != "host"}
        url = address + request.url.path
        answer = httpx.request(
            request.method, url, headers=headers, content=request.content, timeout=60
        )
        return Reply(answer.content, answer.status_code)

    return forward


def machine_beside(installed, home, **env):
    home.mkdir()
    proxies = {name: installed.env[name] for name in ("HTTPS_PROXY", "HTTP_PROXY", "SSL_CERT_FILE")}
    return Installed(home, proxies | {"DATABASE_URL": ""} | env)


def test_it_enrols_works_without_a_store_and_stops_when_revoked(installed, internet, tmp_path):
    installed.env["JOBCACHE_SPOT_CHECKS"] = "1e-12"  # what the server has confirmed is not undone
    internet.boards[BOARD] = jobs(3)
    home = tmp_path / "device"
    device, port = machine_beside(installed, home), free_port()
    behind = f"http://127.0.0.1:{port}"
    internet.hosts["jobs.example.ch"], server = forward_to(behind), "https://jobs.example.ch"
    code = installed("devices", "invite", "garage", "--trusted").out.strip()
    assert device("device", "--server", server).code == 2

    with installed.started("up", "--port", port):
        wait_until(lambda: is_up(behind), 120)
        wrong = device("device", "--server", server, "--code", "jcc_0")
        assert (wrong.code, "code is unknown" in wrong.err) == (1, True)
        with device.started("device", "--server", server, "--code", code) as process:

            def listed():
                return {row["name"]: row for row in json.loads(installed("devices", "--json").out)}

            wait_until(lambda: listed()["garage"]["running"], 120)
            installed("add", BOARD)
            wait_until(lambda: len(installed.ads()) == 3, 120)
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
            assert listed()["garage"]["running"] == 0

        [secret] = home.glob("device-*.json")
        assert stat.S_IMODE(secret.stat().st_mode) == 0o600
        assert not list(home.glob("*.sqlite3"))

        with device.started(
            "device", "--server", server, "--code", code, stderr=subprocess.PIPE
        ) as again:
            wait_until(lambda: listed()["garage"]["running"], 120)
            installed("devices", "revoke", "garage")
            assert (again.wait(60), "revoked" in again.stderr.read()) == (1, True)

    # Only what the device has written is taken back.
    installed("devices", "suspend", "garage")
    assert installed.ads() == []


def test_it_catches_and_undoes_a_lying_process(installed, internet, postgres, bucket, tmp_path):
    own = [f"https://job-boards.greenhouse.io/{key}" for key in ("firn", "grat")]
    internet.boards |= {url: jobs(2) for url in (*own, "https://jobs.lever.co/joch")}
    installed.env |= bucket.env | {"DATABASE_URL": postgres.database(), "JOBCACHE_SPOT_CHECKS": "1"}
    device = machine_beside(installed, tmp_path / "device", NO_PROXY=bucket.env["NO_PROXY"])
    device.command, server = sys.executable, f"http://127.0.0.1:{(port := free_port())}"
    code = installed("devices", "invite", "garage", "--trusted").out.strip()
    installed("add", *internet.boards)

    def garage():
        listed = json.loads(installed("devices", "--json").out)
        [row] = [row for row in listed if row["name"] == "garage"]
        return row["state"], row["confirmed"], row["refuted"]

    with installed.started("up", "--role", "web", "--port", port):
        wait_until(lambda: is_up(server), 120)
        arguments = ("-P", liar.__file__, "device", "--server", server, "--code", code)
        with device.started(*arguments, stderr=subprocess.PIPE) as process:
            *overwrites, stray = sorted(process.stdout.readline().strip() for _ in range(4))
            assert overwrites == ["The bucket answered HTTP 412."] * 3
            assert stray.endswith("/joch/jobs/1 lies outside https://jobs.lever.co/joch.")
            assert b"forged" not in bucket.objects().values()
            wait_until(lambda: installed.titles() == ["Easy money"] * 6, 120)
            assert garage() == ("trusted", 0, 0)  # it goes on polling, and is not its own witness

            assert installed("run").code == 0
            assert (process.wait(60), "suspended" in process.stderr.read()) == (1, True)

    assert garage() == ("suspended", 0, 2)
    true = sorted(job.title for board in internet.boards.values() for job in board)
    assert installed.titles() == true
    assert [ad["fields"] for ad in installed.ads("closed")] == [{}, {}]

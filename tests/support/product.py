"""The `jobcache` command as an operator meets it: in this process, or as processes of its own."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from django.core.management import CommandError, call_command


@dataclass
class Done:
    code: int
    out: str
    err: str


class Commands:
    def ads(self, status="open"):
        return [json.loads(line) for line in self("export", "--status", status).out.splitlines()]

    def titles(self, status="open"):
        return sorted(cell(ad, "title") for ad in self.ads(status))

    def sources(self):
        return json.loads(self("sources", "--json").out)

    def source(self):
        [source] = self.sources()
        return source

    def read(self, *urls):
        """Add the URLs, if any, and read every source now."""
        if urls:
            assert self("add", *urls).code == 0
        return self("run", "--force")


class InProcess(Commands):
    def __call__(self, *arguments):
        out, err, code = StringIO(), StringIO(), 0
        with redirect_stdout(out), redirect_stderr(err):
            try:
                call_command(*map(str, arguments))
            except CommandError as error:
                code = error.returncode
                print(error, file=err)
            except SystemExit as error:
                code = error.code
        return Done(code, out.getvalue(), err.getvalue())


class Installed(Commands):
    def __init__(self, home, env):
        self.home = home
        self.env = os.environ | {"JOBCACHE_HOME": str(home)} | env
        del self.env["DJANGO_SETTINGS_MODULE"]
        self.command = str(Path(sys.executable).with_name("jobcache"))

    def __call__(self, *arguments, **env):
        with self.started(*arguments, stderr=subprocess.PIPE, **env) as process:
            out, err = process.communicate(timeout=180)
        assert "Traceback" not in err, err
        return Done(process.returncode, out, err)

    @contextmanager
    def started(self, *arguments, stderr=None, **env):
        with subprocess.Popen(
            [self.command, *map(str, arguments)],
            env=self.env | env,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        ) as process:
            try:
                yield process
            finally:
                process.kill()


@contextmanager
def scratch_database():
    """The URL of a new PostgreSQL database, or nothing when the tests run on SQLite."""
    if not (server := os.environ.get("TEST_DATABASE_URL")):
        yield ""
        return
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def cell(ad, name):
    return ad["fields"].get(name, {}).get("cell")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found

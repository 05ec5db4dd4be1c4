"""A PostgreSQL server of a test's own, which it may crash."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.servers import free_port


class Postgres:
    def __init__(self, binaries, folder):
        self.binaries = binaries
        self.folder = folder
        self.port = free_port()

    def url(self, name="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{name}"

    def database(self):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def create(self):
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")

    @property
    def is_running(self):
        return (self.folder / "data" / "postmaster.pid").exists()

    def start(self):
        """Returns when it accepts connections, so after any recovery."""
        # Without fsync a commit still survives the server's crash, though not the machine's.
        options = "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-p {self.port} {options}")

    def stop(self):
        """As in a crash: connections are cut, and no checkpoint is written."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self.binaries / program, "-D", "data", *arguments],
            cwd=self.folder,
            user=_owner(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        log = self.folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text()[-2000:] if log.exists() else "")


@contextmanager
def private_postgres():
    binaries = _binaries()
    # Not under pytest's own folder, which only its user may enter.
    with tempfile.TemporaryDirectory(prefix="jobcache-postgres-") as folder:
        if owner := _owner():
            shutil.chown(folder, owner)
        server = Postgres(binaries, Path(folder))
        server.create()
        try:
            server.start()
            yield server
        finally:
            if server.is_running:
                server.stop()


def _owner():
    """PostgreSQL refuses to run as root."""
    return "postgres" if os.geteuid() == 0 else None


def _binaries():
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(debian, key=lambda path: float(path.parts[-3]), default=None)
    if not (initdb := newest or shutil.which("initdb")):
        reason = "PostgreSQL's initdb is neither in /usr/lib/postgresql nor on PATH"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return Path(initdb).resolve().parent

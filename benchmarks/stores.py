"""Stores of a given size, made by the product's own commands from invented boards."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django
import psycopg
from django.utils.module_loading import import_string

from benchmarks.boards import board_urls, jobs_of
from benchmarks.usage import JOBCACHE, Usage, environment, measure
from config.cli import tune_process
from scraping.contract.hashing import digest


@dataclass(frozen=True)
class Store:
    home: Path
    ads: int
    server: str  # of PostgreSQL, or none for SQLite
    settings: Mapping[str, str]  # the proxy's, at least

    @property
    def engine(self) -> str:
        return "PostgreSQL" if self.server else "SQLite"

    @property
    def database(self) -> str:
        return f"benchmark_{self.ads}_{digest(str(self.home))[:8]}"

    @property
    def env(self) -> dict[str, str]:
        url = self.server and urlsplit(self.server)._replace(path=f"/{self.database}").geturl()
        store = {"JOBCACHE_HOME": str(self.home), "DATABASE_URL": url}
        return {"JOBCACHE_HOST_SPACING": "0", **store, **self.settings}

    def jobcache(self, *arguments: str, says: str = "") -> Usage:
        return measure(JOBCACHE, *arguments, env=self.env, says=says)

    def call(self, function: str) -> Any:
        """A function, by its dotted path, in a new process that has this store open."""
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(_call, function, environment(self.env)).result()

    def add(self, urls: list[str]) -> Usage:
        listing = self.home / "boards.txt"
        listing.write_text("\n".join(urls))
        return self.jobcache("add", "--file", str(listing))

    def build(self) -> dict[str, Usage]:
        """What each step took. A store that was kept is only migrated, if it can be."""
        # The invented ads are drawn from the product's word lists, and change with them.
        record = self.home / f"built-{digest(repr(jobs_of(0)))[:8]}.json"
        if not (record.exists() and self._migrate()):
            print(f"Building {self.ads:,} ads on {self.engine}", file=sys.stderr)
            self.empty()
            steps = {
                "add": self.add(board_urls(self.ads)),
                "run": self.jobcache("run", says=f"{self.ads} new"),
                "roles": self.jobcache("roles"),
            }
            self.vacuum("ANALYZE")  # as autovacuum would have by now
            record.write_text(json.dumps({name: asdict(usage) for name, usage in steps.items()}))
        return {name: Usage(**usage) for name, usage in json.loads(record.read_text()).items()}

    def _migrate(self) -> bool:
        try:
            self.jobcache("permit")  # as any command would
        except RuntimeError as error:
            print(error, file=sys.stderr)
            return False
        for copy in self.home.glob("before-upgrade-*"):
            copy.unlink()
        return True

    def empty(self) -> None:
        self.remove()
        self.home.mkdir(parents=True)
        if self.server:
            _execute(self.server, f"CREATE DATABASE {self.database}")

    def remove(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        if self.server:
            _execute(self.server, f"DROP DATABASE IF EXISTS {self.database} WITH (FORCE)")

    @contextmanager
    def scratch(self, name: str) -> Iterator["Store"]:
        """An empty store beside this one."""
        other = replace(self, home=self.home.with_name(f"{self.home.name}-{name}"))
        other.empty()
        try:
            yield other
        finally:
            other.remove()

    @contextmanager
    def copy(self) -> Iterator["Store"]:
        """To measure on, so that a kept store stays as it was built."""
        with self.scratch("copy") as other:
            other.remove()
            shutil.copytree(self.home, other.home)
            if self.server:
                template = f"TEMPLATE {self.database} STRATEGY file_copy"
                _execute(self.server, f"CREATE DATABASE {other.database} {template}")
            yield other

    def vacuum(self, how: str) -> None:
        if self.server:
            _execute(self.env["DATABASE_URL"], f"VACUUM {how}")

    def size(self) -> int:
        """Bytes of the database and the evidence."""
        files = sum(file.stat().st_size for file in self.home.rglob("*") if file.is_file())
        if not self.server:
            return files
        with psycopg.connect(self.server) as connection:
            [(size,)] = connection.execute("SELECT pg_database_size(%s)", [self.database])
        return files + size


def store_in(folder: Path, ads: int, server: str, proxy: Mapping[str, str]) -> Store:
    return Store(folder / f"{'postgresql' if server else 'sqlite'}-{ads}", ads, server, proxy)


def _call(function: str, env: dict[str, str]) -> Any:
    os.environ.clear()
    os.environ.update(env, DJANGO_SETTINGS_MODULE="config.settings")
    os.chdir(env["JOBCACHE_HOME"])  # where no .env lies
    tune_process()
    django.setup()
    return import_string(function)()


def _execute(url: str, statement: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)

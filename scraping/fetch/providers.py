"""The ways out to the world that one process shares among its tasks."""

from collections.abc import Collection
from dataclasses import dataclass

import httpx

from scraping.fetch.guard import Guard, GuardedTransport


@dataclass(frozen=True)
class Options:
    """The settings that fetching needs, handed in so that this package reads none itself."""

    allow_hosts: Collection[str] = ()


@dataclass
class Providers:
    transport: httpx.BaseTransport

    def close(self) -> None:
        self.transport.close()


def real(options: Options) -> Providers:
    return Providers(transport=GuardedTransport(Guard(options.allow_hosts)))

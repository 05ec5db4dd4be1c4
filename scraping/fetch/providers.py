"""The ways out to the world that one process shares among its tasks."""

from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Cost
from scraping.contract.routing import Route
from scraping.fetch.guard import Guard, GuardedTransport, resolve
from scraping.fetch.services.browser import Browser
from scraping.fetch.services.firecrawl import Firecrawl
from scraping.fetch.services.jina import Jina
from scraping.fetch.services.model import LanguageModel


def _embedder(**arguments: str) -> Any:
    from scraping.fetch.services.embedders import embedder  # it loads NumPy

    return embedder(**arguments)


CLIENTS: dict[str, Callable[..., Any]] = {
    Route.BROWSER: Browser,
    Route.LOCAL: Firecrawl,
    Route.CLOUD: Firecrawl,
    Route.JINA: Jina,
    Route.MODEL: LanguageModel,
    Route.EMBEDDER: _embedder,
}

# A wait for the Firecrawl cloud outside any lease. It gives the credits left, and takes the bill.
CloudTurn = Callable[[], AbstractContextManager[tuple[int, Cost]]]


@dataclass(frozen=True)
class Options:
    """The settings that fetching needs, handed in so that this package reads none itself."""

    allow_hosts: Collection[str] = ()
    executors: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, repr=False)


def _unresolved(host: str) -> list[str]:
    return []


@dataclass
class Providers:
    transport: httpx.BaseTransport
    executors: dict[str, Any] = field(default_factory=dict)  # clients, by route
    guard: Guard = field(default_factory=lambda: Guard(resolver=_unresolved))

    def check_address(self, url: str, route: Route) -> None:
        """These executors connect by themselves, where the guarded transport cannot stop them."""
        host = (urlsplit(url).hostname or "").rstrip(".")
        try:
            found = self.guard.addresses(host)
        except (OSError, UnicodeError) as error:
            raise ScrapeError(Category.CONNECTION, f"{host} does not resolve.") from error
        if route in (Route.CLOUD, Route.JINA) and self.guard.allow_hosts & {host, *found}:
            why = f"{host} is in JOBCACHE_ALLOW_HOSTS, and is never shown to an outside service."
            raise ScrapeError(Category.NOT_PERMITTED, why)

    def close(self) -> None:
        self.transport.close()


def real(options: Options) -> Providers:
    transport = GuardedTransport(Guard(options.allow_hosts))
    is_behind_proxy = "https" in transport.proxy_settings
    guard = Guard(options.allow_hosts, _unresolved if is_behind_proxy else resolve)
    return Providers(transport, clients(options), guard)


def clients(options: Options) -> dict[str, Any]:
    return {route: CLIENTS[route](**arguments) for route, arguments in options.executors.items()}

"""The transport that keeps every request away from private addresses."""

import ipaddress
import socket
import urllib.request
from collections.abc import Callable, Collection, Iterable
from threading import Lock
from typing import Any
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx

from scraping.contract.errors import Category, ScrapeError

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Resolver = Callable[[str], list[str]]

LOCAL_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")
# These carry an IPv4 address in their last 32 bits: NAT64, and the old "compatible" form.
IPV4_CARRIERS = (ipaddress.IPv6Network("64:ff9b::/96"), ipaddress.IPv6Network("::/96"))
# httpcore goes through a pool's connections at every request, once for each idle one. So hosts
# are dealt onto many small pools, where each can keep its connection between two requests.
POOLS = 64
LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=6)


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        if any(address in network for network in IPV4_CARRIERS):
            return is_public(ipaddress.IPv4Address(address.packed[-4:]))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast


def _literal(host: str) -> Address | None:
    try:
        # inet_aton also knows the short, octal and hex spellings that resolvers accept.
        return ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None


class Guard:
    def __init__(self, allow_hosts: Collection[str] = (), resolver: Resolver = resolve) -> None:
        self.allow_hosts = {host.lower() for host in allow_hosts}
        self.resolver = resolver

    def check_name(self, host: str) -> None:
        """All that can be said without resolving, which behind a proxy is the proxy's job."""
        host = host.lower().rstrip(".")
        if host in self.allow_hosts:
            return
        address = _literal(host)
        is_local_name = "." not in host or host.endswith(LOCAL_ENDINGS)
        if not is_public(address) if address else is_local_name:
            raise self._refusal(host)

    def addresses(self, host: str) -> list[str]:
        """Where to connect. Using these, not the name, leaves DNS no second say."""
        self.check_name(host)
        found = self.resolver(host)
        if host.lower() not in self.allow_hosts and not all(
            address in self.allow_hosts or is_public(ipaddress.ip_address(address))
            for address in found
        ):
            raise self._refusal(host)
        return found

    def _refusal(self, host: str) -> ScrapeError:
        return ScrapeError(
            Category.NOT_PERMITTED,
            f"{host} is a private or local address. JOBCACHE_ALLOW_HOSTS can allow it.",
        )


class GuardedBackend(httpcore.SyncBackend):
    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        try:
            *others, last = self.guard.addresses(host)[:4]
        except (OSError, UnicodeError) as error:
            raise httpcore.ConnectError(f"its name does not resolve ({error})") from error
        for address in others:
            try:
                return super().connect_tcp(address, port, timeout, local_address, socket_options)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return super().connect_tcp(last, port, timeout, local_address, socket_options)


class GuardedTransport(httpx.BaseTransport):
    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.tls = httpx.create_ssl_context()  # honours SSL_CERT_FILE
        self.proxy_settings = urllib.request.getproxies_environment()
        self._pools: dict[tuple[str | None, int], httpx.HTTPTransport] = {}
        self._lock = Lock()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if url.scheme not in ("http", "https"):
            raise ScrapeError(Category.NOT_PERMITTED, f"{url.scheme}: URLs are not read.")
        self.guard.check_name(url.host)
        proxy = self.proxy_settings.get(url.scheme)
        if proxy and proxy_bypass_environment(url.host, self.proxy_settings):
            proxy = None
        with self._lock:
            if (key := (proxy, hash(url.host) % POOLS)) not in self._pools:
                self._pools[key] = self._new_pool(proxy)
        return self._pools[key].handle_request(request)

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.close()

    def _new_pool(self, proxy: str | None) -> httpx.HTTPTransport:
        if proxy:
            url = proxy if "://" in proxy else f"http://{proxy}"
            return httpx.HTTPTransport(verify=self.tls, limits=LIMITS, proxy=url)
        transport = httpx.HTTPTransport(verify=self.tls, limits=LIMITS)
        # httpx has no argument for httpcore's network backend.
        transport._pool._network_backend = GuardedBackend(self.guard)
        return transport

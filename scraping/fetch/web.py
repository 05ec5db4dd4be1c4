"""One task's polite view of the web: spaced, counted, and within robots.txt."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any, TypeVar
from urllib.parse import urljoin

from protego import Protego

from scraping.contract.errors import TRANSIENT, Category, ScrapeError
from scraping.contract.messages import CacheEntry, Message, Request, Result
from scraping.fetch.download import AGENT, MAX_BYTES, download, new_client
from scraping.fetch.permission import check_permission
from scraping.fetch.providers import Providers
from scraping.fetch.response import Response
from scraping.fetch.statuses import retry_after, status_error
from scraping.urls import origin

T = TypeVar("T")

TRIES = 3
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
MAX_CRAWL_DELAY = 30
MAX_ROBOTS_BYTES = 500 * 1024  # RFC 9309 asks that at least this much is read
ROBOTS_SECONDS = 24 * 3600
COOL_DOWN_SPACINGS = 40  # for a 429 that names no time: a minute, at the default spacing


class Web:
    """Costs, cool-downs and robots rules are noted on `result` as the requests are made."""

    def __init__(self, providers: Providers, message: Message, stop: Event | None = None) -> None:
        self.providers = providers
        self.message = message
        self.result = Result()
        self.stop = stop or Event()
        self.client = new_client(providers.transport)
        self.listings: dict[str, Any] = {}  # pages in which this task has looked for single jobs
        self.last_url = ""  # where redirects had led when a request failed
        self._deadline = time.monotonic() + message.seconds
        self._last_request: float | None = None
        self._is_visiting = False
        self._rules: dict[str, Protego] = {}

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline or self.stop.is_set()

    def get(self, url: str, *, robots: bool = True) -> Response:
        return self.send(Request(url=url), robots=robots)

    def send(
        self, request: Request, *, robots: bool = True, max_bytes: int = MAX_BYTES
    ) -> Response:
        """Follow redirects, and raise for any status but 2xx and those that `request` allows."""
        hop = request
        for _ in range(MAX_REDIRECTS + 1):
            try:
                if robots:
                    self.check_robots(hop.url)
            finally:
                self.last_url = hop.url  # and not that of its robots.txt
            response = self._exchange(hop, max_bytes)
            if 200 <= response.status < 300 or response.status in request.allow:
                response.request = request
                return response
            if response.status not in REDIRECTS or "Location" not in response.headers:
                raise self.refusal(response)
            hop = _redirected(hop, response)
        raise response.unexpected("too many redirects")

    def retrying(self, attempt: Callable[[], T]) -> T:
        for _ in range(TRIES - 1):
            try:
                return attempt()
            except ScrapeError as error:
                if error.category not in TRANSIENT or self.result.cool_down or self.out_of_time:
                    raise
        return attempt()

    def check_robots(self, url: str) -> None:
        rules = self.robots_rules(url)
        if not rules.can_fetch(url, AGENT):
            raise ScrapeError(Category.ROBOTS, f"{origin(url)}/robots.txt disallows this page.")
        if self.message.spacing:
            wish = min(rules.crawl_delay(AGENT) or 0, MAX_CRAWL_DELAY)
            self.result.crawl_delay = max(self.result.crawl_delay, wish)

    def robots_rules(self, url: str) -> Protego:
        check_permission(url, self.message)  # every route asks for the rules first
        site = origin(url)
        if site not in self._rules:
            entry = self.message.robots.get(site) or self._fetch_robots(site)
            self._rules[site] = Protego.parse(entry.data)
        return self._rules[site]

    def wait_turn(self) -> None:
        if self.result.cool_down:  # even if the adapter could do without the request that met it
            raise ScrapeError(Category.RATE_LIMITED, "The site has asked for a rest.")
        if self._last_request is not None and not self._is_visiting:
            spacing = max(self.message.spacing, self.result.crawl_delay)
            self.stop.wait(self._last_request + spacing - time.monotonic())
        if self.stop.is_set():
            raise ScrapeError(Category.LEASE_EXPIRED, "The lease ended before the task did.")

    @contextmanager
    def visit(self) -> Iterator[None]:
        """The scripts and data of one page follow each other without spacing."""
        self.wait_turn()
        self._is_visiting = True
        try:
            yield
        finally:
            self._is_visiting = False

    @contextmanager
    def counted(self) -> Iterator[None]:
        """Around one request, whoever makes it."""
        cost, started = self.result.cost, time.monotonic()
        try:
            yield
        finally:
            self._last_request = time.monotonic()
            cost.requests += 1
            cost.latency_ms += round((self._last_request - started) * 1000)

    def _fetch_robots(self, site: str) -> CacheEntry:
        # RFC 9309: a 4xx means that there are no rules; after a 5xx nothing may be read.
        no_rules = tuple(status for status in range(400, 500) if status != 429)
        response = self.send(Request(url=f"{site}/robots.txt", allow=no_rules), robots=False)
        body = b"" if response.status in no_rules else response.body[:MAX_ROBOTS_BYTES]
        text = body.decode("utf-8-sig", "replace").replace("\x00", "")
        self.result.robots[site] = CacheEntry(data=text, seconds=ROBOTS_SECONDS)
        return self.result.robots[site]

    def _exchange(self, request: Request, max_bytes: int) -> Response:
        check_permission(request.url, self.message)
        self.wait_turn()
        with self.counted():
            response = download(self.client, request, max_bytes)
        self.result.cost.bytes += len(response.body)
        return response

    def refusal(self, response: Response) -> ScrapeError:
        if response.status in (429, 503):
            wait = retry_after(response.headers.get("Retry-After", ""))
            if wait is None and response.status == 429:
                wait = self.message.spacing * COOL_DOWN_SPACINGS
            self.result.cool_down = wait or 0
        return status_error(response.url, response.status)


def _redirected(request: Request, response: Response) -> Request:
    try:
        url = urljoin(request.url, response.headers["Location"])
    except ValueError:
        raise response.unexpected("a redirect to an invalid URL") from None
    return Request(
        url=url,
        body=request.body if response.status in (307, 308) else None,
        headers=request.headers if origin(url) == origin(request.url) else {},  # may hold a token
    )

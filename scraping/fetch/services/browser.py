"""Chromium, for pages that scripts draw. It has no network: JobCache fetches for it."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import BoundedSemaphore
from typing import TYPE_CHECKING

from scraping.contract.messages import Request
from scraping.fetch.response import Response
from scraping.fetch.services.errors import ServiceError, ServiceTimeout

if TYPE_CHECKING:
    from playwright.sync_api import Page, Route

BUNDLED = "playwright"  # the Chromium that `playwright install chromium` brings
NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
WANTED = frozenset({"document", "script", "xhr", "fetch"})
OUR_HEADERS = frozenset({"user-agent", "accept-encoding", "host", "content-length", "cookie"})
RENDER_SECONDS = 30.0
QUEUE_SECONDS = 120
QUIET_SECONDS = 1.0
MAX_PARTS = 300
_browsers = BoundedSemaphore(2)  # in one process: each takes some hundred MB


@dataclass(frozen=True)
class PagePart:
    """Something that the page asks for."""

    kind: str
    request: Request


Loader = Callable[[PagePart], Response | None]


@dataclass
class Browser:
    program: str
    sandbox: bool = True

    def render(self, shell: Response, load: Loader) -> Response:
        """Run the scripts of a page that is already fetched."""
        from playwright.sync_api import Error, TimeoutError, sync_playwright

        if not _browsers.acquire(timeout=QUEUE_SECONDS):
            raise ServiceTimeout
        try:
            with sync_playwright() as playwright:
                chromium = playwright.chromium.launch(
                    executable_path=None if self.program == BUNDLED else shutil.which(self.program),
                    chromium_sandbox=self.sandbox,
                    args=NO_NETWORK,
                )
                page = chromium.new_page(service_workers="block", accept_downloads=False)
                return Visit(page, shell, load).draw()
        except TimeoutError:
            raise ServiceTimeout from None
        except Error as error:
            hint = " (see JOBCACHE_BROWSER_SANDBOX)" if "sandbox" in error.message.lower() else ""
            raise ServiceError(None, error.message.partition("\n")[0] + hint) from None
        finally:
            _browsers.release()


class Visit:
    def __init__(self, page: "Page", shell: Response, load: Loader) -> None:
        self.page, self.shell, self.load = page, shell, load
        self.deadline = time.monotonic() + RENDER_SECONDS
        self.asked: list[tuple[str, bytes | None]] = []
        self.document = shell  # a script may lead on to another

    def draw(self) -> Response:
        self.page.context.route("**/*", self._serve)
        self.page.set_default_timeout(RENDER_SECONDS * 1000)
        # A redirect keeps the fragment, in which a portal may name the job.
        fragment = self.shell.request.url.partition("#")[2]
        has_lost_it = fragment and "#" not in self.shell.url
        self.page.goto(f"{self.shell.url}#{fragment}" if has_lost_it else self.shell.url)
        before, now = None, self._state()
        while now != before and not self._is_overdue:
            self.page.wait_for_timeout(QUIET_SECONDS * 1000)
            before, now = now, self._state()
        if self._is_overdue:
            raise ServiceTimeout
        markup = self.page.locator("html").evaluate("root => root.outerHTML")
        was_redirected = self.document is not self.shell
        url = self.document.url if was_redirected else self.page.url
        return Response.of_markup(self.shell.request, url, self.document.status, markup)

    @property
    def _is_overdue(self) -> bool:
        return len(self.asked) > MAX_PARTS or time.monotonic() > self.deadline

    def _state(self) -> tuple[int, int]:
        """What grows while a page is drawn. A ticking clock or a repeated poll leaves it alone."""
        # Unlike page.content(), this gives up on a page whose script never returns.
        links = self.page.wait_for_function("() => [document.links.length]").json_value()[0]
        return len(set(self.asked)), links

    def _serve(self, route: "Route") -> None:
        from playwright.sync_api import Error

        with suppress(Error):  # the page no longer wants it
            if response := self._answer(route):
                headers = {"Content-Type": response.headers.get("Content-Type", "text/html")}
                if cookies := response.headers.get_list("Set-Cookie"):
                    headers["Set-Cookie"] = "\n".join(cookies)
                route.fulfill(status=response.status, headers=headers, body=response.body)
            else:
                route.abort()

    def _answer(self, route: "Route") -> Response | None:
        asked = route.request
        is_wanted = asked.resource_type in WANTED and asked.method in ("GET", "POST")
        if not is_wanted or self._is_overdue:
            return None
        body = (asked.post_data_buffer or b"") if asked.method == "POST" else None
        self.asked.append((asked.url, body))
        if len(self.asked) == 1:
            return self.shell
        headers = {name: value for name, value in asked.headers.items() if name not in OUR_HEADERS}
        request = Request(url=asked.url, body=body, headers=headers)
        response = self.load(PagePart(asked.resource_type, request))
        if response and asked.is_navigation_request() and asked.frame == self.page.main_frame:
            self.document = response
        return response

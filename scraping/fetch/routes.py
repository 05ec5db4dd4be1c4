"""Get a page by the cheapest route that can read it. docs/executors.md has the flow."""

from collections.abc import Callable

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.contract.routing import BLOCKS_BEFORE_CLOUD, Route
from scraping.fetch import renderers
from scraping.fetch.response import Response
from scraping.fetch.services.turns import LABELS, ExecutorFailed, check_is_here, is_set_up
from scraping.fetch.web import Web
from scraping.pages.classify import CATEGORIES, Judgement, Kind, Purpose, classify, is_html
from scraping.urls import host_of

REMOTE: dict[Route, Callable[[Web, Request], Response]] = {
    Route.LOCAL: renderers.local,
    Route.CLOUD: renderers.cloud,
    Route.JINA: renderers.jina,
}
SETTINGS = {
    Route.BROWSER: "JOBCACHE_BROWSER",
    Route.LOCAL: "FIRECRAWL_LOCAL_URL",
    Route.CLOUD: "FIRECRAWL_API_KEY",
}
# Only these are worth another executor. A login, a 429 or a disallow is the site's answer to all.
KEPT_OUT = (Kind.BLOCKED, Kind.NEEDS_RENDERING)
WALL_STATUSES = (403, 407, 503, 999)


def fetch_page(web: Web, request: Request, purpose: Purpose) -> Response:
    """`Response.route` names the route that was taken. A wall or an empty shell is an error."""
    return Attempts(web, request, purpose).page()


class Attempts:
    def __init__(self, web: Web, request: Request, purpose: Purpose) -> None:
        self.web, self.request, self.purpose = web, request, purpose
        self.routing = web.message.routing
        self.host = host_of(request.url)
        self.failures: list[ScrapeError] = []

    def page(self) -> Response:
        routes = [route for route in REMOTE if is_set_up(self.web, route)]
        if self.routing.held in routes:  # the cheaper ones were tried under the site's key
            routes = routes[routes.index(self.routing.held) :]
        elif response := self._from_here():
            return response
        elif Route.CLOUD in routes and self._prefers_cloud():
            routes = routes[routes.index(Route.CLOUD) :]
        for route in routes:
            if response := self._try(route, REMOTE[route]):
                return response
        raise self._last_word()

    def _from_here(self) -> Response | None:
        """Plain HTTP always goes first: it is free, and it checks every redirect."""
        allow = (*self.request.allow, *WALL_STATUSES)
        response = self.web.send(self.request.model_copy(update={"allow": allow}))
        response.request = self.request
        judgement = self._judge(response)
        is_forced = self.web.message.needs_rendering and is_html(response)
        if is_forced and judgement.kind == Kind.OK:
            judgement = Judgement(Kind.NEEDS_RENDERING, "The source is set to need a browser.")
        if judgement.kind not in KEPT_OUT:
            return response
        self.failures.append(ScrapeError(CATEGORIES[judgement.kind], judgement.reason))
        # The browser asks as JobCache does, from the same address, so it is no use at a wall.
        if judgement.kind == Kind.NEEDS_RENDERING and is_set_up(self.web, Route.BROWSER):
            return self._try(Route.BROWSER, lambda web, _: renderers.browser(web, response))
        return None

    def _try(self, route: Route, render: Callable[[Web, Request], Response]) -> Response | None:
        check_is_here(self.web, route)
        try:
            response = render(self.web, self.request)
        except ExecutorFailed as error:
            self.failures.append(error)
            return None
        response.route = self.web.result.route = route
        self.web.last_url = response.url
        if response.url != self.request.url:
            self.web.providers.check_address(response.url, route)
            self.web.check_robots(response.url)
        judgement = self._judge(response)
        if route == Route.LOCAL and judgement.kind in (Kind.OK, Kind.BLOCKED):
            self._note_local(was_blocked=judgement.kind == Kind.BLOCKED)
        if judgement.kind not in KEPT_OUT:
            return response
        if judgement.kind == Kind.BLOCKED:
            failure = ScrapeError(
                Category.BLOCKED, f"{LABELS[route]} was blocked: {judgement.reason}"
            )
        else:
            failure = ScrapeError(Category.INCOMPLETE, f"{LABELS[route]} found the page empty.")
        self.failures.append(failure)
        return None

    def _judge(self, response: Response) -> Judgement:
        """Raises for a status that is no wall, as a plain request would."""
        if response.status in self.request.allow and response.status < 400:
            return Judgement(Kind.OK)
        judgement = classify(response, self.purpose)
        asks_for_rest = response.status == 503 and "Retry-After" in response.headers
        # 451 is a legal bar, which no executor is to get around.
        is_wall = judgement.kind == Kind.BLOCKED and response.status != 451 and not asks_for_rest
        if response.status >= 400 and not is_wall:
            if response.status in self.request.allow:
                return Judgement(Kind.OK)
            raise self.web.refusal(response)
        return judgement

    def _blocks(self) -> int:
        before = self.routing.local_blocks.get(self.host, 0)
        return self.web.result.routing.local_blocks.get(self.host, before)

    def _prefers_cloud(self) -> bool:
        blocks_now = self.web.result.routing.local_blocks.get(self.host, 0)
        return self.host in self.routing.prefer_cloud or blocks_now >= BLOCKS_BEFORE_CLOUD

    def _note_local(self, *, was_blocked: bool) -> None:
        if is_set_up(self.web, Route.CLOUD) and (was_blocked or self._blocks()):
            self.web.result.routing.local_blocks[self.host] = (
                self._blocks() + 1 if was_blocked else 0
            )

    def _last_word(self) -> ScrapeError:
        first, last = self.failures[0], self.failures[-1]
        words = [str(failure) for failure in self.failures]
        is_shell = first.category == Category.NEEDS_SETUP
        helpful = [
            setting
            for route, setting in SETTINGS.items()
            if not is_set_up(self.web, route) and (is_shell or route != Route.BROWSER)
        ]
        if helpful and len(self.failures) == 1 and not self.routing.held:
            words.append(f"Setting {' or '.join(helpful)} may help.")
        return ScrapeError(last.category, " ".join(words))

"""Call an executor within what the message allows, and report what the broker has to know."""

from collections.abc import Iterator
from contextlib import contextmanager

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.routing import METERED, Pause, Route
from scraping.fetch.services.errors import ServiceError, ServiceTimeout
from scraping.fetch.web import Web

LABELS = {
    Route.BROWSER: "The browser",
    Route.LOCAL: "Local Firecrawl",
    Route.CLOUD: "The Firecrawl cloud",
    Route.JINA: "Jina Reader",
    Route.MODEL: "The model",
    Route.EMBEDDER: "The embedder",
}
KEYS = {
    Route.CLOUD: "FIRECRAWL_API_KEY",
    Route.JINA: "JINA_API_KEY",
    Route.MODEL: "OPENAI_API_KEY",
    Route.EMBEDDER: "OPENAI_API_KEY",
}
ACCOUNT_PAUSE = 3600  # seconds, for a refused key or an empty account
DEFAULT_REST, SHORTEST_REST = 60, 6


class Handover(Exception):
    """This page needs a service whose rate key the lease does not hold, or another device."""

    def __init__(self, route: Route) -> None:
        self.route = route


class ExecutorFailed(ScrapeError):
    """Nothing is known of the page, so another executor may be tried."""


def is_set_up(web: Web, route: Route) -> bool:
    routing = web.message.routing
    return route in routing.routes or route in routing.closed or route in routing.elsewhere


def check_is_here(web: Web, route: Route | None) -> None:
    if route and route in web.message.routing.elsewhere:
        raise Handover(route)


def check_open(web: Web, route: Route) -> None:
    pause = web.result.routing.pauses.get(route)
    if problem := pause.problem if pause else web.message.routing.closed.get(route):
        raise ExecutorFailed(problem.category, problem.message)


def pause(web: Web, route: Route, seconds: float, error: ExecutorFailed) -> ExecutorFailed:
    web.result.routing.pauses[route] = Pause(seconds=seconds, problem=error.problem)
    return error


@contextmanager
def turn(web: Web, route: Route) -> Iterator[None]:
    """Raises Handover if the call has to be made, or made again, under another lease."""
    check_open(web, route)
    web.wait_turn()
    if route in METERED and route != web.message.routing.held:
        raise Handover(route)
    if web.message.spacing:
        web.result.crawl_delay = max(web.result.crawl_delay, METERED.get(route, 0))
    try:
        with web.counted():
            yield
    except ServiceError as error:
        if error.status == 429 and route in METERED:
            wait = DEFAULT_REST if error.retry_after is None else error.retry_after
            web.result.routing.rest = max(wait + 1, SHORTEST_REST)
            raise Handover(route) from None
        if error.status in (401, 402) and route in KEYS:
            raise pause(web, route, ACCOUNT_PAUSE, explain(route, error)) from None
        if error.status == 429:
            wait = error.retry_after or DEFAULT_REST
            raise pause(web, route, wait, explain(route, error)) from None
        failure = explain(route, error)
        if route == Route.LOCAL and error.status in (400, 422):  # the cloud would say the same
            raise ScrapeError(Category.NOT_PERMITTED, str(failure)) from None
        raise failure from None


def explain(route: Route, error: ServiceError) -> ExecutorFailed:
    """Never as gone or blocked: an executor's 404 or 403 says nothing of the job."""
    label = LABELS[route]
    if error.status == 401 and route in KEYS:
        return ExecutorFailed(Category.NEEDS_SETUP, f"{label} refused {KEYS[route]} (HTTP 401).")
    if error.status == 402:
        return ExecutorFailed(Category.NEEDS_SETUP, f"{label} has no credit left on its account.")
    if error.status is None:
        category = Category.TIMEOUT if isinstance(error, ServiceTimeout) else Category.SERVER_ERROR
        return ExecutorFailed(category, f"{label} failed: {error}.")
    detail = f" ({error})" if str(error) else ""
    return ExecutorFailed(Category.SERVER_ERROR, f"{label} answered HTTP {error.status}{detail}.")

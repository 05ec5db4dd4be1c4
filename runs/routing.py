"""Tell a task which executors it may use, and keep what it has learnt of them."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone

from runs.controls import stopped_routes, stops_host
from runs.devices.matching import has_a_trusted_browser
from runs.handovers import held_route, site_key
from runs.models import Device, RateKey, ScrapeEvent, Task
from scraping import adapters
from scraping.contract.errors import Category, Problem
from scraping.contract.hashing import digest
from scraping.contract.messages import Kind, Message, Result
from scraping.contract.routing import BLOCKS_BEFORE_CLOUD, METERED, Route, rate_key_of
from scraping.models import ExecutorPause, PageCache, ScrapeRoute
from scraping.urls import host_of

# The others cannot be handed over.
MAY_SPEND = (Kind.DISCOVER, Kind.FETCH_DETAIL, Kind.ANNOTATE, Kind.EMBED)
BUDGET_PERIOD = timedelta(days=1)
PREFER_CLOUD_FOR = timedelta(days=7)


def usable_routes() -> set[Route]:
    """The one place that says which executors a message may name."""
    return set(map(Route, settings.EXECUTORS))


def credits_left() -> int:
    return max(int(settings.DAILY_CREDITS) - spent(Route.CLOUD, "credits"), 0)


def tokens_left() -> int:
    return max(int(settings.DAILY_TOKENS) - spent(Route.MODEL, "tokens"), 0)


def paused_routes() -> dict[Route, Problem]:
    return stopped_routes() | {
        Route(pause.route): Problem(category=pause.category, message=pause.reason)
        for pause in ExecutorPause.objects.filter(until__gt=timezone.now())
        if pause.setup == _setup(pause.route)
    }


def add_routing(message: Message, task: Task, device: Device) -> None:
    if _is_public_api(message):
        return
    if Route.BROWSER not in settings.EXECUTORS and _may_go_to_a_browser(task):
        message.routing.elsewhere = {Route.BROWSER}
    if not device.is_server:
        _add_for_device(message, device)
        return
    if not settings.EXECUTORS:
        return
    routing, routes = message.routing, usable_routes()
    routing.closed = {route: why for route, why in paused_routes().items() if route in routes}
    if task.kind not in MAY_SPEND and "is_paid" not in task.input:
        routing.closed |= {route: _not_for_a_look(route) for route in routes & METERED.keys()}
    routing.routes = routes - routing.closed.keys()
    if Route.CLOUD in routes:
        routing.credits = credits_left()
    if Route.MODEL in routes:
        routing.tokens = tokens_left()
    if {Route.LOCAL, Route.CLOUD} <= routes:
        _add_history(message)
    if message.board:
        message.answers = PageCache.objects.filter(scope=_scope(message.board.url)).entries()
    if held := held_route(task):
        routing.held = held
        if task.kind != Kind.ANNOTATE:
            # One page only. The next begins with the free routes again, under its site's key.
            message.seconds = 0
        site = site_key(task)
        resting = RateKey.objects.filter(key=site, cooling_until__gt=timezone.now())
        routing.site_rests = resting.exists() or stops_host(site)


def _add_for_device(message: Message, device: Device) -> None:
    """On probation it uses only what the server has too, or nobody could confirm its work."""
    routing, ours = message.routing, usable_routes()
    if message.kind == Kind.EMBED:
        routing.routes, routing.held = {Route.EMBEDDER}, Route.EMBEDDER
        return
    may_render = device.offer.browser and (Route.BROWSER in ours or not device.is_on_probation)
    if may_render and Route.BROWSER not in stopped_routes():
        routing.routes = {Route.BROWSER}
    routing.elsewhere = (routing.elsewhere | ours) - routing.routes


def _may_go_to_a_browser(task: Task) -> bool:
    is_untried = task.needs in ("", Task.Needs.TRUST) and "import" not in task.input
    is_a_read = task.step in (Kind.DISCOVER, Kind.FETCH_DETAIL) and not held_route(task)
    return is_untried and is_a_read and has_a_trusted_browser()


def note_routing(task: Task, result: Result) -> None:
    now = timezone.now()
    for route, pause in sorted(result.routing.pauses.items()):
        values = {
            "until": now + timedelta(seconds=pause.seconds),
            "category": pause.problem.category,
            "reason": pause.problem.message,
            "setup": _setup(route),
        }
        ExecutorPause.objects.update_or_create(route=route, defaults=values)
    for host, blocks in sorted(result.routing.local_blocks.items()):
        until = now + PREFER_CLOUD_FOR if blocks >= BLOCKS_BEFORE_CLOUD else None
        ScrapeRoute.objects.update_or_create(
            domain=host[:255], defaults={"local_blocks": blocks, "prefer_cloud_until": until}
        )
    if result.answers and task.source:
        PageCache.objects.remember(_scope(task.source.url), result.answers)
    elif result.answers and "is_paid" in task.input:
        PageCache.objects.remember(_scope(task.input["board"]["url"]), result.answers)


def _is_public_api(message: Message) -> bool:
    boards = [message.board] if message.board else [job.board for job in message.jobs]
    return bool(boards) and all(adapters.get(board.family).public_api for board in boards)


def _add_history(message: Message) -> None:
    urls = [job.url for job in message.jobs]
    if message.board:
        urls.append(message.board.url)
    if message.progress:
        urls += [request.url for request in message.progress.pending]
    for known in ScrapeRoute.objects.filter(domain__in=set(map(host_of, urls))):
        message.routing.local_blocks[known.domain] = known.local_blocks
        if known.prefer_cloud_until and known.prefer_cloud_until > timezone.now():
            message.routing.prefer_cloud.add(known.domain)


def _not_for_a_look(route: Route) -> Problem:
    message = f"This needs {route}, which costs money and so is used only to read an added source."
    return Problem(category=Category.NEEDS_SETUP, message=message)


def spent(route: Route, column: str) -> int:
    since = timezone.now() - BUDGET_PERIOD
    events = ScrapeEvent.objects.filter(rate_key=rate_key_of(route), at__gt=since)
    return events.aggregate(spent=Sum(column))["spent"] or 0


def _scope(url: str) -> str:
    """Paid answers outlast a change of the source's settings, and even its deletion."""
    return f"answers {digest(url)}"


def _setup(route: str) -> str:
    return digest(f"{settings.SECRET_KEY} {settings.EXECUTORS.get(route)}")

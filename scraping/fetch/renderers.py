"""One page through one executor. Which of them is used is decided in routes.py."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.contract.routing import Route
from scraping.fetch.response import Response
from scraping.fetch.services.browser import PagePart
from scraping.fetch.services.credits import affordable_proxy, spending
from scraping.fetch.services.firecrawl import PAGE_PRICE, Firecrawl
from scraping.fetch.services.local import local_turn
from scraping.fetch.services.turns import ExecutorFailed, turn
from scraping.fetch.web import Web
from scraping.pages.ad_signs import shows_an_ad
from scraping.pages.classify import leads_to_jobs
from scraping.urls import site

MAX_PART_BYTES = 20 * 2**20
NOT_THERE = (404, 410)  # the page is told so: a missing part must never close the job
SITE_TROUBLE = (Category.RATE_LIMITED, Category.SERVER_ERROR, Category.TIMEOUT, Category.CONNECTION)


def check_target(web: Web, url: str, route: Route) -> None:
    """What a plain request is held to also holds for one that an executor makes."""
    if web.message.routing.site_rests:
        raise ScrapeError(Category.RATE_LIMITED, "The site has asked for a rest, or is stopped.")
    web.providers.check_address(url, route)
    web.check_robots(url)


def local(web: Web, request: Request) -> Response:
    check_target(web, request.url, Route.LOCAL)
    with local_turn(web) as firecrawl:
        response, _ = firecrawl.scrape(request)
    web.result.cost.bytes += len(response.body)
    return response


def cloud(web: Web, request: Request) -> Response:
    check_target(web, request.url, Route.CLOUD)
    firecrawl: Firecrawl = web.providers.executors[Route.CLOUD]
    with spending(web, firecrawl, PAGE_PRICE) as credits:
        response, price = firecrawl.scrape(request, affordable_proxy(firecrawl, credits))
    web.result.cost.credits += price
    web.result.cost.bytes += len(response.body)
    return response


def jina(web: Web, request: Request) -> Response:
    check_target(web, request.url, Route.JINA)
    with turn(web, Route.JINA):
        response: Response = web.providers.executors[Route.JINA].read(web.client, request)
    web.result.cost.bytes += len(response.body)
    return response


def browser(web: Web, shell: Response) -> Response:
    parts = PageParts(web, shell.url)
    try:
        with web.visit(), turn(web, Route.BROWSER):
            page: Response = web.providers.executors[Route.BROWSER].render(shell, parts.load)
    except ExecutorFailed as error:
        raise parts.trouble or error from None
    finally:
        web.last_url = shell.url  # what a script asked for last is not where the page has led
    # A list that could not load looks like a list without jobs, and would close them all.
    if parts.trouble:
        raise parts.trouble
    if parts.doubt and not (leads_to_jobs(page.document) or page.document.view(shows_an_ad)):
        raise parts.doubt
    return page


class PageParts:
    """Fetches for the browser, one request at a time, through the guard and within robots.txt."""

    def __init__(self, web: Web, url: str) -> None:
        self.web, self.site = web, site(url)
        self.trouble: ScrapeError | None = None  # the site itself is failing
        self.doubt: ScrapeError | None = None  # the page may have needed this, or only a tracker

    def load(self, part: PagePart) -> Response | None:
        if self.trouble:
            return None
        request = part.request.model_copy(update={"allow": NOT_THERE})
        try:
            return self.web.send(request, robots=part.kind != "script", max_bytes=MAX_PART_BYTES)
        except ScrapeError as error:
            is_own = site(request.url) == self.site
            if is_own and error.category in SITE_TROUBLE:
                self.trouble = error
            else:
                self.doubt = error if is_own else self.doubt or error
                self.web.result.cool_down = 0  # another site's wish is not this one's
            return None

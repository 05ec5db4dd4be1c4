"""The text of one private page, such as a résumé, outside any task. Nothing of it is kept."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.contract.routing import Route
from scraping.fetch.pdf import is_pdf, pdf_text
from scraping.fetch.providers import CloudTurn, Providers
from scraping.fetch.response import Response
from scraping.fetch.services.credits import AT_RESERVE, OVER_BUDGET, affordable_proxy
from scraping.fetch.services.errors import ServiceError
from scraping.fetch.services.firecrawl import PAGE_PRICE, Firecrawl
from scraping.fetch.services.turns import explain
from scraping.pages.classify import classify


def render_text(providers: Providers, url: str, *, cloud: CloudTurn | None = None) -> str:
    """Through local Firecrawl and then, given a turn there, the cloud. Raises ScrapeError."""
    wanted = "FIRECRAWL_API_KEY" if cloud else "FIRECRAWL_LOCAL_URL"
    failure = ScrapeError(Category.NEEDS_SETUP, f"Rendering this page needs {wanted}.")
    for route in (Route.LOCAL, Route.CLOUD) if cloud else (Route.LOCAL,):
        if route not in providers.executors:
            continue
        try:
            providers.check_address(url, route)
            response = _scrape(
                providers.executors[route], url, cloud if route == Route.CLOUD else None
            )
            providers.check_address(response.url, route)
            classify(response).check()
            return pdf_text(response.body) if is_pdf(response.body) else response.document.text
        except ServiceError as error:
            failure = explain(route, error)
        except ScrapeError as error:
            if error.category != Category.BLOCKED:
                raise
            failure = error
    raise failure


def _scrape(firecrawl: Firecrawl, url: str, cloud: CloudTurn | None) -> Response:
    if cloud is None:
        firecrawl.check_health()
        return firecrawl.scrape(Request(url=url))[0]
    with cloud() as (allowance, cost):
        if allowance < PAGE_PRICE:
            raise ScrapeError(Category.NEEDS_SETUP, OVER_BUDGET)
        if (spare := firecrawl.balance() - firecrawl.reserve) < PAGE_PRICE:
            raise ScrapeError(Category.NEEDS_SETUP, AT_RESERVE)
        cost.requests, cost.credits = 1, PAGE_PRICE  # a call that fails may be billed too
        proxy = affordable_proxy(firecrawl, min(allowance, spare))
        response, cost.credits = firecrawl.scrape(Request(url=url), proxy)
        return response

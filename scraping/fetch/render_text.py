"""The text of one private page, such as a résumé, outside any task. Nothing of it is kept."""

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.contract.routing import Route
from scraping.fetch.pdf import is_pdf, pdf_text
from scraping.fetch.providers import Providers
from scraping.fetch.response import Response
from scraping.fetch.services.credits import AT_RESERVE, affordable_proxy
from scraping.fetch.services.errors import ServiceError
from scraping.fetch.services.firecrawl import PAGE_PRICE, Firecrawl
from scraping.fetch.services.turns import explain
from scraping.pages.classify import classify


def render_text(providers: Providers, url: str, *, cloud: bool = False) -> str:
    """Through local Firecrawl and then, only if `cloud`, the cloud. Raises ScrapeError."""
    wanted = "FIRECRAWL_API_KEY" if cloud else "FIRECRAWL_LOCAL_URL"
    failure = ScrapeError(Category.NEEDS_SETUP, f"Rendering this page needs {wanted}.")
    for route in (Route.LOCAL, Route.CLOUD) if cloud else (Route.LOCAL,):
        if route not in providers.executors:
            continue
        try:
            providers.check_address(url, route)
            response = _scrape(providers.executors[route], route, url)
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


def _scrape(firecrawl: Firecrawl, route: Route, url: str) -> Response:
    if route == Route.LOCAL:
        firecrawl.check_health()
        return firecrawl.scrape(Request(url=url))[0]
    spare = firecrawl.balance() - firecrawl.reserve
    if spare < PAGE_PRICE:
        raise ScrapeError(Category.NEEDS_SETUP, AT_RESERVE)
    return firecrawl.scrape(Request(url=url), affordable_proxy(firecrawl, spare))[0]

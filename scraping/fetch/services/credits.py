"""Spend Firecrawl's credits within the day's budget, and never the reserve."""

from collections.abc import Iterator
from contextlib import contextmanager

from scraping.contract.errors import Category
from scraping.contract.routing import Route
from scraping.fetch.services.errors import ServiceTimeout
from scraping.fetch.services.firecrawl import ENHANCED_PRICE, Firecrawl
from scraping.fetch.services.turns import ACCOUNT_PAUSE, ExecutorFailed, check_open, pause, turn
from scraping.fetch.web import Web

OVER_BUDGET = "This needs the Firecrawl cloud, and FIRECRAWL_DAILY_CREDITS is used up."
AT_RESERVE = "This needs the Firecrawl cloud, and FIRECRAWL_CREDIT_RESERVE is reached."


@contextmanager
def spending(web: Web, cloud: Firecrawl, price: int) -> Iterator[int]:
    """A turn at the cloud, if at least `price` may be spent. Yields how much may."""
    check_open(web, Route.CLOUD)
    allowance = web.message.routing.credits - web.result.cost.credits
    if allowance < price:
        raise ExecutorFailed(Category.NEEDS_SETUP, OVER_BUDGET)
    with turn(web, Route.CLOUD):
        # Asked each time, since others may use the account too. It costs nothing.
        spare = cloud.balance() - cloud.reserve
        if spare < price:
            refusal = ExecutorFailed(Category.NEEDS_SETUP, AT_RESERVE)
            raise pause(web, Route.CLOUD, ACCOUNT_PAUSE, refusal) if spare <= 0 else refusal
        try:
            yield min(allowance, spare)
        except ServiceTimeout:
            web.result.cost.credits += price  # it may have been done, and billed
            raise


def affordable_proxy(cloud: Firecrawl, credits: int) -> str | None:
    return cloud.proxy if credits >= ENHANCED_PRICE else "basic"

"""Sites whose terms restrict reading get no request of any kind until an operator permits it."""

from collections.abc import Collection
from urllib.parse import urlsplit

from scraping.contract.errors import Category, ScrapeError


def check_permission(url: str, permitted: Collection[str]) -> None:
    from scraping import adapters  # which import this package

    try:
        adapter = adapters.for_host(urlsplit(url))
    except ValueError:  # not a URL, which the download will say
        return
    if adapter and adapter.needs_permission and adapter.family not in permitted:
        raise ScrapeError(
            Category.NOT_PERMITTED,
            f"Reading {adapter.label} takes the site's permission."
            f' If you have it, record it: jobcache permit {adapter.family} "by whom, and when".',
        )

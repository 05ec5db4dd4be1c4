"""Sites whose terms restrict reading get no request of any kind until an operator permits it."""

from urllib.parse import urlsplit

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Message


def check_permission(url: str, message: Message) -> None:
    from scraping import adapters  # which import this package

    try:
        parts = urlsplit(url)
    except ValueError:  # not a URL, which the download will say
        return
    # The board's own family is asked first, since asking all means importing all.
    own = adapters.get(message.board.family) if message.board else None
    adapter = own if own and own.domain_of(parts) else adapters.for_host(parts)
    if adapter and adapter.needs_permission and adapter.family not in message.permitted:
        raise ScrapeError(
            Category.NOT_PERMITTED,
            f"Reading {adapter.label} takes the site's permission."
            f' If you have it, record it: jobcache permit {adapter.family} "by whom, and when".',
        )

"""What an HTTP status means for a read."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from scraping.contract.errors import Category, ScrapeError

MAX_COOL_DOWN = 24 * 3600
CATEGORIES = {
    401: Category.BLOCKED,
    403: Category.BLOCKED,
    404: Category.GONE,
    407: Category.BLOCKED,
    408: Category.TIMEOUT,
    410: Category.GONE,
    429: Category.RATE_LIMITED,
    451: Category.BLOCKED,
}


def status_error(url: str, status: int) -> ScrapeError:
    other = Category.SERVER_ERROR if status >= 500 else Category.BAD_RESPONSE
    message = f"{urlsplit(url).hostname} answered HTTP {status}."
    return ScrapeError(CATEGORIES.get(status, other), message)


def retry_after(header: str) -> float | None:
    """Seconds, from either form that RFC 9110 allows."""
    try:
        if header.strip().isdecimal():
            seconds = float(header)
        else:
            moment = parsedate_to_datetime(header)
            seconds = (
                moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)
            ).total_seconds()
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), MAX_COOL_DOWN)

"""What one token may send. Each web process counts for itself, so that a read writes nothing."""

import math
import time
from threading import Lock

from django.conf import settings
from django.http import HttpRequest
from ninja.errors import HttpError, Throttled

from config.models import ApiToken

MAX_BODY = 1_000_000
PERIOD = 60
REFUSALS = {413: "The body is too large", 429: "Too many requests; see Retry-After"}

_lock = Lock()
_full_at: dict[str, float] = {}  # by token: when it will have its whole allowance again


def check(request: HttpRequest, token: ApiToken) -> None:
    """Before the body is read."""
    if wait := _seconds_to_wait(token):
        raise Throttled(math.ceil(wait))
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and float(length) > MAX_BODY:
        raise HttpError(413, f"A body has at most {MAX_BODY:,} bytes.")


def _seconds_to_wait(token: ApiToken) -> float:
    """A minute's allowance may be used at once, and comes back evenly."""
    if not settings.API_RATE:
        return 0
    now = time.time()
    with _lock:
        # No debt outlasts a period, even if the clock is set back.
        debt = min(max(_full_at.get(token.hash, now) - now, 0), PERIOD)
        after: float = debt + PERIOD / settings.API_RATE
        _full_at[token.hash] = now + (after if after <= PERIOD else debt)
    return max(after - PERIOD, 0)

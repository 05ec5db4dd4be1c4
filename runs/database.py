"""Sit out a restart or a failover of the database."""

import logging
import time
from contextlib import suppress

from django.db import InterfaceError, OperationalError, connection

logger = logging.getLogger(__name__)

ERRORS = (OperationalError, InterfaceError)
PATIENCE = 180  # seconds
RETRY_SECONDS = 0.5


def is_away() -> bool:
    """Whether one of ERRORS meant an outage, and not a full disk or a lock that was refused."""
    return connection.vendor != "sqlite" and not connection.is_usable()


def wait_for_return() -> bool:
    logger.warning("The database is away. Waiting for up to %d seconds.", PATIENCE)
    deadline = time.monotonic() + PATIENCE
    while is_away() and time.monotonic() < deadline:
        time.sleep(RETRY_SECONDS)
        with suppress(*ERRORS):
            connection.close()
            connection.ensure_connection()
    return not is_away()

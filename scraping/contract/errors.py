"""Why a read went wrong, in categories that the broker and the operator can act on."""

from enum import StrEnum

from pydantic import BaseModel


class Category(StrEnum):
    CONNECTION = "connection"
    TIMEOUT = "timeout"
    SERVER_ERROR = "server_error"
    RATE_LIMITED = "rate_limited"
    BLOCKED = "blocked"
    ROBOTS = "robots"
    NOT_PERMITTED = "not_permitted"
    TOO_LARGE = "too_large"
    BAD_RESPONSE = "bad_response"
    MISSING_BOARD = "missing_board"
    INCOMPLETE = "incomplete"
    GONE = "gone"
    UNLISTED = "unlisted"
    NOT_A_JOB = "not_a_job"
    BAD_JOB = "bad_job"
    NEEDS_SETUP = "needs_setup"
    LEASE_EXPIRED = "lease_expired"
    INTERNAL = "internal"


# Asking again at once may help. A timeout is left out: it has used up the task's time.
TRANSIENT = frozenset({Category.CONNECTION, Category.SERVER_ERROR, Category.BAD_RESPONSE})


class Problem(BaseModel):
    category: Category
    message: str


class ScrapeError(Exception):
    def __init__(self, category: Category, message: str) -> None:
        super().__init__(message)
        self.category = category

    @property
    def problem(self) -> Problem:
        # Messages quote scraped text, which may hold what a database or a terminal cannot.
        printable = "".join(c if c.isprintable() else " " for c in str(self)[:500])
        return Problem(category=self.category, message=printable)

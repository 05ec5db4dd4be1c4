"""Each kind of error in plain words, and what an operator can do about it."""

from typing import NamedTuple

from scraping.contract.errors import Category


class Advice(NamedTuple):
    meaning: str
    remedy: str


ADVICE: dict[str, Advice] = {
    Category.CONNECTION: Advice(
        "The site could not be reached.",
        "Check that the address opens in a browser. It is tried again by itself.",
    ),
    Category.TIMEOUT: Advice(
        "The site took too long to answer.",
        "Wait for the next try. If it lasts, lower the page limit.",
    ),
    Category.SERVER_ERROR: Advice(
        "The site has a fault of its own.",
        "Nothing to do: it is tried again, and no ad closes meanwhile.",
    ),
    Category.RATE_LIMITED: Advice(
        "The site asked us to slow down.",
        "It gets the rest that it asked for. If this repeats, read it less often.",
    ),
    Category.BLOCKED: Advice(
        "The site turned us away.",
        "Switch to the employer's job board if it has one, or ask the employer for access.",
    ),
    Category.ROBOTS: Advice(
        "The site's robots.txt forbids this page.",
        "Switch to a board or feed that may be read, or pause the source.",
    ),
    Category.NOT_PERMITTED: Advice(
        "JobCache may not read this.",
        "Record your permission on the overview, or name a private host in JOBCACHE_ALLOW_HOSTS.",
    ),
    Category.TOO_LARGE: Advice(
        "The answer was larger than the limit.",
        "Switch to an address that lists fewer jobs at a time.",
    ),
    Category.BAD_RESPONSE: Advice(
        "The answer was not a job list.",
        "Open the address. If the site has moved or changed its vendor, switch the source.",
    ),
    Category.MISSING_BOARD: Advice(
        "The board was not found.",
        "Check its spelling. If the employer has moved, switch to the new address.",
    ),
    Category.INCOMPLETE: Advice(
        "Only a part of the list was read.",
        "No ad closes for that. Raise the page limit if it was reached, or rerun.",
    ),
    Category.GONE: Advice(
        "A page no longer exists.",
        "Nothing to do for a single job: its ad closes once that is confirmed.",
    ),
    Category.UNLISTED: Advice(
        "The employer does not list this job publicly.",
        "Nothing to do: it stays out of the shared set.",
    ),
    Category.NOT_A_JOB: Advice(
        "A link did not lead to a job ad.",
        "If there are many, set a selector that matches only the job links.",
    ),
    Category.BAD_JOB: Advice(
        "A job could not be understood.",
        "The other jobs are stored. If it lasts, report the job's address as a bug.",
    ),
    Category.NEEDS_SETUP: Advice(
        "This source needs something that is not set up.",
        "Add what the message names, then rerun.",
    ),
    Category.LEASE_EXPIRED: Advice(
        "A worker stopped in the middle of a task.",
        "The task is queued again. If this repeats, check the machine's memory and the log.",
    ),
    Category.INTERNAL: Advice(
        "JobCache itself failed.",
        "Report it as a bug, with the traceback from the log.",
    ),
}

HELD = Advice(
    "Most of its jobs vanished at once.",
    "Open the board. If they are really gone, confirm the drop; if it has moved, switch.",
)

"""Which executors a task may use, and what it has learnt of them."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from scraping.contract.errors import Problem
from scraping.contract.model import Model

LISTING = ""  # stands in for a job id where a listing is handed over
BLOCKS_BEFORE_CLOUD = 2
MODEL_FAILURES = 3  # in one task: one excerpt that is refused must not hold up the others
Seconds = Annotated[float, Field(ge=0, le=25 * 3600)]


class Route(StrEnum):
    """The executors beyond plain HTTP, cheapest first."""

    BROWSER = "browser"
    LOCAL = "firecrawl-local"
    CLOUD = "firecrawl-cloud"
    JINA = "jina"
    MODEL = "model"
    EMBEDDER = "embedder"


# Services that limit or bill the whole installation, with the seconds between two calls. Each is
# a rate key, so one lease at a time calls it, and that lease knows exactly what it may spend.
METERED = {Route.CLOUD: 6.1, Route.JINA: 3.1, Route.MODEL: 0.0, Route.EMBEDDER: 0.0}


def rate_key_of(route: Route) -> str:
    return f"service:{route}"


class Routing(Model):
    routes: set[Route] = Field(default_factory=set)  # all that this task may use
    closed: dict[Route, Problem] = Field(default_factory=dict)  # set up, but not to be used now
    elsewhere: set[Route] = Field(default_factory=set)  # another device has them: hand it over
    held: Route | None = None  # the metered service whose rate key the lease holds
    site_rests: bool = False  # it asked for a rest, or was stopped, since the handover
    credits: int = 0
    tokens: int = 0
    local_blocks: dict[str, int] = Field(default_factory=dict)  # by host, in a row
    prefer_cloud: set[str] = Field(default_factory=set)  # hosts


class Pause(Model):
    seconds: Seconds
    problem: Problem


class RoutingReport(Model):
    handovers: dict[str, Route] = Field(default_factory=dict)  # by job id, or LISTING
    rest: Seconds = 0  # which the held service asked for
    pauses: dict[Route, Pause] = Field(default_factory=dict)
    local_blocks: dict[str, Annotated[int, Field(ge=0, le=10**6)]] = Field(default_factory=dict)

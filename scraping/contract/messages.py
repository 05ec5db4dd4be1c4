"""What the broker hands an executor, and what comes back. Both are plain JSON on the wire."""

from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field

from scraping.contract.errors import Problem
from scraping.contract.hashing import digest
from scraping.contract.model import Model
from scraping.contract.routing import Route, Routing, RoutingReport
from scraping.contract.vocabulary import Fields, Link

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Stage = Literal["listing", "detail"]


class Kind(StrEnum):
    DISCOVER = "discover"
    FETCH_DETAIL = "fetch_detail"
    PARSE = "parse"
    PREVIEW = "preview"
    SCOUT = "scout"
    ANNOTATE = "annotate"
    EMBED = "embed"
    VERIFY = "verify"  # an executor gets it as one of the first two
    CONTRIBUTE = "contribute"  # its caller has read it already


class Verdict(StrEnum):
    COMPLETE = "complete"
    PARTIAL = "partial"
    FAILED = "failed"


class Board(Model):
    """Somewhere that lists jobs. Its URL is the one form that its family gives it."""

    family: str
    key: str
    url: str
    config: dict[str, Any] = Field(default_factory=dict)


class JobRef(Model):
    """One job, with all that its family needs to fetch it."""

    board: Board
    identity_url: Link  # already canonical: see scraping.identity
    url: Link  # the public one, as found
    external_id: Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")] = ""

    @cached_property
    def id(self) -> str:
        return digest(self.identity_url)


class Request(Model):
    url: str
    body: Any = None  # sent as a POST: bytes as they are, all else as JSON
    headers: dict[str, str] = Field(default_factory=dict)
    allow: tuple[int, ...] = ()  # statuses to hand back as they are, redirects among them
    chain: str = ""  # tells runs of pages apart, where a listing is split by facet or language
    state: dict[str, Any] = Field(default_factory=dict)  # the adapter's own notes
    needs: Route | None = None  # without that executor, the request is left out

    @property
    def key(self) -> str:
        return digest(self.model_dump_json(include={"url", "body"}))


class CacheEntry(Model):
    etag: str = ""
    last_modified: str = ""
    body_hash: str = ""
    data: Any = None  # what was read from the body
    seconds: int = 30 * 24 * 3600


class Part(Model):
    """A chain of pages that states a total of its own, and has not reached it yet."""

    total: int
    listed: set[str] = Field(default_factory=set)
    left_out: int = 0


class Progress(Model):
    """How far a listing has come. It travels from one task of a Read to the next."""

    pending: list[Request] = Field(default_factory=list)
    asked: set[str] = Field(default_factory=set)  # keys of requests made
    pages: set[str] = Field(default_factory=set)  # hashes of each page's jobs, to notice repeats
    listed: set[str] = Field(default_factory=set)  # job ids
    left_out: int = 0  # items that count towards the total, but are not for the shared set
    total: int | None = None
    parts: dict[str, Part] = Field(default_factory=dict)  # by chain
    is_window: bool = False  # only recent jobs were asked for, so no job is missed
    gaps: list[Problem] = Field(default_factory=list)  # why the listing is not whole
    notes: list[Problem] = Field(default_factory=list)  # worth showing, yet no job is missing
    boards: list[Board] | None = None  # embedded in its pages; none if not looked for
    is_partial: bool = False  # a page has said that jobs may be missing
    capped: bool = False  # stopped on purpose, at a page limit or the end of a window
    doubtful: bool = False  # the board may not exist at all


class StoredPayload(Model):
    job: JobRef
    family: str
    stage: Stage
    source_id: int | None
    fetched_at: AwareDatetime
    digest: Digest
    raw: Any


class Excerpt(Model):
    """The lines of an ad that a model is shown, and the fields that it is asked for."""

    text: str
    fields: list[str]


class ModelAnswer(Model):
    answer: dict[str, Any]
    tokens: Annotated[int, Field(ge=0, lt=10**8)]


class Message(Model):
    kind: Kind
    spacing: float  # seconds between two requests
    seconds: float = 10  # no new page or job is begun after this long
    board: Board | None = None
    token: str = Field("", repr=False)  # a message that has one stays on local workers
    max_pages: int | None = None
    since: AwareDatetime | None = None  # the jobs published since then would do
    needs_rendering: bool = False
    is_import: bool = False  # its URL is private until it proves public, so it stays local too
    permitted: list[str] = Field(default_factory=list)  # of the families that need permission
    progress: Progress | None = None
    jobs: list[JobRef] = Field(default_factory=list)
    payloads: list[StoredPayload] = Field(default_factory=list)
    known: dict[str, str] = Field(default_factory=dict)  # job id: fingerprint
    cache: dict[str, CacheEntry] = Field(default_factory=dict)
    robots: dict[str, CacheEntry] = Field(default_factory=dict)  # by origin
    answers: dict[str, CacheEntry] = Field(default_factory=dict)  # that were paid for
    excerpts: dict[str, Excerpt] = Field(default_factory=dict)  # by input hash
    texts: dict[str, str] = Field(default_factory=dict)  # to embed, by chunk key
    routing: Routing = Field(default_factory=Routing)


class Observation(Model):
    """One ad: a job in one language."""

    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
    url: Link
    fields: Fields


class Reading(Model):
    """All that one payload says of one job."""

    job: JobRef
    family: str
    stage: Stage
    parser: int
    payload: Digest
    fetched_at: AwareDatetime
    route: str
    credits: Annotated[int, Field(ge=0, lt=10**4)] = 0  # that its fetch has cost
    teaser: bool = False
    lacks_translations: bool = False
    aliases: list[Link] = Field(default_factory=list, max_length=50)
    translations: list[Link] = Field(default_factory=list, max_length=50)  # by hreflang
    requisition: Annotated[str, Field(pattern=r"^([0-9a-f]{32})?$")] = ""  # a digest of it
    observations: list[Observation] = Field(min_length=1, max_length=50)


class Sighting(Model):
    """A listed job that is new or has changed."""

    job: JobRef
    fingerprint: str  # empty if the job could not be parsed, so that it is tried again
    reading: Reading | None = None
    needs_detail: bool = False


class Outcome(Model):
    """What came of one job that the task was given. With nothing set, it is unchanged."""

    job_id: Digest
    reading: Reading | None = None
    moved_to: JobRef | None = None  # to be read there, under that board's rate key
    problem: Problem | None = None


class Cost(Model):
    requests: int = 0
    bytes: int = 0
    latency_ms: int = 0
    credits: int = 0
    tokens: int = 0


class Result(Model):
    sightings: list[Sighting] = Field(default_factory=list)
    progress: Progress | None = None
    verdict: Verdict | None = None  # none while a listing goes on
    boards: list[Board] | None = None  # embedded in the pages read; none if not looked for
    outcomes: list[Outcome] = Field(default_factory=list)
    problem: Problem | None = None  # what ended the task early
    cache: dict[str, CacheEntry] = Field(default_factory=dict)
    robots: dict[str, CacheEntry] = Field(default_factory=dict)
    answers: dict[str, CacheEntry] = Field(default_factory=dict)
    annotations: dict[Digest, ModelAnswer] = Field(default_factory=dict)
    vectors: dict[Digest, bytes] = Field(default_factory=dict)  # by chunk key
    routing: RoutingReport = Field(default_factory=RoutingReport)
    bundle: bytes = b""
    cost: Cost = Field(default_factory=Cost)
    route: str = ""
    crawl_delay: float = 0  # the site's own wish for spacing
    cool_down: float = 0  # seconds for which the rate key must rest

    def as_failure(self, problem: Problem) -> "Result":
        """Without what was read, but with its cost and all that the host has asked for."""
        return Result(
            problem=problem, cost=self.cost, crawl_delay=self.crawl_delay, cool_down=self.cool_down
        )

    @property
    def readings(self) -> list[Reading]:
        found = [*(s.reading for s in self.sightings), *(o.reading for o in self.outcomes)]
        return [reading for reading in found if reading]

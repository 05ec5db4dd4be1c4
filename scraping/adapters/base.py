"""What a family has to say. Paging, completeness and errors are handled in scraping.execute."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any, ClassVar
from urllib.parse import SplitResult, urlsplit

from scraping.adapters.keys import LOCALE
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting
from scraping.urls import bare_host, web_link


class Authority(IntEnum):
    """Whose word counts when two readers disagree."""

    AGGREGATOR = 0
    PAGE = 1
    ATS = 2


@dataclass
class Page:
    """One response of a listing."""

    items: list[Any]
    total: int | None = None  # of the whole listing, where it is stated
    next: list[Request] = field(default_factory=list)
    boards: list[Board] | None = None  # embedded ones, if they were looked for
    gap: Problem | None = None  # the adapter knows that jobs are missing
    is_partial: bool = False  # jobs may be missing, and nothing has gone wrong
    note: Problem | None = None  # worth showing to the operator
    doubtful: bool = False  # an empty answer that an unknown board would give too
    repeats_at_end: bool = False  # past its last page, this listing repeats one
    part_total: int | None = None  # of the request's chain, where the listing comes in parts


@dataclass
class Entry:
    """One job in a listing. Any change to `raw` is a change to the job."""

    job: JobRef
    raw: Any = None
    parse: bool = True  # `raw` is an ad
    needs_detail: bool = False  # the ad, or more of it, comes from `fetch`
    countries: list[Any] = field(default_factory=list)  # all that it is in, if the listing says


@dataclass
class Payload:
    raw: Any
    job: JobRef | None = None  # the job's true identity, if the fetch has shown another
    route: str = "api"


class Adapter:
    family: ClassVar[str]
    label: ClassVar[str]
    version: ClassVar[int] = 1
    domains: ClassVar[tuple[str, ...]] = ()  # `detect` is asked about these and their subdomains
    search_domains: ClassVar[tuple[str, ...]] = ()  # where a web search finds its job pages
    authority: ClassVar[Authority] = Authority.ATS
    risk: ClassVar[str] = "low"
    public_api: ClassVar[bool] = False  # documented as public, so robots.txt is not asked
    lists_everything: ClassVar[bool] = True  # else no read of it is ever complete
    needs_permission: ClassVar[bool] = False
    max_pages: ClassVar[int] = 2000
    # It gives each `Posting.requisition` to one job only. Elsewhere employers reuse them.
    issues_requisitions: ClassVar[bool] = False

    def detect(self, url: SplitResult) -> Board | JobRef | None:
        return None

    def detect_on_any_host(self, url: SplitResult) -> Board | None:
        """A source that its path gives away, such as a feed. Asked if no vendor knows the URL."""
        return None

    def detect_in_page(self, url: str, html: str) -> list[Board]:
        """Boards that only a page's markers give away: a custom domain, or a widget's settings."""
        return []

    def embedded_id(self, url: SplitResult) -> str:
        """The job id in a URL that names no board, such as `?gh_jid=` on an employer's site."""
        return ""

    def check_config(self, config: dict[str, Any]) -> None:
        """Raise a ValueError that says what is wrong with a binding's config."""
        named = config.get("languages", [])
        if not (isinstance(named, list) and all(LOCALE.fullmatch(str(name)) for name in named)):
            raise ValueError('`languages` must be a list of locales, such as ["de-DE", "fr"].')

    def rate_key(self, board: Board) -> str:
        """Tenants on a vendor's domain share the vendor's limit."""
        url = urlsplit(board.url)
        return self.domain_of(url) or bare_host(url)

    def domain_of(self, url: SplitResult) -> str:
        return next((d for d in self.domains if f".{bare_host(url)}".endswith(f".{d}")), "")

    def first_page(self, board: Board) -> Request:
        return Request(url=board.url)

    def recent_page(self, board: Board, since: datetime) -> Request | None:
        """The first page of the jobs published since then, where the API can list only those."""
        return None

    def load(self, board: Board, request: Request, web: Web) -> Response:
        """Get one page of the listing. An unchanged one never reaches `discover`."""
        return web.send(request, robots=not self.public_api)

    def discover(self, board: Board, response: Response) -> Page:
        raise NotImplementedError

    def entry(self, board: Board, item: Any) -> Entry | None:
        """Identify one item of a page; none if it is not for the shared set."""
        raise NotImplementedError

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        """Get one job, or name the board to get it from. By default, look in the listing."""
        requests = [self.first_page(job.board)]
        is_whole, seen, total = True, 0, 0
        for request in requests:
            page = self._listed(job.board, request, web)
            for item in page.items:
                try:
                    if (entry := self.entry(job.board, item)) and entry.job.id == job.id:
                        return Payload(entry.raw, entry.job)
                except MALFORMED:  # it may be this very job
                    is_whole = False
            is_whole &= not (page.gap or page.is_partial)
            seen, total = seen + len(page.items), total or page.total or 0
            requests += [later for later in page.next if later not in requests]
        if not is_whole or seen < total:
            message = f"The job is not in as much of the {self.label} board as could be read."
            raise ScrapeError(Category.INCOMPLETE, message)
        raise ScrapeError(Category.GONE, f"The {self.label} board does not list this job.")

    def _listed(self, board: Board, request: Request, web: Web) -> Page:
        """A task asks for a page once, and takes a refusal for all its jobs."""
        if refusal := web.listings.get(refused := f"{request.key} refused"):
            raise refusal
        if request.key not in web.listings:
            try:
                web.listings[request.key] = self.discover(board, self.load(board, request, web))
            except ScrapeError as error:
                if error.category == Category.BLOCKED:
                    web.listings[refused] = error
                raise
        page: Page = web.listings[request.key]
        return page

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        """Pure: one Posting for each language in the payload."""
        raise NotImplementedError

    def board(self, key: str, url: str) -> Board:
        return Board(family=self.family, key=key, url=url)


# What reading a payload of the wrong shape raises. Validation errors are ValueErrors.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)


def job_ref(board: Board, identity_url: str, external_id: object, url: object = None) -> JobRef:
    return JobRef(
        board=board,
        identity_url=identity_url,
        url=web_link(url) or identity_url,
        external_id=str(external_id),
    )

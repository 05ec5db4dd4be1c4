"""The registry: every module here that defines `adapter` is a family."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from urllib.parse import SplitResult, urlsplit

from pydantic import ValidationError

from scraping.adapters.base import Adapter
from scraping.contract.messages import Board, JobRef
from scraping.urls import BadURL, bare_host, origin, plain_form, tidy_url

PAGE, SEARCH = "page", "search"


@cache
def registry() -> dict[str, Adapter]:
    modules = (
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {m.adapter.family: m.adapter for m in modules if hasattr(m, "adapter")}


@cache
def get(family: str) -> Adapter:
    """A family's module has its name, so reading one board need not load them all."""
    module = f"{__name__}.{family.replace('-', '_')}"
    if "." in family or find_spec(module) is None:
        raise KeyError(family)
    adapter: Adapter = import_module(module).adapter
    return adapter


@cache
def _by_domain() -> dict[str, Adapter]:
    return {domain: adapter for adapter in registry().values() for domain in adapter.domains}


def for_host(url: SplitResult) -> Adapter | None:
    host = bare_host(url)
    while host and host not in _by_domain():
        host = host.partition(".")[2]
    return _by_domain().get(host)


def detect(url: str) -> Board | JobRef | None:
    """The board or job of a known family that a URL names. No request is made. Raises BadURL."""
    parts = urlsplit(url)
    adapter = for_host(parts)
    with _within_limits(url):
        return adapter.detect(parts) if adapter else None


@contextmanager
def _within_limits(url: str) -> Iterator[None]:
    """A URL that is short enough may still grow past the limit when it is escaped."""
    try:
        yield
    except ValidationError as error:
        raise BadURL(f"{url[:60]!r}… cannot name a job: {error.errors()[0]['msg']}.") from None


def board_for(url: str) -> Board:
    """The source that a URL stands for: its board, or else the page itself."""
    found = detect(url)
    if isinstance(found, JobRef):
        return found.board
    parts = urlsplit(url)
    by_path = (adapter.detect_on_any_host(parts) for adapter in registry().values())
    page = Board(family=PAGE, key=plain_form(parts), url=url)
    return found or next(filter(None, by_path), page)


def source_for(pasted: str) -> Board:
    """The source that a pasted URL or `search:QUERY` stands for. Raises BadURL."""
    from scraping.adapters.search import adapter as search

    return search.board_for(pasted) or board_for(tidy_url(pasted))


def locate(url: str) -> JobRef:
    """The job that a URL stands for: at its ATS, or else as a page of its site."""
    if isinstance(found := detect(url), JobRef):
        return found
    board = Board(family=PAGE, key=bare_host(urlsplit(url)), url=origin(url))
    with _within_limits(url):
        return JobRef(board=board, identity_url=plain_form(urlsplit(url)), url=url)


def embedded_ids(url: str) -> dict[str, str]:
    """Job ids, by family, that a URL carries without naming their board."""
    parts = urlsplit(url)
    found = {family: adapter.embedded_id(parts) for family, adapter in registry().items()}
    return {family: job_id for family, job_id in found.items() if job_id}


def rate_key(board: Board) -> str:
    return get(board.family).rate_key(board)

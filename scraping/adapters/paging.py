"""Listings that are a search: paged by offset, narrowed by country, split where they are capped."""

import json
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from scraping.adapters.base import Adapter, Page
from scraping.contract.errors import Category, Problem
from scraping.contract.messages import Board, Request
from scraping.countries import Countries, country_code
from scraping.fetch.response import Response

Filters = dict[str, list[str]]  # any one of a facet's values, and all of the facets


class Value(NamedTuple):
    id: str
    label: str
    jobs: int


class Facet(NamedTuple):
    name: str
    values: list[Value]
    is_exclusive: bool = False  # no job has two of its values

    @property
    def jobs(self) -> int:
        return sum(value.jobs for value in self.values)


@dataclass
class Results:
    items: list[Any]
    total: int | None  # of this search, as stated on this page
    facets: list[Facet] = field(default_factory=list)


class Search(NamedTuple):
    """One page of one search. It travels in its request's `state`."""

    filters: Filters
    offset: int = 0
    is_part: bool = False  # else it is meant to find the whole listing
    is_narrowed: bool = False  # the country filter has been seen to
    expected: int | None = None  # by the facet that it was split from
    total: int | None = None  # as its first page stated it

    @property
    def chain(self) -> str:
        return json.dumps(self.filters, sort_keys=True) if self.filters else ""


class SearchAdapter(Adapter):
    window: ClassVar[int | None] = None  # no search serves more, and some state no more
    empty_is_doubtful: ClassVar[bool] = False  # an unknown board answers like an empty one

    def request(self, board: Board, filters: Filters, offset: int) -> Request:
        raise NotImplementedError

    def results(self, response: Response) -> Results:
        raise NotImplementedError

    def narrow(self, found: Results, countries: Countries) -> list[Filters] | None:
        """Searches that together find the jobs in these countries, or None to read them all."""
        facets = [facet for facet in found.facets if facet.jobs >= (found.total or 0)]
        for facet in filter(_names_countries, facets):
            return any_of(facet, [v for v in facet.values if not countries.exclude([v.label])])
        return None

    def first_page(self, board: Board) -> Request:
        return self.search(board, Search({}))

    def search(self, board: Board, search: Search) -> Request:
        request = self.request(board, search.filters, search.offset)
        return request.model_copy(update={"chain": search.chain, "state": search._asdict()})

    def discover(self, board: Board, response: Response) -> Page:
        search, found = Search(**response.request.state), self.results(response)
        if search.offset:
            return self._page(board, search, found, found.total)
        if found.total is None:
            raise response.unexpected("a job list without its total")
        if not (found.total or found.items or search.filters):
            return Page([], 0, doubtful=self.empty_is_doubtful)
        countries = Countries.of(board.config)
        if countries and found.total and not search.is_narrowed:
            narrowed = self.narrow(found, countries)
            if narrowed is not None:
                is_part = len(narrowed) > 1
                searches = [Search(search.filters | f, 0, is_part, True) for f in narrowed]
                return Page([], next=[self.search(board, each) for each in searches])
        search = search._replace(total=found.total, is_narrowed=True)
        if self.window and found.total >= self.window:
            return self._split(board, search, found, self.window)
        return self._page(board, search, found, found.total)

    def _page(self, board: Board, search: Search, found: Results, total: int | None) -> Page:
        page = Page(found.items, part_total=total) if search.is_part else Page(found.items, total)
        offset = search.offset + len(found.items)
        # Past its end, a search may begin again instead of coming back empty.
        if found.items and offset < (found.total or search.total or 0):
            page.next = [self.search(board, search._replace(offset=offset))]
        return page

    def _split(self, board: Board, search: Search, found: Results, window: int) -> Page:
        facets = [_within(facet, search.filters) for facet in found.facets]
        total = found.total
        if total == window:  # which may only mean "at least"
            total = search.expected or _counted(facets, window)
        page = self._page(board, search, found, total)
        if total is None:
            message = f"{self.label} lists at most {window} jobs, and does not say how many it has."
            page.gap = Problem(category=Category.INCOMPLETE, message=message)
        elif min(total, search.expected or total) <= window:  # also if its filter was ignored
            return page
        if facet := _best_for_splitting(facets, total or window, window):
            if total and facet.jobs >= total:
                page.next, page.part_total = [], None  # the parts hold its later pages
            for value in facet.values:
                filters = search.filters | {facet.name: [value.id]}
                page.next.append(self.search(board, Search(filters, 0, True, True, value.jobs)))
        return page


def any_of(facet: Facet, values: list[Value]) -> list[Filters] | None:
    if len(values) == len(facet.values):
        return None
    return [{facet.name: [value.id for value in values]}] if values else []


def facet_value(value_id: Any, label: Any, jobs: Any) -> list[Value]:
    """None or one: a facet is a help, and an odd one must not fail the listing."""
    is_sound = isinstance(value_id, str | int) and isinstance(jobs, int) and jobs > 0
    return [Value(str(value_id), str(label), jobs)] if is_sound else []


def _names_countries(facet: Facet) -> bool:
    """Tenants name their facets as they like, so it is the values that tell."""
    # A short label is no proof: IT and HR are departments.
    named = [v for v in facet.values if len(v.label) > 3 and country_code(v.label)]
    return len(named) > 0.75 * len(facet.values)


def _within(facet: Facet, filters: Filters) -> Facet:
    """A facet that is in use still counts the values that were not chosen."""
    chosen = filters.get(facet.name)
    return facet._replace(values=[v for v in facet.values if not chosen or v.id in chosen])


def _counted(facets: list[Facet], window: int) -> int | None:
    """The true size of a capped search. Where a job may count twice, the least sum is nearest."""
    beyond = [facet for facet in facets if facet.jobs > window]
    exact = [facet.jobs for facet in beyond if facet.is_exclusive]
    return max(exact) if exact else min((facet.jobs for facet in beyond), default=None)


def _best_for_splitting(facets: list[Facet], total: int, window: int) -> Facet | None:
    def drawbacks(facet: Facet) -> tuple[int, ...]:
        must_split_again = max(value.jobs for value in facet.values) > window
        return max(total - facet.jobs, 0), not facet.is_exclusive, must_split_again, facet.jobs

    return min((facet for facet in facets if len(facet.values) > 1), key=drawbacks, default=None)

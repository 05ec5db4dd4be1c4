"""Walk a listing for as long as the task has time, and report its new and changed jobs."""

import json

from scraping import adapters
from scraping.adapters.base import MALFORMED, Authority, Entry, Page
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.hashing import digest
from scraping.contract.messages import (
    Board,
    Progress,
    Request,
    Sighting,
)
from scraping.contract.routing import LISTING
from scraping.countries import Countries
from scraping.execute.progress import MAX_PROBLEMS, Summary, add_page, incomplete, verdict
from scraping.execute.reader import Evidence, Reader, malformed, parser_version
from scraping.fetch.conditional import conditional, validators
from scraping.fetch.response import Response
from scraping.fetch.services.turns import Handover, check_is_here, is_set_up
from scraping.fetch.web import Web

ENOUGH_SIGHTINGS = 1000  # for one task; its last page is always taken whole


def read_listing(web: Web, reader: Reader) -> None:
    assert web.message.board
    try:
        countries = Countries.of(web.message.board.config)
    except ScrapeError as error:
        web.result.problem = error.problem
    else:
        Listing(web.message.board, countries, web, reader).walk()


class Listing:
    def __init__(self, board: Board, countries: Countries, web: Web, reader: Reader) -> None:
        self.board, self.countries, self.web, self.reader = board, countries, web, reader
        self.message, self.result = web.message, web.result
        self.adapter = adapters.get(board.family)
        self.progress = self.message.progress or self._start()
        self.sighted: set[str] = set()

    def walk(self) -> None:
        progress = self.result.progress = self.progress
        while progress.pending:
            if len(progress.asked) >= (self.message.max_pages or self.adapter.max_pages):
                progress.capped = True
                progress.notes.append(
                    incomplete(f"Stopped at the limit of {len(progress.asked)} pages.")
                )
                break
            self._take(progress.pending.pop(0))
            if self.result.routing.handovers:
                return
            if self.result.problem:
                break
            is_full = len(self.result.sightings) >= ENOUGH_SIGHTINGS
            if progress.pending and (self.web.out_of_time or is_full):
                return
        self.result.verdict = verdict(progress, self.adapter)

    def _start(self) -> Progress:
        since = self.message.since
        if recent := since and self.adapter.recent_page(self.board, since):
            return Progress(pending=[recent], is_window=True)
        return Progress(pending=[self.adapter.first_page(self.board)])

    def _take(self, request: Request) -> None:
        is_first = not self.progress.asked
        self.progress.asked.add(request.key)
        try:
            check_is_here(self.web, request.needs)
            self._add(request, self.web.retrying(lambda: self._summary(request)))
        except Handover as handover:
            self.progress.asked.remove(request.key)
            self.progress.pending.insert(0, request)
            self.result.routing.handovers[LISTING] = handover.route
        except ScrapeError as error:
            if is_first and error.category == Category.GONE:
                missing = f"{self.adapter.label} '{self.board.key}' was not found: {error}"
                error = ScrapeError(Category.MISSING_BOARD, missing)
            self.progress.gaps.append(error.problem)
            # One dead page need not end a listing that has others, but a host in trouble does.
            if is_first or error.category not in (Category.GONE, Category.ROBOTS):
                self.result.problem = error.problem

    def _add(self, request: Request, page: Summary) -> None:
        onward = [r for r in page.next if not r.needs or is_set_up(self.web, r.needs)]
        if add_page(self.progress, request.chain, page, onward) and page.boards is not None:
            self.result.boards = self.progress.boards

    def _summary(self, request: Request) -> Summary:
        key = digest(f"{request.key} {parser_version(self.adapter)}")
        cached = self.message.cache.get(key)
        # A cached page stands for its jobs only while the store still knows them.
        if cached and not all(job in self.message.known for job in cached.data["jobs"]):
            cached = None
        response = self.adapter.load(self.board, conditional(request, cached), self.web)
        self.result.route = self._route(response)
        # The same bytes lead to other pages when the adapter's notes, such as a total, differ.
        body_hash = digest(f"{digest(response.body)} {json.dumps(request.state, sort_keys=True)}")
        if cached and (response.status == 304 or body_hash == cached.body_hash):
            return Summary.model_validate(cached.data)
        try:
            page = self.adapter.discover(self.board, response)
        except MALFORMED as error:
            raise response.unexpected(f"a job list of an unknown shape ({error})") from error
        summary = self._summarise(page, response)
        self.result.cache[key] = validators(
            response,
            body_hash,
            summary.model_dump(mode="json", exclude_defaults=True) | {"jobs": summary.jobs},
        )
        return summary

    def _summarise(self, page: Page, response: Response) -> Summary:
        summary = Summary(
            total=page.total,
            part_total=page.part_total,
            next=page.next,
            gaps=[page.gap] if page.gap else [],
            notes=[page.note] if page.note else [],
            boards=page.boards,
            is_partial=page.is_partial,
            doubtful=page.doubtful,
            repeats_at_end=page.repeats_at_end,
        )
        for position, item in enumerate(page.items, 1):
            try:
                entry = self.adapter.entry(self.board, item)
            except MALFORMED as error:
                # Nobody can say which job this was, so none may be presumed gone.
                summary.gaps.append(_bad_job(f"Job {position} of a page", error))
                continue
            if entry is None:
                summary.left_out += 1
                continue
            summary.jobs.append(entry.job.id)
            if problem := self._sight(entry, response):
                summary.notes.append(problem)
        del summary.gaps[MAX_PROBLEMS:], summary.notes[MAX_PROBLEMS:]
        return summary

    def _sight(self, entry: Entry, response: Response) -> Problem | None:
        job = entry.job
        if job.id in self.sighted or job.id in self.progress.listed:
            return None
        self.sighted.add(job.id)
        evidence = Evidence(entry.raw, "listing", response.fetched_at, self._route(response))
        if self.message.known.get(job.id) == evidence.digest:
            return None
        needs_detail = entry.needs_detail and not self.countries.exclude(entry.countries)
        sighting = Sighting(job=job, fingerprint=evidence.digest, needs_detail=needs_detail)
        self.result.sightings.append(sighting)
        try:
            if entry.parse:
                sighting.reading = self.reader.read(self.adapter, job, evidence)
        except ScrapeError as error:
            sighting.fingerprint = ""
            return _bad_job(f"Job {job.external_id or job.url}", error)
        return None

    def _route(self, response: Response) -> str:
        is_api = response.route == "http" and self.adapter.authority == Authority.ATS
        return "api" if is_api else response.route


def _bad_job(which: str, error: Exception) -> Problem:
    return ScrapeError(Category.BAD_JOB, f"{which} could not be read. {malformed(error)}").problem

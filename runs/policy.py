"""A result may speak only of what its task was sent to read."""

from runs.models import Task
from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.messages import Board, JobRef, Kind, Reading, Result
from scraping.urls import site


class Refused(Exception):
    """The result was not stored."""


def check_scope(task: Task, result: Result, asked: dict[str, JobRef]) -> None:
    if task.kind in (Kind.PREVIEW, Kind.SCOUT):  # nothing of these is stored as an ad
        return
    if task.kind == Kind.PARSE:  # only readings of its own payloads are applied
        return
    if task.step == Kind.DISCOVER:
        assert task.source
        _check_listing(task.source.board, result)
        return
    if result.sightings or result.progress:
        raise Refused("A task for single jobs cannot list any.")
    for outcome in result.outcomes:
        if outcome.job_id not in asked:
            raise Refused(f"The task was not given job {outcome.job_id}.")
        board = asked[outcome.job_id].board
        if reading := outcome.reading:
            _check_reading(reading, board, is_asked=reading.job.id == outcome.job_id)


def _check_listing(board: Board, result: Result) -> None:
    if result.outcomes:
        raise Refused("A listing task was given no single jobs.")
    adapter = adapters.get(board.family)
    for sighting in result.sightings:
        job, reading = sighting.job, sighting.reading
        if not result.progress or job.id not in result.progress.listed:
            raise Refused(f"{job.identity_url} is not in the listing.")
        if reading and reading.job.id != job.id:
            raise Refused(f"The reading of {job.identity_url} is of another job.")
        # An aggregator speaks of other sites' jobs, and its word counts least for it.
        if reading:
            _check_reading(reading, board, is_asked=adapter.authority == Authority.AGGREGATOR)
        elif job.board.family == board.family and adapter.authority == Authority.ATS:
            _check_on_board(job, board)


def _check_reading(reading: Reading, board: Board, *, is_asked: bool) -> None:
    if reading.family != board.family:
        raise Refused(f"A {board.family} task cannot speak for {reading.family}.")
    if not is_asked:
        _check_on_board(reading.job, board)


def _check_on_board(job: JobRef, board: Board) -> None:
    if job.identity_url.startswith(f"{board.url}/") and adapters.get(board.family).domains:
        return
    found = adapters.detect(job.identity_url)
    if isinstance(found, JobRef) and found.board.family == board.family:
        is_inside = found.board.key == board.key or not found.board.key
    else:
        is_inside = found is None and site(job.identity_url) == site(board.url)
    if not is_inside:
        raise Refused(f"{job.identity_url} lies outside {board.url}.")

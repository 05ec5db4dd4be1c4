"""What the server takes from a device. All else it leaves out, or reads again itself."""

from datetime import datetime
from typing import Any, cast
from urllib.parse import urlsplit

from django.conf import settings

from observations.cells import GAP_FILLERS
from observations.merging import Identities
from observations.models import Job
from observations.outcomes import VERDICTS
from runs.broker import SHORT_REST
from runs.listings import is_continued
from runs.models import Lease, Task
from runs.policy import Refused
from runs.trust.testimony import DATES
from scraping import adapters
from scraping.contract.errors import Problem, ScrapeError
from scraping.contract.messages import Board, Cost, JobRef, Kind, Result, Verdict
from scraping.contract.routing import Route, RoutingReport
from scraping.fetch.web import MAX_CRAWL_DELAY, MAX_ROBOTS_BYTES, ROBOTS_SECONDS
from scraping.urls import host_of, site

LONGEST_REST = 24 * 3600
LARGEST_COUNT = 10**9


def tamed(result: Result) -> Result:
    """A device's result without claims on the server's executors or money, its figures bounded."""
    cost = result.cost
    for reading in result.readings:
        reading.credits, reading.route = 0, _route(reading.route)
    for outcome in result.outcomes:
        outcome.problem = outcome.problem and _printable(outcome.problem)
    if progress := result.progress:
        progress.gaps = [_printable(gap) for gap in progress.gaps]
        progress.notes = [_printable(note) for note in progress.notes]
    return Result(
        sightings=result.sightings,
        progress=progress,
        verdict=result.verdict,
        boards=result.boards,
        outcomes=result.outcomes,
        problem=result.problem and _printable(result.problem),
        cache=result.cache,
        robots=result.robots,
        vectors=result.vectors,
        routing=RoutingReport(handovers=result.routing.handovers),
        cost=Cost(
            requests=int(_within(cost.requests, LARGEST_COUNT)),
            bytes=int(_within(cost.bytes, LARGEST_COUNT)),
            latency_ms=int(_within(cost.latency_ms, LARGEST_COUNT)),
        ),
        route=_route(result.route),
        crawl_delay=_within(result.crawl_delay, MAX_CRAWL_DELAY),
        cool_down=_within(result.cool_down, LONGEST_REST),
    )


def keep_own_robots(task: Task, result: Result) -> None:
    """A device speaks for the robots.txt of its task's host, and for no other."""
    result.robots = {
        origin: entry.model_copy(update={"seconds": ROBOTS_SECONDS})
        for origin, entry in result.robots.items()
        if f".{host_of(origin)}".endswith(f".{task.rate_key_id}")
        and isinstance(entry.data, str)
        and len(entry.data) <= MAX_ROBOTS_BYTES
    }


def check_readings(task: Task, result: Result) -> None:
    """Refuse what no executor makes, since the server's next reading could not put it right."""
    stage = "listing" if task.step == Kind.DISCOVER else "detail"
    for reading in result.readings:
        said = [cast(dict[str, Any], observation.fields) for observation in reading.observations]
        if reading.stage != stage or not all(map(_is_sound, said)):
            raise Refused(f"The reading of {reading.job.identity_url} is malformed.")


def _is_sound(fields: dict[str, Any]) -> bool:
    try:
        for name in fields.keys() & DATES:
            datetime.fromisoformat(fields[name]["cell"])
    except ValueError:
        return False
    is_read = all(claim["method"] not in GAP_FILLERS for claim in fields.values())
    text = fields["description"]["cell"] if "description" in fields else ""
    return is_read and "title" in fields and "\0" not in text


def needs_of(lease: Lease, result: Result, asked: dict[str, JobRef], *, is_stored: bool) -> str:
    """Who must do the task again; nobody if the result will do."""
    task = lease.task
    is_stored &= task.kind != Kind.VERIFY
    if set(result.routing.handovers.values()) == {Route.BROWSER} and _only_devices_render(task):
        return Task.Needs.BROWSER
    if result.routing.handovers or _has_failed(result) or _gets_nowhere(lease, result):
        return Task.Needs.SERVER
    return Task.Needs.SERVER if is_stored and _reaches_beyond(task, result, asked) else ""


def _only_devices_render(task: Task) -> bool:
    return Route.BROWSER not in settings.EXECUTORS and task.needs in ("", Task.Needs.TRUST)


def _has_failed(result: Result) -> bool:
    """That may be the device's fault, so it is never held against a source or a job."""
    problems = (outcome.problem for outcome in result.outcomes if outcome.problem)
    return bool(
        result.problem
        or result.verdict == Verdict.FAILED
        or result.cool_down > SHORT_REST  # nobody could verify it meanwhile
        or any(problem.category not in VERDICTS for problem in problems)
    )


def _gets_nowhere(lease: Lease, result: Result) -> bool:
    """The task would come back to the device, again and again."""
    task, progress = lease.task, result.progress
    if task.step != Kind.DISCOVER:
        return task.step == Kind.FETCH_DETAIL and not result.outcomes
    if not (progress and task.source):
        return True
    before = len(task.input["progress"]["asked"]) if is_continued(lease) else 0
    most = task.source.binding.max_pages or adapters.get(task.source.family_id).max_pages
    return result.verdict is None and not before < len(progress.asked) <= most


def _reaches_beyond(task: Task, result: Result, asked: dict[str, JobRef]) -> bool:
    """An honest read may lead to other boards, or show two jobs to be one. The server does that."""
    if any(outcome.moved_to for outcome in result.outcomes) or _names_new_boards(task, result):
        return True
    board = task.source.board if task.source else None
    pairs = [(sighting.job, board) for sighting in result.sightings]
    pairs += [(s.reading.job, board) for s in result.sightings if s.reading]
    for outcome in result.outcomes:
        if reading := outcome.reading:
            if reading.job.id != outcome.job_id:
                return True
            pairs.append((reading.job, asked[outcome.job_id].board))
    if not all(board and _is_own(job, board) for job, board in pairs):
        return True
    readings, refs = result.readings, [job for job, _ in pairs]
    for reading in readings:
        own = {site(reading.job.url), site(reading.job.identity_url)}
        if any(site(url) not in own for url in reading.translations):
            return True
    others = Identities(refs, readings).job_ids - {ref.id for ref in refs}
    return Job.objects.filter(id__in=others, merged_into=None).exists()


def _names_new_boards(task: Task, result: Result) -> bool:
    """They would be suggested to the operator, or even switched to."""
    boards = (result.progress and result.progress.boards) or []
    if not (boards and task.source):
        return False
    suggested = [suggestion.board for suggestion in task.source.suggestions.all()]
    return any(board not in suggested for board in boards)


def _is_own(job: JobRef, board: Board) -> bool:
    if job.board.family != adapters.PAGE:
        return (job.board.family, job.board.key, job.board.url) == (
            board.family,
            board.key,
            board.url,
        )
    urls = (job.url, job.identity_url, job.board.url)
    return all(site(u) == site(board.url) and not adapters.for_host(urlsplit(u)) for u in urls)


def _within(figure: float, most: float) -> float:
    return min(figure, most) if figure > 0 else 0  # which is also where NaN goes


def _route(name: str) -> str:
    return name if name in ("api", "http", "browser", "embedder") else ""


def _printable(problem: Problem) -> Problem:
    return ScrapeError(problem.category, problem.message).problem

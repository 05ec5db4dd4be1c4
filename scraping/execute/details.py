"""Read single jobs: from the web, or again from their stored payloads."""

from datetime import UTC, datetime
from functools import partial

from scraping import adapters
from scraping.adapters.base import MALFORMED
from scraping.adapters.optional import is_host_trouble
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import JobRef, Outcome
from scraping.execute.reader import Evidence, Reader, malformed, parse
from scraping.fetch.services.turns import Handover
from scraping.fetch.web import Web


def read_details(web: Web, reader: Reader) -> None:
    result = web.result
    for job in web.message.jobs:
        try:
            result.outcomes.append(web.retrying(partial(_read_job, job, web, reader)))
        except Handover as handover:
            result.routing.handovers[job.id] = handover.route
        except ScrapeError as error:
            result.outcomes.append(Outcome(job_id=job.id, problem=error.problem))
            if is_host_trouble(error, web):  # the rest of the batch waits
                result.problem = error.problem
                return
        if web.out_of_time:
            return


def _read_job(job: JobRef, web: Web, reader: Reader) -> Outcome:
    adapter, credits = adapters.get(job.board.family), web.result.cost.credits
    try:
        payload = adapter.fetch(job, web)
    except MALFORMED as error:
        raise ScrapeError(Category.BAD_JOB, malformed(error)) from error
    if isinstance(payload, JobRef):
        return Outcome(job_id=job.id, moved_to=payload)
    web.result.route = payload.route
    evidence = Evidence(payload.raw, "detail", datetime.now(UTC), payload.route)
    if web.message.known.get(job.id) == evidence.digest:
        return Outcome(job_id=job.id)
    reading = reader.read(adapter, payload.job or job, evidence)
    reading.credits = web.result.cost.credits - credits
    return Outcome(job_id=job.id, reading=reading)


def replay(web: Web, reader: Reader) -> None:
    web.result.route = "replay"
    for stored in web.message.payloads:
        outcome = Outcome(job_id=stored.job.id)
        evidence = Evidence(stored.raw, stored.stage, stored.fetched_at, "replay")
        try:
            outcome.reading = parse(adapters.get(stored.family), stored.job, evidence)
        except ScrapeError as error:
            outcome.problem = error.problem
        web.result.outcomes.append(outcome)

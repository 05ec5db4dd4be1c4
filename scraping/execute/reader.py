"""From one job's raw payload to its Reading."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from scraping import normalize
from scraping.adapters.base import MALFORMED, Adapter
from scraping.contract.bundles import encode_payload
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.hashing import digest
from scraping.contract.messages import JobRef, Observation, Reading, Stage
from scraping.urls import web_link


def parser_version(adapter: Adapter) -> int:
    """It grows whenever the adapter or the normaliser changes."""
    return adapter.version + normalize.VERSION


def malformed(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    if isinstance(error, KeyError):
        return f"It has no {error}."
    return str(error) if isinstance(error, ScrapeError) else f"Unexpected data: {error}."


@dataclass
class Evidence:
    raw: Any
    stage: Stage
    fetched_at: datetime
    route: str

    @cached_property
    def body(self) -> bytes:
        return encode_payload(self.raw)

    @cached_property
    def digest(self) -> str:
        return digest(self.body)


class Reader:
    """Parses payloads, and keeps those that gave an ad for the task's bundle."""

    def __init__(self) -> None:
        self.payloads: dict[str, bytes] = {}

    def read(self, adapter: Adapter, job: JobRef, evidence: Evidence) -> Reading:
        reading = parse(adapter, job, evidence)
        self.payloads[evidence.digest] = evidence.body
        return reading


def parse(adapter: Adapter, job: JobRef, evidence: Evidence) -> Reading:
    from scraping.normalize.observe import observe  # an unchanged read never needs the rules

    try:
        postings = adapter.parse(job, evidence.raw)
        by_language: dict[str, Observation] = {}
        for posting in postings:
            observation = observe(posting, job, evidence.fetched_at)
            by_language.setdefault(observation.language, observation)
        return Reading(
            job=job,
            family=adapter.family,
            stage=evidence.stage,
            parser=parser_version(adapter),
            payload=evidence.digest,
            fetched_at=evidence.fetched_at,
            route=evidence.route,
            teaser=any(posting.teaser for posting in postings),
            lacks_translations=any(posting.lacks_translations for posting in postings),
            aliases=[url for posting in postings for url in map(web_link, posting.aliases) if url],
            translations=[url for p in postings for url in map(web_link, p.translations) if url],
            requisition=next((digest(str(p.requisition)) for p in postings if p.requisition), ""),
            observations=list(by_language.values()),
        )
    except MALFORMED as error:
        raise ScrapeError(Category.BAD_JOB, malformed(error)) from error

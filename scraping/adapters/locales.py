"""Vendors that serve a job under one id in each locale, whether or not it is translated.

A payload holds the job as the site gives it unasked, and in `translations` each other text.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from httpx import Headers

from scraping.adapters.base import MALFORMED
from scraping.adapters.keys import LOCALE
from scraping.adapters.optional import is_host_trouble
from scraping.adapters.payloads import each
from scraping.contract.errors import Category, Problem, ScrapeError
from scraping.contract.messages import Board, CacheEntry, Request
from scraping.countries import country_code
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Posting
from scraping.normalize.text import html_to_text

Record = dict[str, Any]
T = TypeVar("T")

OUR_KEYS = ("locale", "translations", "lacks_translations")
MAX_LOCALES = 8
# A job costs a request for each language, so only those are asked for in which it may be written.
SPOKEN = {
    "CH": ("de", "fr", "it"),
    "DE": ("de",),
    "AT": ("de",),
    "LI": ("de",),
    "FR": ("fr",),
    "IT": ("it",),
    "BE": ("fr", "nl"),
    "LU": ("fr", "de"),
}
UNPUBLISHED = (Category.GONE, Category.NOT_A_JOB, Category.ROBOTS)
# The key of a source's cache entry.
USEFUL = "useful locales"


def chosen(board: Board) -> list[str] | None:
    """The binding's `languages`, which replace the family's own choice."""
    named = board.config.get("languages")
    return [str(n) for n in named if LOCALE.fullmatch(str(n))] if isinstance(named, list) else None


def likely_languages(posting: Posting) -> list[str]:
    """English and those of the job's country, but not the one that it is in."""
    from scraping.normalize.ad import Ad
    from scraping.normalize.language import detect_language

    ad = Ad(posting, None)
    spoken = (SPOKEN.get(country_code(place.country), ()) for place in posting.places)
    return sorted({"en"}.union(*spoken) - {detect_language(ad.title, ad.body)})


def postings(raw: Record, read: Callable[[Record], Posting]) -> list[Posting]:
    found = [read(version) for version in (raw, *each(raw, "translations"))]
    found[0].lacks_translations = "lacks_translations" in raw
    return [found[0], *(posting for posting in found[1:] if posting.title)]


@dataclass
class Records:
    """A board that serves each job on its own, at a request for each locale."""

    board: Board
    web: Web
    text_of: Callable[[Record], Any]
    offered: Callable[[], Iterable[str]]
    read: Callable[[str], Record]

    def join(self, record: Record) -> Record:
        """If a request fails, the job is stored without it, and no ad is withdrawn."""
        named = chosen(self.board)
        try:
            for locale in self.offered() if named is None else named:
                if version := _if_published(self.read, locale):
                    _add(record, version | {"locale": locale}, self.text_of)
        except (ScrapeError, *MALFORMED) as error:
            if isinstance(error, ScrapeError) and is_host_trouble(error, self.web):
                raise
            record["lacks_translations"] = True
        return record


@dataclass
class Feeds:
    """A board with a feed for each locale. A job may be in any of them, or in several."""

    board: Board
    web: Web
    id_of: Callable[[Record], Any]
    text_of: Callable[[Record], Any]
    offered: Callable[[], list[str]]
    read: Callable[[str], list[Record]]

    def join(self, own: list[Record], is_last: bool = True) -> tuple[list[Record], Problem | None]:
        """One page of the default feed, translated. The last one gains the jobs that it lacks."""
        jobs: dict[Any, Record] = {}
        for position, record in enumerate(own):
            self._take(jobs, self.id_of(record) or position, record)
        known, useful, gap = set(jobs), [], None
        try:
            for locale in self._locales():
                records = [r | {"locale": locale} for r in self._feed(locale) if self.id_of(r)]
                if sum(self._take(jobs, self.id_of(record), record) for record in records):
                    useful.append(locale)
        except ScrapeError as error:
            if is_host_trouble(error, self.web):
                raise
            gap = error.problem
            for job in jobs.values():
                job["lacks_translations"] = True
        else:
            self._remember(useful)
        return [job for job_id, job in jobs.items() if is_last or job_id in known], gap

    def _take(self, jobs: dict[Any, Record], job_id: Any, record: Record) -> bool:
        job = jobs.setdefault(job_id, record)
        return job is record or _add(job, record, self.text_of)

    def _locales(self) -> list[str]:
        """Once a day all are tried, and in between only those that had something to add."""
        if (named := chosen(self.board)) is not None:
            return named
        before = self.web.message.cache.get(USEFUL)
        if before and before.data["day"] == _today():
            return list(before.data["locales"])
        if (key := f"{self.board.url} locales") not in self.web.listings:
            useful = before.data["locales"] if before else []
            self.web.listings[key] = list(dict.fromkeys([*useful, *self.offered()]))[:MAX_LOCALES]
        return list(self.web.listings[key])

    def _feed(self, locale: str) -> list[Record]:
        if (key := f"{self.board.url} in {locale}") not in self.web.listings:
            self.web.listings[key] = _if_published(self.read, locale) or []
        return list(self.web.listings[key])

    def _remember(self, useful: list[str]) -> None:
        before = self.web.message.cache.get(USEFUL)
        if not (before and before.data["day"] == _today()):
            entry = CacheEntry(data={"day": _today(), "locales": useful})
            self.web.result.cache.setdefault(USEFUL, entry)


def as_listing(
    response: Response, request: Request, jobs: list[Record], gap: Problem | None, **more: Any
) -> Response:
    """What `load` has joined, as the one body that `discover` is given."""
    listing = {"jobs": jobs, "gap": gap and gap.model_dump(), **more}
    body = json.dumps(listing).encode()
    return replace(response, request=request, body=body, headers=Headers())


def gap_in(listing: Record) -> Problem | None:
    return Problem.model_validate(listing["gap"]) if listing["gap"] else None


def _if_published(read: Callable[[str], T], locale: str) -> T | None:
    try:
        return read(locale)
    except ScrapeError as error:
        if error.category not in UNPUBLISHED:
            raise
        return None


def _add(job: Record, version: Record, text_of: Callable[[Record], Any]) -> bool:
    """Without a translation, a site answers with the same text under translated labels."""
    texts = [text_of(known) for known in (job, *each(job, "translations"))]
    if (text := text_of(version)) in texts or html_to_text(text) in ("", *map(html_to_text, texts)):
        return False
    job["translations"] = [*each(job, "translations"), version]
    return True


def _today() -> str:
    return datetime.now(UTC).date().isoformat()

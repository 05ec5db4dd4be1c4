"""What is compared of an ad, and the keys under which it meets the few ads worth comparing."""

from collections.abc import Iterable
from functools import cached_property
from heapq import nsmallest
from typing import Any
from zlib import crc32

from observations.models import Ad
from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.hashing import digest
from scraping.identity import job_id_from_url
from scraping.normalize.passage import words_of
from scraping.urls import BadURL, site

LANGUAGES = ("de", "fr", "it", "en")
PHRASE = 4  # words
SHORTEST_REFERENCE = 4
MOST_CITIES = 3


def words(text: str | None) -> list[str]:
    return words_of(text or "").decode().split()


class Profile:
    def __init__(self, ad: Ad) -> None:
        self.ad, self.job = ad, ad.job
        adapter = adapters.registry().get(self.job.family)
        self.authority = adapter.authority if adapter else Authority.AGGREGATOR
        self.title = " ".join(words(ad.cell("title_normalized") or ad.cell("title")))
        self.company = "".join(words(ad.cell("company_normalized") or ad.cell("company")))
        self.places: list[dict[str, Any]] = ad.cell("locations") or []
        self.cities = {
            (p["city"], p.get("canton"), p.get("country")) for p in self.places if "city" in p
        }
        self.occupation: str = (ad.cell("occupation") or {}).get("isco", "")
        reference = ad.cell("source_job_id") or ""
        self.reference = reference.lower() if len(reference) >= SHORTEST_REFERENCE else ""
        self.reuses_requisitions = not (adapter and adapter.issues_requisitions)

    @cached_property
    def requisition(self) -> tuple[str, ...]:
        """Its id within the tenant: a board's key may go on to name a locale or a brand."""
        job = self.job
        tenant = job.board_key.partition("/")[0]
        return (job.family, tenant, job.requisition) if job.requisition and tenant else ()

    @property
    def shelf(self) -> tuple[str, str]:
        """Two ads of one board in one language are two jobs, whatever they say."""
        return self.job.board_url, self.ad.language

    @cached_property
    def employer(self) -> set[str]:
        """The employer's names. Many ads state none, but their board or their site does."""
        names = {self.company}
        if self.authority == Authority.ATS:
            names.add("".join(words(self.job.board_key)))
        elif self.authority == Authority.PAGE and not self.company:
            names.add("".join(words(site(self.job.board_url).partition(".")[0])))
        return names - {""}

    @cached_property
    def own_ids(self) -> set[str]:
        return {self.job.id} | _job_id(self.ad.url)

    @cached_property
    def applies_at(self) -> set[str]:
        return _job_id(self.ad.cell("apply_url"))

    @cached_property
    def translations(self) -> set[str]:
        return {job for url in self.job.translations.splitlines() for job in _job_id(url)}

    @cached_property
    def phrases(self) -> set[int]:
        """The text's fingerprint: a hash of every few words in a row."""
        text = words_of(self.ad.cell("description") or "").split()
        runs = zip(*(text[start:] for start in range(PHRASE)), strict=False)
        return set(map(crc32, map(b" ".join, runs)))

    @cached_property
    def keys(self) -> set[int]:
        """The keys under which this ad is filed."""
        return self._shared_keys | self._trade_keys([self.ad.language])

    @cached_property
    def probes(self) -> set[int]:
        """The keys under which this ad looks for others."""
        return self._shared_keys | self._trade_keys(set(LANGUAGES) - {self.ad.language})

    @cached_property
    def _shared_keys(self) -> set[int]:
        # Two texts that are much alike probably share their smallest hashes.
        sketch = nsmallest(4, self.phrases)
        keys = {_key("url", job) for job in self.own_ids | self.applies_at | self.translations}
        keys |= {_key("text", self.title, smallest) for smallest in sketch[:2]}
        keys |= {_key("whole text", *sketch, city) for city in self._towns if sketch}
        keys |= {_key(*self.requisition, city) for city in self._towns if self.requisition}
        for name in self.employer:
            keys |= {_key("title", name, self.title, city) for city in self._towns}
            keys |= {_key("reference", name, self.reference)} if self.reference else set()
        return keys

    def _trade_keys(self, languages: Iterable[str]) -> set[int]:
        return {
            _key("trade", name, self.occupation, city, language)
            for language in languages
            for name in self.employer
            for city in self._towns
            if city and self.occupation
        }

    @cached_property
    def _towns(self) -> list[str]:
        return sorted(city for city, _, _ in self.cities)[:MOST_CITIES] or [""]


def _key(*parts: object) -> int:
    return int(digest(repr(parts))[:15], 16)


def _job_id(url: str | None) -> set[str]:
    try:
        return {job_id_from_url(url)} if url else set()
    except BadURL:
        return set()

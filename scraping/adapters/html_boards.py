"""Vendors without an API: a list of links with a few facts, and a page for each job's language."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from scraping.adapters.base import Entry, Payload
from scraping.adapters.optional import NOT_OFFERED
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.posting import Place, Posting
from scraping.pages.document import Document, Element, line_of
from scraping.pages.reader import JobPageAdapter, extract, read_posting
from scraping.pages.words import APPLY, GENERIC

MAX_VERSIONS = 4
NO_SUCH_VERSION = (Category.GONE, Category.NOT_A_JOB, Category.ROBOTS, Category.NEEDS_SETUP)


@dataclass
class Link:
    job: JobRef
    element: Element

    @property
    def title(self) -> str:
        text = line_of(self.element)
        return "" if GENERIC.exactly(text) or APPLY.exactly(text) else text


class HtmlBoard(JobPageAdapter):
    def job_at(self, board: Board, url: str) -> JobRef | None:
        """The job of this board whose ad the URL shows."""
        raise NotImplementedError

    def row(self, link: Element) -> dict[str, Any]:
        """What stands beside a link: `place`, `department`, `posted`, `text`, `labels`."""
        raise NotImplementedError

    def open(self, job: JobRef, url: str, web: Web) -> Response:
        """Get a job's page. Raise GONE where the vendor's signs say so."""
        raise NotImplementedError

    def listed_versions(self, job: JobRef, web: Web) -> list[str]:
        return []

    def links(self, board: Board, document: Document) -> list[Link]:
        urls = ((a, document.resolve(a.get("href", ""))) for a in document.body.iter("a"))
        return [Link(job, a) for a, url in urls if url and (job := self.job_at(board, url))]

    def items(self, board: Board, document: Document) -> list[dict[str, Any]]:
        by_job: dict[str, list[Link]] = {}
        for link in self.links(board, document):
            by_job.setdefault(link.job.id, []).append(link)
        items = []
        for links in by_job.values():
            best = next((link for link in links if link.title), links[0])
            urls = list(dict.fromkeys(link.job.url for link in [best, *links]))
            named = {"urls": urls, "title": best.title, "language": document.language}
            items.append(named | self.row(best.element))
        return items

    def entry(self, board: Board, item: Any) -> Entry:
        job = self.job_at(board, item["urls"][0])
        assert job
        return Entry(job, item, parse=bool(item["title"]), needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload:
        response = self.open(job, job.url, web)
        versions = [extract(response) | {"url": response.request.url}]
        linked = [link.job for link in self.links(job.board, response.document)]
        urls = [
            *self.listed_versions(job, web),
            *(other.url for other in linked if other.id == job.id),
        ]
        others = {
            _version(url): url for url in urls if _version(url) != _version(versions[0]["url"])
        }
        for url in list(others.values())[: MAX_VERSIONS - 1]:
            try:
                versions.append(extract(self.open(job, url, web)) | {"url": url})
            except ScrapeError as error:
                # A job is better tried again soon than stored, for a week, without a translation.
                may_lack_it = error.category in NOT_OFFERED and not web.message.known.get(job.id)
                if error.category not in NO_SUCH_VERSION and not may_lack_it:
                    raise
        return Payload({"versions": versions}, route=response.route)

    def parse(self, job: JobRef, raw: Any) -> list[Posting]:
        if "versions" in raw:
            return [_from_page(version) for version in raw["versions"]]
        return [
            Posting(
                title=raw["title"],
                description=raw.get("text"),
                method="page",
                teaser=True,
                language=raw["language"],
                places=[Place(raw.get("place"))],
                labels=raw["labels"],
                department=raw.get("department"),
                posted_at=raw.get("posted"),
            )
        ]


def _from_page(version: dict[str, Any]) -> Posting:
    posting = read_posting(version)
    # Refline's markup gives the tenant's id as that of every job.
    posting.url, posting.source_job_id = version["url"], None
    return posting


def _version(url: str) -> str:
    return urlsplit(url).path.removesuffix("index.html").rstrip("/")

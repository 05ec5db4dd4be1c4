import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx
from lxml import etree

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request

if TYPE_CHECKING:
    from scraping.pages.document import Document


@dataclass
class Response:
    request: Request
    url: str  # after redirects
    status: int
    body: bytes
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    route: str = "http"
    fetched_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @classmethod
    def of_markup(cls, request: Request, url: str, status: int, markup: str) -> "Response":
        """A renderer's text is decoded already, whatever charset the markup still names."""
        headers = httpx.Headers({"Content-Type": "text/html; charset=utf-8"})
        return cls(request, url, status, markup.encode(errors="replace"), headers)

    @cached_property
    def document(self) -> "Document":
        from scraping.pages.document import Document, decode  # an API's answer needs no HTML parser

        return Document(self.url, decode(self.body, self.headers.get("Content-Type", "")))

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise self.unexpected("cut or invalid JSON" if self.body else "an empty body") from None

    def xml(self) -> etree._Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
        try:
            return etree.fromstring(self.body.lstrip(), parser)
        except etree.XMLSyntaxError:
            raise self.unexpected("cut or invalid XML") from None

    def job_list(self, value: Any) -> list[Any]:
        """Zero jobs are believed only when the list that holds them is really there."""
        if not isinstance(value, list):
            raise self.unexpected("an answer without the job list")
        return value

    def unexpected(self, what: str) -> ScrapeError:
        return ScrapeError(Category.BAD_RESPONSE, f"{urlsplit(self.url).hostname} sent {what}.")

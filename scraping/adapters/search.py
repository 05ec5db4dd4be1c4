"""A web search for job pages of the known families. Each hit is then read at its ATS."""

import json
from typing import Any
from urllib.parse import urlsplit

from scraping import adapters
from scraping.adapters.base import Adapter, Authority, Entry, Page
from scraping.contract.messages import Board, CacheEntry, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.search import search_web
from scraping.fetch.web import Web
from scraping.urls import BadURL, web_link

PREFIX = "search:"
MAX_QUERY = 300
OPERATORS = frozenset({"OR", "AND", "NOT"})  # in lower case these are mere words
ANSWER_SECONDS = 24 * 3600


class Search(Adapter):
    family = "search"
    label = "Web search"
    authority = Authority.AGGREGATOR
    lists_everything = False

    def board_for(self, pasted: str) -> Board | None:
        """The source that `search:QUERY` stands for."""
        text = pasted.strip().lstrip("\ufeff")
        if not text.lower().startswith(PREFIX):
            return None
        words = text[len(PREFIX) :].lstrip("/ ").split()
        query = " ".join(word if word in OPERATORS else word.lower() for word in words)
        if not query:
            raise BadURL("The search has no query.")
        if len(query) > MAX_QUERY or not query.isprintable():
            raise BadURL(f"A search is plain text of at most {MAX_QUERY} characters.")
        return self.board(query, PREFIX + query)

    def rate_key(self, board: Board) -> str:
        return self.family

    def load(self, board: Board, request: Request, web: Web) -> Response:
        answer, route = web.message.answers.get(self.family), "cache"
        if answer is None:
            hits, route = search_web(web, board.key, search_domains())
            urls = [url for url in map(web_link, hits) if url]
            answer = web.result.answers[self.family] = CacheEntry(data=urls, seconds=ANSWER_SECONDS)
        return Response(request, request.url, 200, json.dumps(answer.data).encode(), route=route)

    def discover(self, board: Board, response: Response) -> Page:
        return Page(items=response.json())

    def entry(self, board: Board, item: Any) -> Entry | None:
        """Only the URL is used: a hit may be stale, and its title is the search engine's."""
        family = adapters.for_host(urlsplit(item))
        job = adapters.detect(item) if family and not family.needs_permission else None
        if not isinstance(job, JobRef):
            return None
        return Entry(job, raw=job.identity_url, parse=False, needs_detail=True)


def search_domains() -> list[str]:
    families = [found for found in adapters.registry().values() if not found.needs_permission]
    return sorted({domain for family in families for domain in family.search_domains})


adapter = Search()

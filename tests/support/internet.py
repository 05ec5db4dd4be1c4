"""An internet for tests. A URL that nobody has set up answers 404."""

import json
import time
from dataclasses import dataclass, field, replace
from typing import ClassVar

import httpx

from scraping.contract.hashing import digest
from scraping.fake import boards
from scraping.fetch.providers import Providers, clients


@dataclass
class Reply:
    body: bytes | str | dict | list = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def __post_init__(self):
        if isinstance(self.body, dict | list):
            self.body = json.dumps(self.body).encode()
            self.headers = {"Content-Type": "application/json"} | self.headers
        elif isinstance(self.body, str):
            self.body = self.body.encode()
            self.headers = {"Content-Type": "text/html; charset=utf-8"} | self.headers


class Internet:
    """`boards[url] = [FakeJob]` publishes an ATS board. `pages[url]` overrides any one URL.

    A page is a body, a Reply, an exception, or a function from the request to one of these.
    Its URL may leave out the query.
    """

    current: ClassVar["Internet"]

    def __init__(self):
        self.boards = {}
        self.pages = {}
        self.hosts = {}  # one page for all of a host's URLs
        self.sends_etags = False
        self.requests = []
        self.times = []
        self.statuses = []

    @property
    def urls(self):
        return [str(request.url) for request in self.requests]

    def reply(self, request):
        self.requests.append(request)
        self.times.append(time.monotonic())
        reply = self._find(request)
        if self.sends_etags and reply.status == 200:
            etag = f'W/"{digest(reply.body)}"'
            is_same = request.headers.get("If-None-Match") == etag
            reply = (
                Reply(status=304)
                if is_same
                else Reply(reply.body, 200, reply.headers | {"ETag": etag})
            )
        self.statuses.append(reply.status)
        return reply

    def _find(self, request):
        url = str(request.url)
        page = self.pages.get(url, self.pages.get(url.partition("?")[0]))
        page = self.hosts.get(request.url.host, page)
        if callable(page):
            page = page(request)
        if isinstance(page, Exception):
            raise page
        if page is not None:
            return page if isinstance(page, Reply) else Reply(page)
        if answer := boards.answer(request.url, self.boards):
            status, content_type, body = answer
            return Reply(body, status, {"Content-Type": content_type})
        return Reply(b"Not found", 404)

    def providers(self):
        def respond(request):
            reply = self.reply(request)
            stream = httpx.ByteStream(reply.body)
            return httpx.Response(reply.status, headers=reply.headers, stream=stream)

        return Providers(transport=httpx.MockTransport(respond))


def providers(options):
    return replace(Internet.current.providers(), executors=clients(options))

"""PROVIDERS=fake: invented Swiss employers, served by transports that open no connection."""

import httpx

from scraping.fake import webhook
from scraping.fake.boards import BOARDS, answer
from scraping.fetch.providers import Options, Providers

DEMO_SOURCES = list(BOARDS)


def providers(options: Options) -> Providers:
    return Providers(transport=httpx.MockTransport(_respond))


def _respond(request: httpx.Request) -> httpx.Response:
    found = answer(request.url) or webhook.answer(request)
    status, content_type, body = found or (404, "text/plain", b"Not found")
    headers = {"Content-Type": content_type}
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body))

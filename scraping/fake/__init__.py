"""PROVIDERS=fake: invented Swiss employers, served by providers that open no connection."""

import httpx

from scraping.contract.routing import Route
from scraping.fake import sites, webhook
from scraping.fake.boards import BOARDS, answer
from scraping.fake.executors import FakeFirecrawl, FakeModel
from scraping.fetch.providers import Options, Providers

DEMO_SOURCES = [*BOARDS, *(site["url"] for site in sites.SITES), sites.SEARCH]


def providers(options: Options) -> Providers:
    cloud, model = FakeFirecrawl(url=""), FakeModel(key="", url="", name="fake")
    return Providers(httpx.MockTransport(_respond), {Route.CLOUD: cloud, Route.MODEL: model})


def _respond(request: httpx.Request) -> httpx.Response:
    found = answer(request.url, BOARDS | sites.EMBEDDED_BOARDS) or webhook.answer(request)
    found = found or sites.answer(str(request.url))
    status, content_type, body = found or (404, "text/plain", b"Not found")
    headers = {"Content-Type": content_type}
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body))

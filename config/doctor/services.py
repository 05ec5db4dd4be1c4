"""The executors. Each is asked something that costs nothing."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any

from django.conf import settings

from config.doctor.findings import Check, Findings, fault, off, ok, warning
from runs.providers import open_providers
from scraping.contract.errors import ScrapeError
from scraping.contract.messages import Request
from scraping.contract.routing import Route
from scraping.fetch.download import download, new_client
from scraping.fetch.providers import CLIENTS
from scraping.fetch.response import Response
from scraping.fetch.services import jina
from scraping.fetch.services.errors import ServiceError
from scraping.fetch.services.model import LanguageModel, service_errors

Probe = Callable[[Any], Findings]
MEANINGS = {401: "it refuses the key", 402: "the account is empty", 403: "it refuses the key"}


def executor(route: Route, remedy: str) -> Callable[[Probe], Check]:
    """The probe gets the route's client, if it is set up."""

    def decorate(probe: Probe) -> Check:
        @wraps(probe)
        def check() -> Findings:
            if route not in settings.EXECUTORS or settings.PROVIDERS.startswith("scraping.fake"):
                yield off("Not set up.")
                return
            try:
                yield from probe(CLIENTS[route](**settings.EXECUTORS[route]))
            except ServiceError as error:
                answer = error.status and f"it answers {error.status}"
                yield fault(
                    f"It fails: {MEANINGS.get(error.status or 0, answer or error)}.", remedy
                )
            except ScrapeError as error:
                yield fault(str(error), remedy)

        return check

    return decorate


@executor(Route.BROWSER, "Check JOBCACHE_BROWSER, or run: playwright install --with-deps chromium")
def check_browser(browser: Any) -> Findings:
    url, script = "https://doctor.invalid/", "<body><script>document.write(6 * 7)</script>"
    page = browser.render(Response.of_markup(Request(url=url), url, 200, script), lambda part: None)
    if b"42" not in page.body:
        raise ServiceError(None, "it runs no scripts")
    yield ok("It has drawn a page.")


@executor(Route.LOCAL, "Start it, or check FIRECRAWL_LOCAL_URL.")
def check_local_firecrawl(firecrawl: Any) -> Findings:
    firecrawl.check_health()
    yield ok("It is ready.")


@executor(Route.CLOUD, "Check FIRECRAWL_API_KEY and FIRECRAWL_API_URL.")
def check_cloud_firecrawl(firecrawl: Any) -> Findings:
    if (credits := firecrawl.balance()) > firecrawl.reserve:
        yield ok(f"The account has {credits:,} credits.")
    else:
        yield warning(
            f"The account has {credits:,} credits, so none may be spent.",
            "Buy credits, or lower FIRECRAWL_CREDIT_RESERVE.",
        )


@executor(Route.JINA, "Check the network and JINA_API_KEY, or unset JINA_READER.")
def check_jina(reader: Any) -> Findings:
    headers = {"Authorization": f"Bearer {reader.key}"} if reader.key else {}
    with closing(open_providers()) as providers:
        answer = download(new_client(providers.transport), Request(url=jina.URL, headers=headers))
    if answer.status in MEANINGS or answer.status >= 500:
        raise ServiceError(answer.status, "")
    yield ok("It answers. No page was read.")


@executor(Route.MODEL, "Check OPENAI_API_KEY and OPENAI_BASE_URL.")
def check_model(model: Any) -> Findings:
    yield from _is_listed(model, "OPENAI_MODEL")


@executor(Route.EMBEDDER, "Check JOBCACHE_EMBEDDER, JOBCACHE_EMBEDDING_MODEL and any key.")
def check_embedder(embedder: Any) -> Findings:
    if isinstance(embedder, LanguageModel):
        yield from _is_listed(embedder, "JOBCACHE_EMBEDDING_MODEL")
    else:
        vectors, _ = embedder.embed(["Pflegefachfrau"])
        yield ok(f"{embedder.name} gives vectors of {vectors.shape[1]} dimensions.")


def _is_listed(model: LanguageModel, setting: str) -> Findings:
    with service_errors():
        names = {entry.id.removesuffix(":latest") for entry in model.sdk.models.list().data}
    if model.name.removesuffix(":latest") in names:
        yield ok(f"The endpoint takes the key, and has {model.name}.")
    else:  # some endpoints answer to names that they do not list
        yield warning(f"The endpoint does not list {model.name}.", f"Check {setting}.")

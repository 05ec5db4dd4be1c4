"""One Firecrawl instance, in the cloud or self-hosted, through firecrawl-py."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx

from scraping.contract.messages import Request
from scraping.fetch.pdf import is_pdf
from scraping.fetch.response import Response
from scraping.fetch.services.errors import ServiceError, ServiceTimeout
from scraping.fetch.statuses import retry_after
from scraping.urls import web_link

SCRAPE_SECONDS = 60.0
ANSWER_SECONDS = 65.0
HEALTH_SECONDS = 3.0
# Credits, as in Firecrawl's billing guide.
PAGE_PRICE, ENHANCED_PRICE, MAP_PRICE, SEARCH_PRICE = 1, 5, 1, 2
MAP_LIMIT, SEARCH_LIMIT = 200, 10
RETRY_PHRASE = re.compile(r"retry after (\d+) ?s", re.IGNORECASE)


@dataclass
class Firecrawl:
    url: str
    key: str = field(default="", repr=False)  # never None, or the SDK sends the cloud's key
    proxy: str | None = None
    reserve: int = 0  # credits that are never spent
    can_search: bool = True

    @cached_property
    def sdk(self) -> Any:
        from firecrawl import Firecrawl as Client

        # The SDK counts attempts, so 1 means no retry.
        return Client(api_key=self.key, api_url=self.url, timeout=ANSWER_SECONDS, max_retries=1)

    def scrape(self, request: Request, proxy: str | None = None) -> tuple[Response, int]:
        """The page as it is now, and the credits that the cloud takes for it."""
        with _plain_errors():
            document = self.sdk.scrape(
                request.url,
                formats=["rawHtml", "markdown"],
                only_main_content=False,
                parsers=[],  # a PDF then comes as base64, for one credit and not one a page
                proxy=proxy,
                max_age=0,
                store_in_cache=False,
                skip_tls_verification=False,
                timeout=round(SCRAPE_SECONDS * 1000),
                auto_resume=False,
            )
        about = document.metadata_typed
        markdown = (document.markdown or "").encode(errors="replace")
        url, status = web_link(about.url) or request.url, about.status_code or 200
        if is_pdf(markdown):
            headers = httpx.Headers({"Content-Type": "application/pdf"})
            response = Response(request, url, status, markdown, headers)
        else:
            response = Response.of_markup(request, url, status, document.raw_html or "")
        price = ENHANCED_PRICE if about.proxy_used == "stealth" else PAGE_PRICE
        return response, price if about.credits_used is None else about.credits_used

    def map(self, url: str) -> list[str]:
        with _plain_errors():
            found = self.sdk.map(
                url, search="job", limit=MAP_LIMIT, timeout=round(SCRAPE_SECONDS * 1000)
            )
        return [link.url for link in found.links]

    def search(self, query: str, domains: list[str]) -> list[str]:
        """Pages of the past week. They are not scraped, so only the search is paid for."""
        with _plain_errors():
            found = self.sdk.search(query, include_domains=domains, tbs="qdr:w", limit=SEARCH_LIMIT)
        return [url for hit in found.web or [] if (url := getattr(hit, "url", None))]

    def balance(self) -> int:
        with _plain_errors():
            return int(self.sdk.get_credit_usage().remaining_credits)

    def check_health(self) -> None:
        import requests  # as the SDK does, so that both take the same way

        with _plain_errors():
            answer = requests.get(f"{self.url}/v0/health/readiness", timeout=HEALTH_SECONDS)
        if not answer.ok:
            raise ServiceError(answer.status_code, "it is not ready")


@contextmanager
def _plain_errors() -> Iterator[None]:
    import requests
    from firecrawl.v2.utils.error_handler import FirecrawlError

    try:
        yield
    except FirecrawlError as error:
        header = "" if error.response is None else error.response.headers.get("Retry-After", "")
        phrase = RETRY_PHRASE.search(str(error))
        wait = retry_after(header or (phrase[1] if phrase else ""))
        # Firecrawl's own text may repeat the URL, which can be private.
        raise ServiceError(error.status_code, error.code or "", wait) from None
    except requests.Timeout:
        raise ServiceTimeout from None
    except (ValueError, AttributeError, TypeError):
        raise ServiceError(None, "its answer could not be read") from None
    except requests.RequestException:
        raise ServiceError(None, "it could not be reached") from None

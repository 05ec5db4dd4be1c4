"""Jina Reader, asked for a page's markup."""

import re
from dataclasses import dataclass, field

import httpx

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.fetch.download import download
from scraping.fetch.response import Response
from scraping.fetch.services.errors import ServiceError, ServiceTimeout
from scraping.fetch.statuses import retry_after
from scraping.urls import web_link

URL = "https://r.jina.ai/"
HEADERS = {
    "Accept": "application/json",
    # With markup alone, Reader leaves out the warning that gives the site's status.
    "X-Respond-With": "markdown+html",
    "X-No-Cache": "true",
    "X-Timeout": "25",
    "DNT": "1",
}
SITE_STATUS = re.compile(r"Target URL returned error (\d{3})")


@dataclass
class Jina:
    key: str = field(default="", repr=False)

    def read(self, client: httpx.Client, request: Request) -> Response:
        headers = HEADERS | ({"Authorization": f"Bearer {self.key}"} if self.key else {})
        try:
            # As a POST, since a GET would lose the route in a URL's fragment.
            answer = download(client, Request(url=URL, body={"url": request.url}, headers=headers))
            if answer.status != 200:
                wait = retry_after(answer.headers.get("Retry-After", ""))
                raise ServiceError(answer.status, "", wait)
            page = answer.json()["data"]
            warning = SITE_STATUS.search(page.get("warning") or "")
            url = web_link(page.get("url")) or request.url
            return Response.of_markup(
                request, url, int(warning[1]) if warning else 200, page["html"]
            )
        except ScrapeError as error:
            if error.category == Category.TIMEOUT:
                raise ServiceTimeout from None
            raise ServiceError(None, str(error).rstrip(".")) from None
        except (LookupError, TypeError, AttributeError):
            raise ServiceError(None, "its answer could not be read") from None

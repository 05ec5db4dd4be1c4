"""Any URL that no other family knows. The rules are in `scraping.pages`."""

from typing import Any
from urllib.parse import urlsplit

from scraping import adapters
from scraping.adapters import rss
from scraping.adapters.base import Authority, Entry, Page, Payload
from scraping.adapters.feeds import is_feed
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Board, JobRef, Request
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.pages import firecrawl_map, loading, model_links, sitemaps, walk
from scraping.pages.reader import JobPageAdapter
from scraping.pages.sites import Employer


class CareersPage(JobPageAdapter):
    family = "page"
    label = "Careers page"
    authority = Authority.PAGE
    risk = "medium"
    max_pages = 25

    def check_config(self, config: dict[str, Any]) -> None:
        hosts = config.get("allowed_hosts", [])
        if not (
            isinstance(hosts, list) and all(isinstance(h, str) and "/" not in h for h in hosts)
        ):
            raise ValueError('`allowed_hosts` is a list of host names, such as ["jobs.acme.com"].')
        if selector := config.get("selector"):
            from soupsieve import SelectorSyntaxError, compile

            try:
                compile(selector if isinstance(selector, str) else "")
            except (SelectorSyntaxError, NotImplementedError):
                raise ValueError(f"The selector {selector!r} is not valid CSS.") from None

    def first_page(self, board: Board) -> Request:
        url = urlsplit(board.url)
        return Request(url=url._replace(path=url.path or "/").geturl())

    def load(self, board: Board, request: Request, web: Web) -> Response:
        try:
            self.check_config(board.config)
        except ValueError as error:
            raise ScrapeError(Category.NEEDS_SETUP, str(error)) from None
        if model_links.is_for_model(request):
            return model_links.load_picks(request, web)
        if firecrawl_map.is_firecrawl_map(request):
            return firecrawl_map.load_firecrawl_map(request, web)
        if sitemaps.is_map(request):
            return sitemaps.load_map(request, web)
        return loading.load_listing(request, web)

    def discover(self, board: Board, response: Response) -> Page:
        if model_links.is_for_model(response.request):
            return model_links.read_picks(response)
        if not response.request.state and is_feed(response.body):
            return Page([], boards=[rss.adapter.feed_at(board.url)], is_partial=True)
        employer = Employer([board.url, response.url], board.config.get("allowed_hosts", []))
        if sitemaps.is_map(response.request):
            return sitemaps.read_map(response, employer, near=board.url)
        page = walk.read_page(response, employer, board.config.get("selector") or "")
        if board.config.get("use_sitemap") and not response.request.state:
            page.next.append(sitemaps.first_map_request(response.url))
            page.note = None
        if board.config.get("use_map") and not response.request.state:
            page.next.append(firecrawl_map.firecrawl_map_request(response.url))
            page.note = None
        return page

    def entry(self, board: Board, item: Any) -> Entry:
        """A job is read again when what the listing says of it changes."""
        job = item.get("job") or adapters.locate(item["url"])
        said = {name: item.get(name) for name in ("title", "changed", "digest")}
        return Entry(job, said, parse=False, needs_detail=True)

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        return loading.load_job(job, web)


adapter = CareersPage()

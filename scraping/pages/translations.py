"""The same ad in the other languages that its page names."""

from typing import Any
from urllib.parse import urlsplit

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Request
from scraping.fetch.response import Response
from scraping.fetch.routes import fetch_page
from scraping.fetch.web import Web
from scraping.pages.classify import is_html
from scraping.pages.paths import LANGUAGES, is_home
from scraping.pages.reader import extract
from scraping.urls import plain_form, site

# Any other failure must fail the job, or the ad in that language would be withdrawn.
NOT_PUBLISHED = (Category.GONE, Category.NOT_A_JOB, Category.ROBOTS)


def translations(response: Response, web: Web) -> dict[str, dict[str, Any]]:
    """Raw payloads by URL."""
    found = {}
    for url in alternates(response):
        try:
            found[url] = extract(fetch_page(web, Request(url=url), "job"), is_trusted=False)
        except ScrapeError as error:
            if error.category not in NOT_PUBLISHED:
                raise
    return found


def alternates(response: Response) -> list[str]:
    if not is_html(response):
        return []
    document, by_language = response.document, {}
    for link in document.root.iter("link"):
        language = link.get("hreflang", "")[:2].lower()
        if language in LANGUAGES and language not in by_language:
            url = document.resolve(link.get("href", ""))
            if url and site(url) == site(response.url) and not is_home(url):
                by_language[language] = url
    urls = dict.fromkeys(by_language.values())
    return [url for url in urls if plain_form(urlsplit(url)) != plain_form(urlsplit(response.url))]

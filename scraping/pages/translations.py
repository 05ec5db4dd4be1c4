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
    document, here = response.document, plain_form(urlsplit(response.url))
    by_language: dict[str, str] = {}
    for link in document.root.iter("link"):
        language, url = link.get("hreflang", "")[:2].lower(), document.resolve(link.get("href", ""))
        if language in LANGUAGES and url and site(url) == site(here) and not is_home(url):
            by_language.setdefault(language, url)
    return [url for url in dict.fromkeys(by_language.values()) if plain_form(urlsplit(url)) != here]

"""RSS, Atom and JSON Feed, read into items of one shape."""

import re
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from lxml import etree

from scraping.adapters.base import Adapter, Payload
from scraping.adapters.payloads import dig, link_from
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import JobRef
from scraping.fetch.response import Response
from scraping.fetch.web import Web
from scraping.normalize.text import html_to_text, text_to_html
from scraping.pages.reader import JobPageAdapter
from scraping.urls import web_link

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
FEED_START = re.compile(
    rb"""(?:\xef\xbb\xbf)?\s*(?:
        (?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF)[\s>] | \{[^{]*jsonfeed\.org
    )""",
    re.VERBOSE,
)
# Feeds are often written with string templates, which know HTML's entities but not XML's rules.
NOT_XML = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.DOTALL
)
CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
TEXTS = ("encoded", "content", "description", "summary")
NO_JOB_FACTS = frozenset(
    "author comments content contributor creator description enclosure encoded guid id link"
    " summary thumbnail title".split()
)


@dataclass
class Feed:
    """An item has `title`, `url`, `id`, `text`, dates, and in `more` any other element by name."""

    title: str
    items: list[dict[str, Any]]
    next_url: str = ""


class FeedBoard(JobPageAdapter):
    """A vendor whose feed holds the ads. Where the feed is switched off, its pages still do."""

    def fetch(self, job: JobRef, web: Web) -> Payload | JobRef:
        try:
            return Adapter.fetch(self, job, web)
        except ScrapeError as error:
            was_read = self.first_page(job.board).key in web.listings
            if was_read or error.category not in (Category.GONE, Category.ROBOTS):
                raise
            return super().fetch(job, web)


def is_feed(body: bytes) -> bool:
    return bool(FEED_START.match(body[:2000]))


def read_feed(response: Response) -> Feed:
    if response.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        data = response.json()
        items = response.job_list(dig(data, "items"))
        later = link_from(response.url, dig(data, "next_url"))
        return Feed(dig(data, "title"), [_json_item(i, data, response.url) for i in items], later)
    if response.body.strip() and not is_feed(response.body) and b"<html" in response.body.lower():
        raise response.unexpected("a web page instead of a feed")
    root = lenient_xml(response)
    channel = root if _name(root) == "feed" else root.find("{*}channel")
    if channel is None:
        raise response.unexpected("XML that is neither RSS nor Atom")
    language = channel.findtext("{*}language") or root.get(LANGUAGE)
    holder = root if _name(root) == "RDF" else channel
    items = [_item(e, language, response.url) for e in holder.iterchildren("{*}item", "{*}entry")]
    return Feed(_markup(channel, "title"), items, _atom_link(channel, "next", response.url))


def lenient_xml(response: Response) -> etree._Element:
    """Stray ampersands are forgiven. A document that is cut short is not."""
    try:
        return response.xml()
    except ScrapeError:
        body = NOT_XML.sub(lambda found: found[1] or b"&amp;", CONTROL.sub(b"", response.body))
        return replace(response, body=body).xml()


def _item(element: etree._Element, language: str | None, base: str) -> dict[str, Any]:
    more: dict[str, Any] = {}
    for child in element.iterchildren("{*}*"):
        if _name(child) not in NO_JOB_FACTS and (value := _value(child)):
            more.setdefault(_name(child), value)
    dates = [more.pop(name, None) for name in ("pubDate", "published", "date")]
    guid = element.find("{*}guid")
    own_id = (element.findtext("{*}guid") or element.findtext("{*}id") or "").strip()
    is_link = guid is None or guid.get("isPermaLink") != "false"
    title = _markup(element, "title")
    return {
        "title": html_to_text(title) if "</" in title or "&lt;" in title else title,
        "url": link_from(base, next((e.text for e in element.iterfind("{*}link") if e.text), ""))
        or _atom_link(element, "alternate", base)
        or web_link(own_id if is_link else ""),
        "id": own_id,
        "text": max((_markup(element, name) for name in TEXTS), key=len),
        "language": element.get(LANGUAGE) or language,
        "published": next(filter(None, dates), None),
        "updated": more.pop("updated", None),
        "more": more,
    }


def _json_item(item: Any, feed: Any, base: str) -> dict[str, Any]:
    plain = dig(item, "content_text") or dig(item, "summary")
    return {
        "title": dig(item, "title"),
        "url": link_from(base, dig(item, "url") or dig(item, "external_url")),
        "id": dig(item, "id"),
        "text": dig(item, "content_html") or text_to_html(plain),
        "language": dig(item, "language") or dig(feed, "language"),
        "published": dig(item, "date_published"),
        "updated": dig(item, "date_modified"),
        "more": {},
        "posting": dig(item, "_jobposting"),
    }


def _markup(parent: etree._Element, name: str) -> str:
    """The longest of that name, since an image's `media:content` is one too."""
    return max(map(_inner, parent.iterfind(f"{{*}}{name}")), key=len, default="")


def _inner(element: etree._Element) -> str:
    text = element.text or ""
    if not len(element):
        return text.strip()
    children = "".join(etree.tostring(child, encoding="unicode") for child in element)
    return re.sub(r"(</?)\w+:", r"\1", escape(text) + children)  # XHTML may have a prefix


def _value(element: etree._Element, depth: int = 3) -> Any:
    children = list(element.iterchildren("{*}*")) if depth else []
    if not children:
        return (element.text or element.get("label") or element.get("term") or "").strip()
    if _name(element) == f"{_name(children[0])}s":
        return [_value(child, depth - 1) for child in children]
    return {_name(child): _value(child, depth - 1) for child in children}


def _atom_link(parent: etree._Element, relation: str, base: str) -> str:
    for link in parent.iterfind("{*}link"):
        if link.get("rel", "alternate") == relation and link.get("href"):
            return link_from(link_from(base, link.base) or base, link.get("href"))
    return ""


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]

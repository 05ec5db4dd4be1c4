"""The schema.org JobPosting nodes of a page, from JSON-LD and from microdata."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from scraping.contract.vocabulary import Method
from scraping.normalize.text import element_text, text_to_html
from scraping.pages.document import Document, Element

MAX_NESTING = 12
ITEM_TYPES: Any = etree.XPath("descendant-or-self::*/@itemtype")
STRING = r'"(?:[^"\\]|\\.)*+"'
# Strings come first in each, so that nothing inside one is taken for a fault.
COMMENT = re.compile(rf"({STRING})|/\*(?:.*?\*/|.*)|//[^\n]*", re.DOTALL)
LAST_COMMA = re.compile(rf"({STRING})|,\s*+(?=[}}\],])", re.DOTALL)
ESCAPE = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\')
# What follows the quote that really ends a string.
AFTER_STRING = re.compile(r'\s*+(?::|[}\]]|,\s*+["{\[}\]]|$)')
QUOTE = re.compile(r'\\.|"', re.DOTALL)
VALUE_ATTRIBUTES = {"a": "href", "link": "href", "time": "datetime", "data": "value"}
PROSE = ("description", "responsibilities", "qualifications", "jobBenefits")


class Node(NamedTuple):
    method: Method
    data: dict[str, Any]


def postings(document: Document) -> list[Node]:
    scripts = (s for s in document.root.iter("script") if "ld+json" in s.get("type", "").lower())
    objects = [found for s in scripts for found in _objects(list(_values(s.text or "")))]
    named = {o["@id"]: o for o in objects if isinstance(o.get("@id"), str) and len(o) > 2}
    nodes = [Node("json-ld", _linked(o, named)) for o in objects if _is_posting(o.get("@type"))]
    scopes = (kind.getparent() for kind in ITEM_TYPES(document.root) if _is_posting(kind.split()))
    nodes += [Node("microdata", _item(scope)) for scope in scopes]
    return nodes


def listed(value: Any) -> list[Any]:
    """Any property may hold one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _is_posting(types: Any) -> bool:
    return any(str(name).rstrip("/").lower().endswith("jobposting") for name in listed(types))


def _values(block: str) -> Iterator[Any]:
    """Each JSON value of a block, mended only as far as it has to be.

    json-repair would also complete a block that is cut off, and so make 5 of "CHF 5000".
    """
    if block.lstrip("{[ \t\r\n").startswith(("&quot;", "&#34;")):
        block = html.unescape(block)
    block = block.replace("<![CDATA[", "").replace("]]>", "")
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
    found: list[Any] = []
    for mend in (str, _without_slips, lambda text: _without_slips(_inner_quotes_escaped(text))):
        text, found, at = mend(block), [], 0
        try:
            while start := re.compile(r"[{\[]").search(text, at):
                value, at = decoder.raw_decode(text, start.start())
                found.append(value)
        except (ValueError, RecursionError):
            continue
        break
    yield from found


def _without_slips(text: str) -> str:
    text = ESCAPE.sub(lambda match: match[1] or "", text)
    if len(re.findall('"', re.sub(r"(?s)\\.", "", text))) % 2:
        return text  # a string never ends, and each search would run to the end of the block
    return LAST_COMMA.sub(r"\1", COMMENT.sub(r"\1", text))


def _inner_quotes_escaped(text: str) -> str:
    is_inside = False

    def escape(quote: re.Match[str]) -> str:
        nonlocal is_inside
        if quote[0] != '"':
            return quote[0]
        if is_inside and not AFTER_STRING.match(text, quote.end()):
            return '\\"'
        is_inside = not is_inside
        return '"'

    return QUOTE.sub(escape, text)


def _objects(value: Any, depth: int = MAX_NESTING) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list) and depth:
        for part in value.values() if isinstance(value, dict) else value:
            yield from _objects(part, depth - 1)


def _linked(posting: dict[str, Any], named: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """In a graph, the employer and the places may stand elsewhere, under their `@id`."""

    def whole(value: Any) -> Any:
        name = value.get("@id") if isinstance(value, dict) else None
        return named[name] | value if isinstance(name, str) and name in named else value

    linked = dict(posting)
    for name in {"hiringOrganization", "baseSalary", "jobLocation"} & posting.keys():
        parts = [whole(part) for part in listed(posting[name])]
        linked[name] = [
            part | {"address": whole(part["address"])}
            if isinstance(part, dict) and "address" in part
            else part
            for part in parts
        ]
    return linked


def _item(scope: Element, depth: int = 4) -> dict[str, Any]:
    item: dict[str, list[Any]] = {}
    waiting = list(reversed(scope))
    while waiting:
        element = waiting.pop()
        is_scope = element.get("itemscope") is not None or element.get("itemtype") is not None
        for name in element.get("itemprop", "").split()[:3]:
            if not is_scope:
                item.setdefault(name, []).append(_value(element, name))
            elif depth:
                item.setdefault(name, []).append(_item(element, depth - 1) or element_text(element))
        if not is_scope:
            waiting += reversed(element)
    return {name: values[0] if len(values) == 1 else values for name, values in item.items()}


def _value(element: Element, name: str) -> str:
    stated = element.get("content") or element.get(
        VALUE_ATTRIBUTES.get(str(element.tag), "content")
    )
    if stated and (element.tag != "a" or name in ("url", "sameAs")):
        return stated
    return text_to_html(element_text(element)) if name in PROSE else element_text(element)

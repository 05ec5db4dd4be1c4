"""Markup to plain text."""

import html
import re
import unicodedata
from typing import Any
from xml.sax.saxutils import unescape

from lxml import etree

MAX_ESCAPE_LAYERS = 3
ESCAPED_TAG = re.compile(r"&(?:amp;)*lt;/?[a-zA-Z]")
QUOTES = {"&quot;": '"', "&#34;": '"', "&#39;": "'", "&#x27;": "'"}
TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9:]*(?:\s[^<>]*)?/?>")
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
BLOCKS = (
    "p|div|br|hr|ul|ol|dl|dt|dd|tr|table|h1|h2|h3|h4|h5|h6|section|article|header|footer|aside"
    "|main|nav|blockquote|address|figure|figcaption|form|fieldset|details|summary"
)
# Marks that no ad uses, since line ends in the source are only white space.
BREAK, ITEM = "\ue000", "\u241f"
BULLET = re.compile(f"{ITEM}[{ITEM} \n]*")
INLINE = "a|b|i|u|em|strong|span|font|sub|sup|small|code|s"
SIMPLE_TAG = re.compile(r"""<(/?[a-z0-9]++)(?:\s++[\w:-]++(?:="[^"]*+"|='[^']*+')?)*+\s*+/?>""")
MARKS = {
    slash + tag: mark
    for tags, mark in ((BLOCKS + "|li", BREAK), (INLINE, ""))
    for tag in tags.split("|")
    for slash in ("", "/")
} | {"li": BREAK + ITEM}
FLATTEN = etree.XSLT(
    etree.XML(f"""
    <stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
      <output method="text" encoding="utf-8"/>
      <template match="head|script|style|noscript|template|svg|iframe"/>
      <template match="{BLOCKS}">{BREAK}<apply-templates/>{BREAK}</template>
      <template match="li">{BREAK}{ITEM}<apply-templates/>{BREAK}</template>
      <template match="td|th"><apply-templates/><text> </text></template>
      <template match="pre">
        <value-of select="translate(concat('&#10;', ., '&#10;'), '&#10;', '{BREAK}')"/>
      </template>
    </stylesheet>""")
)


def clean_line(value: Any) -> str:
    """One line of text, entities decoded. What is neither text nor a number gives none."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    text = str(value)
    if "&" in text:
        text = _decode_entities(_decode_entities(text))
    return _squeezed(unicodedata.normalize("NFC", text))


def _squeezed(text: str) -> str:
    return text.strip() if _is_tidy(text) else " ".join(INVISIBLE.sub("", text).split())


def _is_tidy(text: str) -> bool:
    return text.isprintable() and "  " not in text


def _decode_entities(text: str) -> str:
    # Only with their semicolon: "Sales&marketing" and "?a=1&copy=2" hold none.
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), text)


def html_to_text(markup: Any) -> str:
    """Lines and `- ` items, from HTML, from HTML that was escaped again, or from plain text."""
    if not isinstance(markup, str):
        return ""
    markup = _unescaped(markup).replace("\x00", "")
    if not TAG.search(markup):
        return "\n".join(filter(None, map(clean_line, markup.splitlines())))
    if (flat := _flattened_if_simple(markup)) is not None:
        return _lines(flat)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, collect_ids=False, huge_tree=True
    )
    root = etree.fromstring(markup.encode(errors="ignore"), parser)
    return "" if root is None else element_text(root)


def text_to_html(text: Any) -> str:
    return html.escape(text).replace("\n", "<br>") if isinstance(text, str) else ""


def element_text(element: etree._Element) -> str:
    return _lines(str(FLATTEN(element)))


def _flattened_if_simple(markup: str) -> str | None:
    """Most ads hold only paragraphs, lists and emphasis, and can do without a tree."""
    parts = SIMPLE_TAG.split(markup)
    try:
        parts[1::2] = map(MARKS.__getitem__, parts[1::2])
    except KeyError:
        return None
    flat = "".join(parts)
    if "<" in flat:
        return None
    return html.unescape(flat.replace("&nbsp;", " ")) if "&" in flat else flat


def _lines(flat: str) -> str:
    if "&" in flat:  # editors escape an entity twice
        flat = _decode_entities(flat)
    flat = unicodedata.normalize("NFC", flat.replace("\n", " ").replace("\xa0", " "))
    lines = list(filter(None, map(str.strip, flat.split(BREAK))))
    if not _is_tidy(" ".join(lines)):
        lines = list(filter(None, map(_squeezed, lines)))
    return BULLET.sub("- ", "\n".join(lines).rstrip(f"{ITEM}\n"))


def _unescaped(markup: str) -> str:
    """An ad may show `&lt;div&gt;` on purpose, so a layer goes only if most tags are in it."""
    for _ in range(MAX_ESCAPE_LAYERS):
        if not ESCAPED_TAG.search(markup):
            break
        if "<" in markup and len(ESCAPED_TAG.findall(markup)) <= markup.count("<"):
            break
        markup = unescape(markup, QUOTES)
    return markup

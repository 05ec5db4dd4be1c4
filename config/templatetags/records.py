"""A row of any table as a person would write it, for the admin's lists and pages."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Any

from django import template
from django.contrib import admin
from django.contrib.admin.utils import quote
from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Field, Model
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator, capfirst

from config.templatetags.console import bare, outlink, span, words

register = template.Library()

NOTHING, DELETED = "–", "Deleted"
CELL_LENGTH, LISTED = 90, 12
BADGES = ("state", "status", "verdict", "last_read")
CONSOLE_PAGES = {"jobsource": "source", "ad": "ad", "role": "role", "replay": "replay"}
UNGROUPED = ("id", "pid", "key")  # numbers that name something, and count nothing


def value_of(row: Model, field: "Field[Any, Any]") -> str:
    """As text, but for a badge or a time. Empty if there is none."""
    try:
        value = getattr(row, field.name)
    except ObjectDoesNotExist:  # history outlives its source
        return DELETED
    if value in (None, "", [], {}):
        return ""
    if field.choices:
        label = str(dict(field.flatchoices).get(value, value))
        if field.name in BADGES:
            return badge(value, label.lower())
        return label.capitalize() if label == words(str(value)).title() else capfirst(label)
    if field.name == "bytes":
        return filesizeformat(value)
    return str(value) if field.name in UNGROUPED else in_words(value)


def badge(tone: str, text: str) -> str:
    return format_html('<span class="jc-badge jc-{}">{}</span>', tone, text)


def in_words(value: Any) -> str:
    match value:
        case None:
            return NOTHING
        case bool():
            return "Yes" if value else "No"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.3f}".rstrip("0").removesuffix(".")
        case datetime():
            return format_html("<time>{}</time>", f"{timezone.localtime(value):%-d %b %Y %H:%M:%S}")
        case date():
            return format_html("<time>{}</time>", f"{value:%-d %b %Y}")
        case timedelta():
            return span(value)
        case bytes() | memoryview():
            return filesizeformat(len(value))
        case list() if len(value) > LISTED:
            return f"{in_words(value[:LISTED])} and {len(value) - LISTED:,} more"
        case list():
            return ", ".join(map(in_words, value))
        case dict():
            return ", ".join(f"{words(name)}: {in_words(part)}" for name, part in value.items())
    return str(value)


def label_of(table: Any, name: str, usual: object) -> str:
    return capfirst(words(table.labels.get(name, str(usual))))


def shortened(text: str) -> str:
    return text if hasattr(text, "__html__") else Truncator(bare(text)).chars(CELL_LENGTH)


@register.filter(is_safe=True)
def heading(row: object) -> str:
    """A row's name, with its hashes cut short."""
    numbered = re.sub(r"^\w+ object \((\d+)\)$", r"Number \1", str(row))
    return re.sub(r"(?<![/0-9a-f])([0-9a-f]{8})[0-9a-f]{24}\b", r"\1…", numbered)


def link(path: str, text: object) -> str:
    return format_html('<a class="jc-link" href="{}">{}</a>', path, text)


@register.filter
def facts(form: Iterable[Any]) -> Iterator[tuple[str, str, str]]:
    """The label, value and help of each field of an admin form that has something to say."""
    for item in (item for fieldset in form for line in fieldset for item in line):
        row, name = item.form.instance, item.field["name"]
        field = next((field for field in row._meta.fields if field.name == name), None)
        value = _in_full(row, field) if field else item.contents()
        hint = "" if name in item.model_admin.labels else item.field["help_text"]
        if value and not (field and field.auto_created):
            yield label_of(item.model_admin, name, item.field["label"]), value, hint


def _in_full(row: Model, field: "Field[Any, Any]") -> str:
    text = value_of(row, field)
    value = None if text == DELETED else getattr(row, field.name)
    if isinstance(value, Model) and admin.site.is_registered(type(value)):
        return link(page_of(value), text)
    if text and isinstance(value, dict | list):
        return outline(value)
    return outlink(text, text) if field.name.endswith("url") else text


def page_of(row: Model) -> str:
    """Its page in the console, if it has one there."""
    name = str(row._meta.model_name)
    if page := CONSOLE_PAGES.get(name):
        return reverse(page, args=[row.pk])
    return reverse(f"admin:{row._meta.app_label}_{name}_change", args=[quote(row.pk)])


def outline(value: Any) -> str:
    """JSON as nested lists of facts."""
    if isinstance(value, dict) and value:
        parts = ((capfirst(words(name)) or "All", outline(part)) for name, part in value.items())
        rows = format_html_join("", "<dt>{}</dt><dd>{}</dd>", parts)
        return format_html('<dl class="jc-outline">{}</dl>', rows)
    if isinstance(value, list) and any(isinstance(part, dict | list) for part in value):
        return format_html_join("", "{}", ([outline(part)] for part in value))
    return in_words(value) or NOTHING

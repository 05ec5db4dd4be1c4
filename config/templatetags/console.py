"""Small words and shapes for the console's templates."""

import math
import re
from datetime import datetime, timedelta
from urllib.parse import urlencode

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from runs.models import Control
from scraping.urls import web_link
from sources.advice import ADVICE, Advice
from sources.models import OperatorAction

register = template.Library()

UNITS = (("d", 86400, 2), ("h", 3600, 2), ("min", 60, 1))  # name, seconds, used from how many


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true">{}</span>', name)


@register.filter
def span(length: timedelta | float) -> str:
    seconds = length.total_seconds() if isinstance(length, timedelta) else length
    for name, size, least in UNITS:
        if seconds >= size * least:
            return f"{round(seconds / size):,} {name}"
    return f"{seconds:.0f} s"


@register.filter
def when(moment: datetime | str | None) -> str:
    """As "3 h ago" or "in 5 min", with the local time as a tooltip."""
    if not moment:
        return ""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    distance = (moment - timezone.now()).total_seconds()
    if abs(distance) < 60:
        words = "in a moment" if distance > 0 else "just now"
    else:
        words = f"in {span(distance)}" if distance > 0 else f"{span(-distance)} ago"
    local = f"{timezone.localtime(moment):%Y-%m-%d %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), local, words)


@register.filter
def bare(url: str) -> str:
    return url.removeprefix("https://").removeprefix("www.").removesuffix("/")


@register.filter
def outlink(url: str, text: str = "") -> str:
    """A scraped or typed URL. It becomes a link only if it is http(s), and else stays text."""
    if not (target := web_link(url)):
        return text or url
    link = '<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>'
    return format_html(link, target, text or bare(url))


@register.filter
def number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}"


@register.filter
def money(amount: float) -> str:
    """To the cent, or to two digits where that would show nothing."""
    places = max(2, 1 - math.floor(math.log10(amount))) if amount > 0 else 2
    return f"{settings.CURRENCY} {amount:,.{places}f}"


@register.filter
def percent(part: float, whole: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{int(100 * part / whole):,}%"


@register.filter
def words(name: str) -> str:
    return re.sub(r"(?i)\b(url|id)\b", lambda found: found[0].upper(), name.replace("_", " "))


@register.filter
def advice(category: str) -> Advice | None:
    return ADVICE.get(category)


@register.filter
def action_details(action: OperatorAction) -> str:
    """A setting that was changed is recorded as its old and its new value."""
    is_change = action.action in ("reconfigure", "rename")
    glue = " → " if is_change else ", "
    return "; ".join(
        f"{words(name)}: {glue.join(map(str, value)) if isinstance(value, list) else value}"
        for name, value in action.detail.items()
    )


@register.filter
def as_query(control: Control) -> str:
    return urlencode({"scope": control.scope, "name": control.name})

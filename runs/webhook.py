"""Send waiting alerts to JOBCACHE_ALERT_WEBHOOK, many to a message."""

import html
import re
from contextlib import closing
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from observations.schedule import back_off
from runs.models import Alert
from runs.providers import open_providers
from scraping.contract.errors import ScrapeError
from scraping.contract.messages import Kind, Message, Request
from scraping.fetch.web import Web
from scraping.urls import bare_host
from sources.transactions import retried

MAX_CHARACTERS = 2000  # Discord's limit, and the smallest
MAX_LINE = MAX_CHARACTERS // len("&amp;")  # so that any one alert fits, however it is escaped
MESSAGES_AT_ONCE = 5
TOO_OLD = timedelta(days=2)


def send_alerts() -> None:
    """An alert counts as sent only once the webhook has taken it."""
    if not settings.ALERT_WEBHOOK or not (alerts := _claim()):
        return
    with closing(open_providers()) as providers:
        web = Web(providers, Message(kind=Kind.DISCOVER, spacing=min(settings.HOST_SPACING, 1)))
        for sent in range(1, MESSAGES_AT_ONCE + 1):
            if not _send(web, alerts) or sent == MESSAGES_AT_ONCE or not (alerts := _claim()):
                return


def send_now(text: str) -> None:
    """Send one text at once, without storing an Alert. Raises ScrapeError."""
    with closing(open_providers()) as providers:
        request = Request(url=settings.ALERT_WEBHOOK, body=_body([Alert(text=text)]))
        Web(providers, Message(kind=Kind.DISCOVER, spacing=0)).send(request, robots=False)


@retried
def _claim() -> list[Alert]:
    now = timezone.now()
    waiting = Alert.objects.filter(sent_at=None, at__gt=now - TOO_OLD).order_by("at", "pk")
    alerts: list[Alert] = []
    for alert in waiting.select_for_update()[:100]:
        # None overtakes an earlier one, or a recovery could come before its failure.
        if alert.next_try_at > now or len(_text([*alerts, alert])) > MAX_CHARACTERS:
            break
        alerts.append(alert)
    _rows(alerts).update(next_try_at=now + timedelta(minutes=2), tries=F("tries") + 1)
    return alerts


def _send(web: Web, alerts: list[Alert]) -> bool:
    try:
        web.send(Request(url=settings.ALERT_WEBHOOK, body=_body(alerts)), robots=False)
    except ScrapeError as error:
        wait = timedelta(seconds=web.result.cool_down) or back_off(alerts[0].tries + 1)
        _rows(alerts).update(next_try_at=timezone.now() + wait, error=error.problem.message)
        return False
    _rows(alerts).update(sent_at=timezone.now(), error="")
    return True


def _rows(alerts: list[Alert]) -> QuerySet[Alert]:
    return Alert.objects.filter(pk__in=[alert.pk for alert in alerts])


def _is_discord() -> bool:
    return bare_host(urlsplit(settings.ALERT_WEBHOOK)).endswith(("discord.com", "discordapp.com"))


def _text(alerts: list[Alert]) -> str:
    """Names and errors quote scraped text, which must not become a mention or a link."""
    text = "\n".join(alert.text[:MAX_LINE] for alert in alerts)
    return (
        re.sub(r"[\\*_~`|\[\]<>]", r"\\\g<0>", text)
        if _is_discord()
        else html.escape(text, quote=False)
    )


def _body(alerts: list[Alert]) -> dict[str, Any]:
    if _is_discord():  # flag 4: no link previews
        return {"content": _text(alerts), "allowed_mentions": {"parse": []}, "flags": 4}
    return {"text": _text(alerts), "mrkdwn": False, "unfurl_links": False}

"""A webhook that takes any alert, and keeps the latest."""

import json
from collections import deque
from typing import Any

import httpx

HOSTS = ("hooks.slack.com", "discord.com", "hooks.example")
received: deque[Any] = deque(maxlen=100)


def answer(request: httpx.Request) -> tuple[int, str, bytes] | None:
    if request.method != "POST" or request.url.host not in HOSTS:
        return None
    received.append(json.loads(request.content))
    return 200, "text/plain", b"ok"

"""The console's buttons: the POST of each, through Django's handler and middleware."""

import json
from functools import partial
from typing import Any

from django.test import Client

from benchmarks.boards import ADS_PER_BOARD, UNREAD, board_urls
from benchmarks.routes import TRIES, operator_client
from benchmarks.usage import Timings, timed, typical
from observations.models import Ad
from sources.models import JobSource

IMPORTED = 100
Post = tuple[str, dict[str, Any]]  # a path and a form


def buttons() -> Timings:
    """Each try is on another source, which it deletes in the end."""
    client = operator_client()
    sources = list(JobSource.objects.filter(open_ads__gt=0).order_by("-pk")[: TRIES + 1])
    tries = [
        {name: timed(partial(_press, client, *post)) for name, post in _posts(source).items()}
        for source in sources
    ]
    timings: Timings = {name: typical(each[name] for each in tries[1:]) for name in tries[0]}
    for name in ("pause", "resume", "rerun"):
        path = f"/sources/do/{name}/?everything=1"
        timings[f"{name}, all sources"] = timed(partial(_press, client, path, {}))
    return timings


def _posts(source: JobSource) -> dict[str, Post]:
    ad = Ad.objects.filter(job__source=source).order_by("pk")[0]
    first_unread = 5 * UNREAD + source.pk * 2 * IMPORTED * ADS_PER_BOARD
    added, other, *imported = board_urls((IMPORTED + 2) * ADS_PER_BOARD, first_unread)
    listing = {"text": "\n".join(imported)}

    def on_source(action: str, **form: Any) -> Post:
        return f"/sources/do/{action}/?source={source.pk}", form

    return {
        "detect": ("/sources/detect/", {"url": added}),
        "ask for a preview": ("/sources/preview/", {"url": added}),
        "add": ("/sources/add/", {"url": added}),
        f"check a list of {IMPORTED}": ("/sources/import/", listing),
        f"import a list of {IMPORTED}": ("/sources/import/", listing | {"import": ""}),
        "rerun": on_source("rerun"),
        "pause": on_source("pause"),
        "resume": on_source("resume"),
        "tag": on_source("tag", add="timed"),
        "edit, with a new name": on_source("edit", name="Firma AG", freshness=3),
        "replay": (f"/replay/?source={source.pk}", {}),
        "report an ad": (f"/search/report/{ad.pk}/?q=timed", {"reason": "irrelevant"}),
        "erase an ad": (f"/ads/{ad.pk}/erase/", {}),
        "switch": on_source("switch", url=other),
        "delete": on_source("delete", count=1),
        "quota": ("/overview/control/", {"scope": "everything", "daily_requests": 10**9}),
        "sweep": ("/overview/sweep/", {}),
    }


def _press(client: Client, path: str, form: dict[str, Any]) -> None:
    response = client.post(path, form)
    notice = json.loads(response.get("HX-Trigger", "{}")).get("done", {})
    assert response.status_code < 400, (path, response.status_code)
    assert not notice.get("failed"), (path, notice)
    assert b'role="alert"' not in response.content, (path, response.content)

"""The console's buttons: the POST of each, through Django's handler and middleware."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from django.test import Client
from django.utils import timezone

from benchmarks.boards import ADS_PER_BOARD, UNREAD, board_urls
from benchmarks.routes import TRIES, operator_client
from benchmarks.usage import FORGOTTEN, Timings, timed, typical
from observations.models import Ad, BadResult, RoleLink
from runs.models import Device, Replay
from runs.views.devices import CHANGES
from scraping import adapters
from sources.models import Family, JobSource, Suggestion
from sources.views.actions import ACTIONS

IMPORTED = 100
Post = tuple[str, str, dict[str, Any]]  # a name, a path and a form


def buttons() -> Timings:
    """Each try is on another source, which it deletes in the end."""
    client = operator_client()
    sources = list(JobSource.objects.filter(open_ads__gt=0).order_by("-pk")[: TRIES + 1])
    tries = [
        {name: timed(partial(_press, client, path, form)) for name, path, form in _posts(source)}
        for source in sources
    ]
    timings: Timings = {name: typical(each[name] for each in tries[1:]) for name in tries[0]}
    timings["add the starter list"] = timed(partial(_press, client, "/sources/starter/", {}))
    for name in ("pause", "resume", "rerun"):
        path = f"/sources/do/{name}/?everything=1"
        timings[f"{name}, all sources"] = timed(partial(_press, client, path, {}))
    return dict.fromkeys(ACTIONS.keys() - timings, FORGOTTEN) | timings


def _posts(source: JobSource) -> Iterator[Post]:
    """Lazily, since a button may need what the one before it has made."""
    first_unread = 5 * UNREAD + source.pk * 2 * IMPORTED * ADS_PER_BOARD
    unread = iter(board_urls(2 * IMPORTED * ADS_PER_BOARD, first_unread))
    return chain(
        _adding(unread), _on_ads(source), _on_a_source(source, unread), _operating(source.pk)
    )


def _adding(unread: Iterator[str]) -> Iterator[Post]:
    pasted = {"url": next(unread)}
    listing = {"text": "\n".join(next(unread) for _ in range(IMPORTED))}
    yield "detect", "/sources/detect/", pasted
    yield "ask for a preview", "/sources/preview/", pasted
    yield "add", "/sources/add/", pasted
    yield f"check a list of {IMPORTED}", "/sources/import/", listing
    yield f"import a list of {IMPORTED}", "/sources/import/", listing | {"import": ""}


def _on_ads(source: JobSource) -> Iterator[Post]:
    ad, one, other = Ad.objects.filter(job__source=source).order_by("job__role")[:3]
    yield "report an ad", f"/search/report/{ad.pk}/?q=timed", {"reason": "irrelevant"}
    yield "report a missing ad", "/search/report/?q=timed", {"note": "timed"}
    yield "resolve a report", f"/bad-results/{BadResult.objects.latest('pk').pk}/resolve/", {}
    link, _ = RoleLink.objects.update_or_create(
        {"first_ad": one, "second_ad": other, "state": RoleLink.State.SUGGESTED},
        first_id=one.job.role_id,
        second_id=other.job.role_id,
    )
    yield "link two roles", f"/review/{link.pk}/link/", {}
    yield "unlink them", f"/review/{link.pk}/reject/", {}
    yield "try a replay", f"/replay/?source={source.pk}", {}
    yield "apply it", f"/replay/{Replay.objects.latest('pk').pk}/", {}
    yield "erase an ad", f"/ads/{ad.pk}/erase/", {}


def _on_a_source(source: JobSource, unread: Iterator[str]) -> Iterator[Post]:
    def action(name: str, form: dict[str, Any] | None = None) -> Post:
        return name, f"/sources/do/{name}/?source={source.pk}", form or {}

    def suggest() -> Suggestion:
        board = adapters.board_for(next(unread))
        return source.suggestions.create(family_id=board.family, key=board.key, url=board.url)

    edited = {"name": "Firma AG", "freshness": 3}
    yield from map(action, ("rerun", "pause", "resume"))
    yield action("tag", {"add": "timed"})
    yield "preview an edit", f"/sources/preview/edit/?source={source.pk}", edited
    yield action("edit", edited)
    JobSource.objects.filter(pk=source.pk).update(held_since=timezone.now())
    yield action("confirm_drop")
    for name in ("dismiss", "accept"):
        yield f"{name} one board", f"/suggestions/{suggest().pk}/{name}/", {}
        suggest()
        yield action(name)
    yield "switch to a page", *action("switch", {"url": f"https://firm{source.pk}.example/"})[1:]
    yield action("switch", {"url": next(unread)})
    yield action("switch_back")
    yield action("delete", {"count": 1})


def _operating(number: int) -> Iterator[Post]:
    restricted = Family.objects.filter(needs_permission=True)[0].name
    yield "quota", "/overview/control/", {"scope": "everything", "daily_requests": 10**9}
    yield "kill switch", "/overview/control/flip/?scope=host&name=stopped.example&to=stop", {}
    yield "sweep", "/overview/sweep/", {}
    yield "test alert", "/overview/test-alert/", {}
    yield "record a permission", f"/overview/permit/{restricted}/", {"note": "timed"}
    yield "revoke it", f"/overview/revoke/{restricted}/", {}
    yield "invite a device", "/devices/invite/", {"name": f"timed {number}"}
    device = Device.objects.latest("pk")
    yield "set its cost", f"/devices/{device.pk}/cost/", {"cost": 2}
    for change in CHANGES:
        yield f"{change} a device", f"/devices/{device.pk}/{change}/", {}


def _press(client: Client, path: str, form: dict[str, Any]) -> None:
    response = client.post(path, form)
    notice = json.loads(response.get("HX-Trigger", "{}")).get("done", {})
    assert response.status_code < 400, (path, response.status_code)
    assert not notice.get("failed"), (path, notice)
    assert "Left out" not in str(notice), (path, notice)
    assert b'role="alert"' not in response.content, (path, response.content)

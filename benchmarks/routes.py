"""Every API route, MCP tool and console page, asked through Django's handler and middleware."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from benchmarks.boards import ADS_PER_BOARD, RESUME, UNREAD, board_urls, corpus, job_url
from benchmarks.usage import FORGOTTEN, Timings, Usage, stopwatch, timed, typical
from config.api import api
from config.models import ApiToken, Scope
from observations.mcp.tools import TOOLS
from observations.models import Ad, ObjectRef, SearchEntry
from runs import planner
from runs.models import Task
from runs.providers import open_providers
from runs.statistics.rollup import roll_up
from sources.services import add_source
from tests.support.crowd import console_pages
from tests.support.devices import Remote

TRIES = 7
# What makes a row comes before what reads it, and that before what deletes it.
METHODS = ("POST", "PUT", "PATCH", "GET", "DELETE")
MAKES = {
    "/api/v1/contributions": "lease_id",
    "/api/v1/imports": "import_id",
    "/api/v1/resumes": "resume_id",
}
SIMILAR = "/api/v1/ads/{ad_id}/similar"  # it needs an embedder, so the part `meaning` has it
Json = dict[str, Any]


def api_routes() -> Timings:
    client, tries, timings = api_client(), samples(), Timings()
    paths = api.get_openapi_schema()["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path] if path != SIMILAR]
    for method, path in sorted(routes, key=lambda route: METHODS.index(route[0])):
        try:
            timings[f"{method} {path}"] = typical_of(partial(ask, client, method, path), tries)
        except KeyError:
            timings[f"{method} {path}"] = FORGOTTEN
    return timings | _device_routes()


def ask(client: Client, method: str, path: str, sample: Json) -> None:
    """Raises KeyError for a route that needs something which the sample lacks."""
    url = path.format_map(sample)
    if method.startswith("P"):
        response = client.generic(method, url, json.dumps(sample[path]), "application/json")
    else:
        response = client.generic(method, url, query_params=sample.get(f"{path}?"))
    assert response.status_code < 300, (method, url, response.content[:500])
    if method == "POST" and path in MAKES:
        sample[MAKES[path]] = response.json()["id"]


def _device_routes() -> Timings:
    """A device enrols, and reads one new board."""
    timings, board = Timings(), board_urls(ADS_PER_BOARD, after=4 * UNREAD)[0]
    source, _ = add_source(board, by="benchmark")
    planner.plan()
    Task.objects.exclude(source=source).filter(state=Task.State.QUEUED).update(
        state=Task.State.DONE
    )
    with stopwatch(timings, "a device enrols and starts"):
        device = Remote(SimpleNamespace(providers=open_providers))
    with stopwatch(timings, "a device polls"):
        [assignment] = device.ask()
    result = device.read(assignment)
    with stopwatch(timings, f"a device submits {ADS_PER_BOARD} ads"):
        device.submit(assignment, result)
    return timings


def mcp_tools() -> Timings:
    client, tries = api_client(), samples()

    def call(name: str, sample: Json) -> None:
        arguments = {key: sample[key] for key in TOOLS[name].model_fields if key in sample}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        response = client.post(
            "/api/v1/mcp",
            json.dumps(message | {"params": {"name": name, "arguments": arguments}}),
            content_type="application/json",
            headers={"Accept": "application/json, text/event-stream"},
        )
        assert not response.json()["result"].get("isError"), response.content

    return {name: typical_of(partial(call, name), tries) for name in TOOLS}


def console() -> Timings:
    client, tries = operator_client(), samples()
    timings: Timings = {"the overview's sums, in the background": timed(roll_up)}
    stored = ObjectRef.objects.filter(job__ads=tries[0]["ad_id"])[0]
    pages = console_pages() | {
        "evidence": f"/ads/{tries[0]['ad_id']}/evidence/{stored.digest}/?field=title",
        "search for a word": "/search/?q={q}",
        "search, download": "/search/download/ads.csv?q={q}",
        "sources, download": "/sources/export.csv",
    }
    shown = {resolve(path.partition("?")[0]).route for path in pages.values()}
    for route in _routes(get_resolver()):
        if route not in shown and not route.startswith(("admin/", "api/")):
            is_page = "<" not in route and client.get(f"/{route}").status_code == 200
            pages |= {f"/{route}": f"/{route}"} if is_page else {}

    def show(path: str, sample: Json) -> None:
        response = client.get(path.format_map(sample))
        assert response.status_code == 200, (path, response.status_code)
        response.getvalue()

    return timings | {name: typical_of(partial(show, path), tries) for name, path in pages.items()}


def _routes(resolver: URLResolver, prefix: str = "") -> Iterator[str]:
    for entry in resolver.url_patterns:
        route = f"{prefix}{entry.pattern}"
        yield from _routes(entry, route) if isinstance(entry, URLResolver) else [route]


def operator_client() -> Client:
    client = Client(headers={"Host": "localhost"})
    rights = {"is_staff": True, "is_superuser": True}
    client.force_login(User.objects.get_or_create(username="benchmark", defaults=rights)[0])
    return client


def api_client() -> Client:
    _, secret = ApiToken.objects.issue("benchmark", Scope.values)
    return Client(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"})


def typical_of(work: Callable[[Json], None], tries: list[Json]) -> Usage:
    """The first try only warms up."""
    return typical([timed(partial(work, sample)) for sample in tries][1:])


def samples() -> list[Json]:
    """For each try another ad and another query, and the requests that are made of them."""
    entries = SearchEntry.objects.values_list("ad", flat=True)
    ids = random.Random(1).sample(list(entries), 100 * (TRIES + 1))
    ads = list(Ad.objects.filter(id__in=ids).select_related("job"))
    queries = [text for kind, text, _ in corpus().queries(200, seed=9) if kind == "word"]
    return [_sample(n, ads[n :: TRIES + 1], queries[n]) for n in range(TRIES + 1)]


def _sample(number: int, ads: list[Ad], query: str) -> Json:
    ad = ads[0]
    return {
        "ad_id": ad.id,
        "role_id": ad.job.role_id,
        "url": ad.url,
        "q": query,
        "/api/v1/lookup?": {"url": ad.url},
        "/api/v1/search?": {"q": query},
        "/api/v1/search/trend?": {"q": query},
        "/api/v1/lookup": {"urls": [each.url for each in ads]},
        "/api/v1/match": {"text": f"{ad.cell('title')}\n{ad.cell('description')}"},
        "/api/v1/search/reports": {"query": {"q": query}, "ad_id": ad.id},
        "/api/v1/imports": {"url": job_url(20 + number), "wait": 0},
        "/api/v1/contributions": {"url": job_url(30 + number)},
        "/api/v1/contributions/{lease_id}": {
            "language": ad.language,
            "fields": {"title": {"cell": ad.cell("title"), "method": "page"}},
        },
        "/api/v1/resumes": {"url": f"{RESUME}{number}"},
    }

"""What a user would pick instead: Django's own PostgreSQL search, and Meilisearch."""

import socket
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Any

import httpx

from observations.batching import batches

FACETS = ["canton", "language", "work_mode"]
CONFIGS = {"de": "german", "en": "english", "fr": "french", "it": "italian"}

Ads = Iterable[dict[str, Any]]


def flat(ad: dict[str, Any]) -> dict[str, Any]:
    place = ad["locations"][0]
    same = {name: ad.get(name, "") for name in ("title", "company", "description", *FACETS)}
    return same | {"id": ad["number"], "city": place["city"], "canton": place.get("canton", "")}


@cache
def plain_model() -> Any:
    from django.contrib.postgres.indexes import GinIndex
    from django.contrib.postgres.search import SearchVectorField
    from django.db import models

    class PlainAd(models.Model):  # noqa: DJ008
        title, company, city, description = (models.TextField() for _ in range(4))
        canton, language, work_mode = (models.TextField() for _ in range(3))
        vector = SearchVectorField(null=True)

        class Meta:
            app_label = "benchmarks"
            indexes = [GinIndex(fields=["vector"], name="plain_vector")]

    return PlainAd


def fill_plain(ads: Ads) -> None:
    """Each ad is stemmed in its own language, and its title weighs most."""
    from django.contrib.postgres.search import SearchVector
    from django.db import connection

    model = plain_model()
    with connection.schema_editor() as editor:
        editor.execute(f"DROP TABLE IF EXISTS {model._meta.db_table}")  # of a run that was stopped
        editor.create_model(model)
        editor.deferred_sql.clear()
    for batch in batches(ads, 1000):
        model.objects.bulk_create(model(**flat(ad)) for ad in batch)
    for language, config in CONFIGS.items():
        model.objects.filter(language=language).update(
            vector=SearchVector("title", config=config, weight="A")
            + SearchVector("company", "city", config=config, weight="B")
            + SearchVector("description", config=config, weight="D")
        )
    with connection.cursor() as cursor:
        cursor.execute(f"VACUUM FULL {model._meta.db_table}")
    with connection.schema_editor() as editor:
        editor.add_index(model, model._meta.indexes[0])


def vacuum() -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def ask_plain(text: str, canton: str = "") -> tuple[int, list[int]]:
    from django.contrib.postgres.search import SearchQuery, SearchRank
    from django.db.models import Count, F

    ads = plain_model().objects.filter(**{"canton": canton} if canton else {})
    ranked = ads.order_by("id")
    if text:
        typed, kind = (f"{text[:-1]}:*", "raw") if text.endswith("*") else (text, "websearch")
        query = reduce(
            or_, (SearchQuery(typed, config=c, search_type=kind) for c in CONFIGS.values())
        )
        ads = ads.filter(vector=query)
        ranked = ads.annotate(rank=SearchRank(F("vector"), query)).order_by("-rank", "id")
    hits = list(ranked.defer("vector")[:20])
    facets = [list(ads.values_list(name).annotate(ads=Count("*"))) for name in FACETS]
    return sum(count for _, count in facets[0]), [hit.pk for hit in hits]


@contextmanager
def meilisearch(program: str, folder: Path) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [program, "--no-analytics", "--http-addr", address, "--max-indexing-memory", "4Gb"]
    quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        subprocess.Popen(command, cwd=folder, **quiet) as server,
        httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=300) as client,
    ):
        try:
            while server.poll() is None:
                with suppress(httpx.ConnectError):
                    client.get("/health")
                    break
                time.sleep(0.2)
            yield client
        finally:
            server.terminate()


def fill_meilisearch(client: httpx.Client, ads: Ads) -> None:
    settings = {
        "searchableAttributes": ["title", "company", "city", "description"],
        "filterableAttributes": FACETS,
    }
    client.patch("/indexes/ads/settings", json=settings).raise_for_status()
    for batch in batches(map(flat, ads), 50_000):
        client.post("/indexes/ads/documents?primaryKey=id", json=batch).raise_for_status()
    while client.get("/tasks?statuses=enqueued,processing").json()["total"]:
        time.sleep(1)
    assert not (failed := client.get("/tasks?statuses=failed").json()["results"]), failed


def ask_meilisearch(client: httpx.Client, text: str, canton: str) -> dict[str, Any]:
    body = {
        "q": text.rstrip("*"),  # its last word is always a prefix
        "filter": f"canton = {canton}" if canton else None,
        "facets": FACETS,
        "matchingStrategy": "all",
        "attributesToCrop": ["description"],
        "attributesToHighlight": ["title", "description"],
    }
    return client.post("/indexes/ads/search", json=body).raise_for_status().json()

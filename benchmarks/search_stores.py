"""A store of ours in a process of its own, so that one run can ask both databases in turn."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.search_corpus import ADS_PER_SOURCE
from observations.batching import batches

NO_CELLS = ("number", "role", "language")


@contextmanager
def store(home: Path, database_url: str = "") -> Iterator[ProcessPoolExecutor]:
    with ProcessPoolExecutor(1, get_context("spawn"), _open, (home, database_url)) as process:
        yield process


def _open(home: Path, database_url: str) -> None:
    import django

    os.environ.update(
        DJANGO_SETTINGS_MODULE="config.settings",
        JOBCACHE_HOME=str(home),
        DATABASE_URL=database_url,
        OPENBLAS_NUM_THREADS="1",
    )
    django.setup()
    from config.store import open_store

    open_store()


def fill(ads: Iterable[dict[str, Any]]) -> None:
    """Rows are inserted in bulk, and indexed as ingest indexes them."""
    from django.db import transaction
    from django.utils import timezone

    from observations.bulk import write
    from observations.models import Ad, Job, Presence, Role
    from observations.search.index import index_ads
    from sources.services import add_source

    now = timezone.now()
    evidence = {"observed_at": now.isoformat(), "evidence": [{"method": "api", "object": ""}]}
    for number, batch in enumerate(batches(ads, ADS_PER_SOURCE)):
        source, _ = add_source(f"https://jobs.lever.co/b{number}", by="benchmark")
        jobs = {str(ad["number"]): Job(id=str(ad["number"]), role_id=ad["role"]) for ad in batch}
        rows = [
            Ad(
                id=str(ad["number"]),
                job_id=str(ad["number"]),
                language=ad["language"],
                first_seen=now,
                changed_at=now,
                fields={k: {"cell": v, **evidence} for k, v in ad.items() if k not in NO_CELLS},
            )
            for ad in batch
        ]
        for job in jobs.values():
            job.role_id = f"role_{job.role_id:032}"
        listed = {"source": source, "revision": 1, "first_seen": now}
        with transaction.atomic():
            write([Role(id=role) for role in {job.role_id for job in jobs.values()}])
            write(list(jobs.values()))
            write(rows)
            write([Presence(job_id=job, listed_id=job, **listed) for job in jobs])
            index_ads(rows)


def ask(text: str, canton: str = "", facets: Any = ()) -> tuple[int, list[int]]:
    from observations.search.find import search
    from observations.search.query import Query

    results = search(Query(q=text, canton=[canton], facets=facets))
    return results["total"], [int(ad["ad_id"]) for ad in results["hits"]]


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    answer = function(*arguments)
    return 1000 * (time.perf_counter() - started), answer

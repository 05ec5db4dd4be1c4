"""Is a lookup as quick at 200,000 ads as at 2,000? Two stores are asked in turn, through the API.

Run: python -m benchmarks.lookup [EMPTY_DATABASE_URL ANOTHER_EMPTY_DATABASE_URL]
"""

import random
import sys
import time
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.search_stores import store

FEW, MANY, ADS_EACH = 2000, 200_000, 500
ROUNDS = 300
MOST_GROWTH = 1.5
FORMS = {
    "The board's URL": "https://boards.greenhouse.io/firm{firm}/jobs/{job}?gh_src=mail",
    "An alias": "https://firm{firm}.example/careers/{job}",
    "An embedded job id": "https://elsewhere.example/jobs?gh_jid={job}",
    "An unknown URL": "https://unknown.example/jobs/{job}",
}


def fill(count: int) -> None:
    from django.db import connection, transaction
    from django.utils import timezone

    from observations.bulk import write
    from observations.models import Ad, Alias, Job, Presence, Role
    from scraping.contract.hashing import digest
    from scraping.identity import ad_id, job_id_from_url, role_id
    from sources.services import add_source

    now = timezone.now()
    evidence = {"observed_at": now.isoformat(), "evidence": [{"method": "api", "object": ""}]}
    cells = {"title": "Polymechanikerin", "description": "Wir suchen eine Fachkraft.\n" * 60}
    fields = {name: {"cell": cell, **evidence} for name, cell in cells.items()}
    for firm in range(count // ADS_EACH):
        source, _ = add_source(f"https://job-boards.greenhouse.io/firm{firm}", by="benchmark")
        rows = []
        for number in range(firm * ADS_EACH, (firm + 1) * ADS_EACH):
            url = f"{source.url}/jobs/{number + 10**6}"
            alias = FORMS["An alias"].format(firm=firm, job=number + 10**6)
            key, role = digest(url), role_id(url)
            job = {"family": "greenhouse", "external_id": str(number + 10**6), "state": "open"}
            ad = {"language": "de", "url": url, "first_seen": now, "changed_at": now}
            listed = {"source_id": source.pk, "revision": 1, "first_seen": now}
            rows.append(
                (
                    Role(id=role),
                    Job(id=key, role_id=role, identity_url=url, url=url, **job),
                    Alias(id=job_id_from_url(alias), job_id=key, url=alias),
                    Ad(id=ad_id(url, "de"), job_id=key, fields=fields, **ad),
                    Presence(job_id=key, listed_id=key, **listed),
                )
            )
        with transaction.atomic():
            for of_one_model in zip(*rows, strict=True):
                write(of_one_model)
    if connection.vendor == "postgresql":  # as autovacuum would have by now
        connection.cursor().execute("ANALYZE")


@cache
def client() -> Any:
    from django.test import Client

    from config.models import ApiToken

    _, secret = ApiToken.objects.issue("benchmark", ["read"])
    return Client(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"})


def milliseconds(form: str, count: int) -> float:
    """Of CPU on SQLite. PostgreSQL works in another process, so there it is the wall's time."""
    from django.db import connection

    number = random.randrange(count)
    url = form.format(firm=number // ADS_EACH, job=number + 10**6)
    clock = time.process_time if connection.vendor == "sqlite" else time.perf_counter
    started = clock()
    response = client().get("/api/v1/lookup", {"url": url})
    spent = clock() - started
    assert response.status_code == (404 if "unknown" in url else 200), response.content
    return 1000 * spent


def main(few_url: str = "", many_url: str = "") -> bool:
    with (
        TemporaryDirectory() as home,
        store(Path(home, "few"), few_url) as few,
        store(Path(home, "many"), many_url) as many,
    ):
        stores = {FEW: few, MANY: many}
        for count, process in stores.items():
            process.submit(fill, count).result()
        print(f"| Median ms | {FEW:,} ads | {MANY:,} ads | Ratio |")
        ratios = []
        for name, form in FORMS.items():
            times = [
                [process.submit(milliseconds, form, n).result() for n, process in stores.items()]
                for _ in range(ROUNDS)
            ]
            small, large = map(median, zip(*times, strict=True))
            ratios.append(large / small)
            print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.2f} |", flush=True)
    return max(ratios) <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))

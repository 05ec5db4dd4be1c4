"""Does any page slow down in a large store? Run: python benchmarks/console.py [SOURCES]

Times every page and admin list at 50 sources and 2,000 ads, then at 5,000 and 200,000, in a scratch
store; each list also with a search and with its filters. TEST_DATABASE_URL selects PostgreSQL. It
must run on this machine, since its CPU time is added. A time is the median of five, and each of a
search's five is for another word.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median
from uuid import uuid4

import django

sys.path[0] = str(Path(__file__).resolve().parent.parent)
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"

django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402

from observations.models import SearchState  # noqa: E402
from runs.statistics.rollup import roll_up  # noqa: E402
from sources.catalog import mirror_registry  # noqa: E402
from tests.support.crowd import add_crowd, console_pages, narrowed_lists  # noqa: E402

FEW, MANY, ADS_EACH = 50, 5000, 40
MOST_GROWTH = 3
TRIES = 5
SEARCH, ADMIN = "/search/?q=", "/admin/observations/ad/?q="
# No page asks for one of these, so each is timed when it is first seen.
NEW_SEARCHES = {
    "a word of every ad": (SEARCH, "person suchen zuverlässige thun polymechanikerin"),
    "a word of every ad, in the admin": (ADMIN, "unsere efz gletscherwerk 80 100"),
    "a prefix of every ad": (SEARCH, "werks* zuverl* glets* polym* pers*"),
    "a word of no ad": (SEARCH, "trompete klarinette posaune mandoline harfe"),
}


def cpu_clock() -> Callable[[], float]:
    if connection.vendor == "sqlite":
        return time.process_time
    with connection.cursor() as cursor:
        cursor.execute("SET max_parallel_workers_per_gather = 0")  # their time would be missed
        cursor.execute("SELECT pg_backend_pid()")
        counter = Path(f"/proc/{cursor.fetchone()[0]}/schedstat")
    return lambda: time.process_time() + int(counter.read_text().split()[0]) / 1e9


def milliseconds(tries: Iterable[Callable[[], object]]) -> float:
    clock, times = cpu_clock(), []
    for work in tries:
        started = clock()
        work()
        times.append(clock() - started)
    return 1000 * median(times)


def time_pages(client: Client) -> dict[str, float]:
    def get(path: str) -> None:
        assert client.get(path).status_code == 200, path

    if connection.vendor != "sqlite":
        connection.cursor().execute("ANALYZE")  # as autovacuum would have by now
    SearchState.objects.update(epoch=uuid4())  # search forgets all, and loads as a new process does
    print(f"Loading search, once: {milliseconds([partial(get, SEARCH)]):.0f} ms", flush=True)
    paths = {
        f"first search for {name}": [page + word for word in words.split()]
        for name, (page, words) in NEW_SEARCHES.items()
    }
    for name, path in (console_pages() | narrowed_lists(client)).items():
        paths[name] = [path] * TRIES
    return {name: milliseconds(partial(get, path) for path in paths[name]) for name in paths}


def main(many: int) -> int:
    mirror_registry()
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("operator"))
    add_crowd(FEW, ADS_EACH)
    small = time_pages(client)
    add_crowd(many - FEW, ADS_EACH)
    large = time_pages(client)
    ratios = {name: large[name] / small[name] for name in small}
    print(f"{'page':64} {FEW:>8} {many:>8} sources")
    for name in sorted(ratios, key=ratios.__getitem__):
        print(f"{name:64} {small[name]:5.0f} ms {large[name]:5.0f} ms {ratios[name]:5.1f}x")
    print(f"Summing up, in the background: {milliseconds([roll_up] * TRIES):.0f} ms")
    return max(ratios.values()) > MOST_GROWTH


if __name__ == "__main__":
    original = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else MANY))
    finally:
        connection.creation.destroy_test_db(original, verbosity=0)

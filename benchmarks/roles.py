"""Do linking and replay grow with the ads, not with their pairs? Run: python benchmarks/roles.py

One employer's ads share their boilerplate, in few titles and towns: the worst case for blocking.
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent)
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"

SIZES = (500, 4000)
MOST_GROWTH = 2
TITLES = ("Koch", "Kellner", "Verkäufer", "Buchhalter", "Monteur", "Chauffeur", "Gärtner")
TOWNS = ("Zürich", "Bern", "Basel", "Chur", "Thun", "Aarau", "Luzern", "Olten", "Zug", "Uster")


def cpu_seconds(work: Callable[..., object], *arguments: str) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main() -> None:
    import django
    from django.conf import settings

    django.setup()
    from tests.support.internet import Internet
    from tests.support.product import InProcess
    from tests.support.roles import JOB

    settings.PROVIDERS = "tests.support.internet.providers"
    internet = Internet.current = Internet()
    jobcache, per_ad = InProcess(), []
    for size in (20, *SIZES):  # the first warms up
        board = f"https://job-boards.greenhouse.io/firm{size}"
        internet.boards[board] = [
            replace(
                JOB,
                id=size * 10**4 + n,
                title=f"{TITLES[n % 7]} Abteilung {n // 140}",
                city=TOWNS[n % 10],
                company=f"Firma {size}",
            )
            for n in range(size)
        ]
        jobcache("add", board)
        steps = (("run",), ("roles",), ("replay", board, "--apply"))
        read, link, replay = (cpu_seconds(jobcache, *step) for step in steps)
        per_ad.append(link / size)
        if size in SIZES:
            print(f"{size:5} ads: linking {link / read:.1f}x a read, replay {replay / read:.1f}x")
    growth = per_ad[2] / per_ad[1]
    print(f"Linking one ad costs {growth:.1f}x as much among {SIZES[1]} as among {SIZES[0]}.")
    sys.exit(growth > MOST_GROWTH)


if __name__ == "__main__":
    main()

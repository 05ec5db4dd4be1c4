"""Time of a search with three facets, beside plain PostgreSQL search and Meilisearch.

Run: python -m benchmarks.search EMPTY_DATABASE_URL FOLDER --meilisearch PROGRAM

The stores are built in FOLDER and in the database, and a second run uses them again. Each query
goes once to each contestant, in a random order, so a busy machine slows all alike.
"""

import argparse
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any

from benchmarks import search_rivals as rivals
from benchmarks.search_corpus import Corpus
from benchmarks.search_stores import ask, fill, store, timed
from observations.search.query import FACETS

WARM_UP, QUERIES, SEED = 20, 300, random.randrange(10**6)
PLAIN, MEILISEARCH = "Plain PostgreSQL", "Meilisearch"


def once(marker: Path, build: Callable[..., None], *arguments: Any) -> None:
    if not marker.exists():
        build(*arguments)
        marker.touch()


def fill_ours(count: int) -> None:
    fill(Corpus().ads(count))


def fill_plain(count: int) -> None:
    rivals.fill_plain(Corpus().ads(count))


def main(
    database: str, program: str, folder: Path, ads: int, queries: int = QUERIES, seed: int = SEED
) -> dict[str, float]:
    """Returns each contestant's p95."""
    corpus = Corpus()
    folder.mkdir(parents=True, exist_ok=True)
    with (
        store(folder / "sqlite") as sqlite,
        store(folder / "postgresql", database) as postgresql,
        store(folder / "postgresql", database) as plain,
        rivals.meilisearch(program, folder) if program else nullcontext() as meilisearch,
    ):
        fills = [
            sqlite.submit(once, folder / f"sqlite-{ads}", fill_ours, ads),
            postgresql.submit(once, folder / f"postgresql-{ads}", fill_ours, ads),
            plain.submit(once, folder / f"plain-{ads}", fill_plain, ads),
        ]
        if meilisearch:
            marker = folder / f"meilisearch-{ads}"
            once(marker, rivals.fill_meilisearch, meilisearch, corpus.ads(ads))
        for filling in fills:
            filling.result()
        plain.submit(rivals.vacuum).result()

        def on(process: Any, function: Callable[..., Any], *more: Any) -> Callable[..., Any]:
            return lambda *query: process.submit(timed, function, *query, *more).result()

        def on_meilisearch(text: str, canton: str) -> tuple[float, tuple[int]]:
            """By its own clock, which leaves HTTP out as ours does, and drops fractions."""
            answer = rivals.ask_meilisearch(meilisearch, text, canton)
            total = sum(answer["facetDistribution"]["language"].values())  # its own stops at 1,000
            return answer["processingTimeMs"] + 0.5, (total,)

        contestants = {
            "JobCache on SQLite": on(sqlite, ask, rivals.FACETS),
            "JobCache on PostgreSQL": on(postgresql, ask, rivals.FACETS),
            PLAIN: on(plain, rivals.ask_plain),
        } | ({MEILISEARCH: on_meilisearch} if meilisearch else {})
        times, totals, kinds = defaultdict(list), defaultdict(list), []
        for number, (kind, *query) in enumerate(corpus.queries(WARM_UP + queries, seed)):
            kinds += [kind] * (number >= WARM_UP)
            for name in random.sample(list(contestants), len(contestants)):
                milliseconds, (total, *_) = contestants[name](*query)
                if number >= WARM_UP:
                    times[name].append(milliseconds)
                    totals[name].append(total)
            print(".", end="", file=sys.stderr, flush=True)
        all_facets = on(sqlite, ask, FACETS)
        for _, *query in corpus.queries(queries, seed + 1):
            times["JobCache on SQLite, all 14 facets"].append(all_facets(*query)[0])
    print(f"\n{ads:,} ads, {queries} queries, seed {seed}")
    p95 = {name: quantiles(values, n=20)[-1] for name, values in times.items()}
    report(times, p95, [*contestants, "JobCache on SQLite, all 14 facets"])
    for name in contestants:
        by_kind = defaultdict(list)
        for kind, milliseconds in zip(kinds, times[name], strict=True):
            by_kind[kind].append(milliseconds)
        medians = ", ".join(f"{kind} {median(ms):.0f}" for kind, ms in sorted(by_kind.items()))
        print(f"{name}: {mean(totals[name]):,.0f} hits on average; median ms: {medians}")
    return {name: p95[name] for name in contestants}


def report(times: dict[str, list[float]], p95: dict[str, float], names: list[str]) -> None:
    rivals_asked = [name for name in (PLAIN, MEILISEARCH) if name in names]
    print("| | Median ms | p95 ms |", *(f"p95 to {rival} |" for rival in rivals_asked))
    for name in names:
        ratios = " | ".join(f"{p95[name] / p95[rival]:.2f}" for rival in rivals_asked)
        print(f"| {name} | {median(times[name]):.0f} | {p95[name]:.0f} | {ratios} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--meilisearch", dest="program", help="it is left out without this")
    parser.add_argument("--ads", type=int, default=200_000)
    parser.add_argument("--queries", type=int, default=QUERIES)
    parser.add_argument("--seed", type=int, default=SEED)
    main(**vars(parser.parse_args()))

"""nDCG@10 on model-labelled queries in four languages, beside plain PostgreSQL search.

Run: python -m benchmarks.search_quality EMPTY_DATABASE_URL
With JOBCACHE_EMBEDDER set, it also scores hybrid search.
"""

import os
import sys
from collections.abc import Callable, Iterator
from math import log2
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.search_rivals import CONFIGS, ask_plain, fill_plain
from benchmarks.search_stores import ask, fill, store

# Each takes a query's text, and gives a total and the numbers of the ads, best first.
SYSTEMS: dict[str, Callable[[str], tuple[int, list[int]]]] = {
    "Plain PostgreSQL": ask_plain,
    "JobCache, text": ask,
}


def lines(name: str) -> list[list[str]]:
    text = (Path(__file__).parent / "relevance" / name).read_text(encoding="utf-8")
    rows = [line for line in text.splitlines() if not line.startswith("#")]
    return [[part.strip() for part in row.split("|")] for row in rows]


def ads() -> Iterator[dict[str, Any]]:
    """With the fields that the rules read from them, as ranking uses these."""
    from scraping.normalize.ad import Ad
    from scraping.normalize.occupation import read_occupation
    from scraping.normalize.posting import Posting
    from scraping.normalize.skills import read_skills

    for number, (_, language, title, text) in enumerate(lines("ads.txt")):
        ad = Ad(Posting(title=title, description=text))
        claims = {"occupation": read_occupation(ad), "skills": read_skills(ad)}
        yield {name: claim["cell"] for name, claim in claims.items() if claim} | {
            "number": number,
            "role": number,
            "language": language,
            "title": title,
            "description": text,
            "locations": [{"name": "Biel", "city": "Biel"}],
        }


def ndcg(ranked: list[int], gains: dict[int, int]) -> float:
    def dcg(found: list[int]) -> float:
        return sum(gain / log2(place + 2) for place, gain in enumerate(found[:10]))

    return dcg([gains.get(ad, 0) for ad in ranked]) / dcg(sorted(gains.values(), reverse=True))


def scores(system: Callable[[str], tuple[int, list[int]]]) -> list[float]:
    """For each language's queries, for all, and for all when only ads in that language count."""
    labels = [(topics.split(), language) for topics, language, *_ in lines("ads.txt")]
    every, own = {language: list[float]() for language in CONFIGS}, []
    for language, query, topic, related in lines("queries.txt"):
        gains = {n: 3 if topic in of else int(related in of) for n, (of, _) in enumerate(labels)}
        ranked = system(query)[1]
        every[language].append(ndcg(ranked, gains))
        if any((same := {n: g for n, g in gains.items() if labels[n][1] == language}).values()):
            own.append(ndcg([n for n in ranked if n in same], same))
    return [*map(mean, every.values()), mean(s for of in every.values() for s in of), mean(own)]


def ask_hybrid(text: str) -> tuple[int, list[int]]:
    from observations.search.find import search
    from observations.search.query import Query

    results = search(Query(q=text, mode="hybrid", facets=[]))
    return results["total"], [int(ad["ad_id"]) for ad in results["hits"]]


def embed() -> None:
    """By the product's own task, which follows the change feed."""
    from observations.bulk import write
    from observations.models import Ad, AdVector, Observation
    from runs.models import Run
    from runs.worker import Worker
    from sources.models import JobSource

    JobSource.objects.update(paused=True)  # they are invented, and must not be read
    write([Observation(ad=ad, number=1, kind="opened") for ad in Ad.objects.all()])
    Worker(Run.Trigger.SHIFT).work()
    assert AdVector.objects.count() == Ad.objects.count(), "Embedding failed."


def report() -> None:
    fill(ads())
    if os.environ.get("JOBCACHE_EMBEDDER"):
        embed()
        SYSTEMS["JobCache, hybrid"] = ask_hybrid
    fill_plain(ads())
    print(f"{len(lines('ads.txt'))} ads, {len(lines('queries.txt'))} queries")
    print("| |", " | ".join([*CONFIGS, "All", "All, within the query's language"]), "|")
    for name, system in SYSTEMS.items():
        print(
            f"| {name} |", " | ".join(f"{score:.2f}" for score in scores(system)), "|", flush=True
        )


if __name__ == "__main__":
    with TemporaryDirectory() as home, store(Path(home), sys.argv[1]) as process:
        process.submit(report).result()

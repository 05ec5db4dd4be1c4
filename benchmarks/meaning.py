"""CPU time of `match`, hybrid search and similar ads, in a store that benchmarks.search has built.

Run: JOBCACHE_EMBEDDER=local python -m benchmarks.search_meaning FOLDER/sqlite

Embedding the ads would take hours, so each gets the vector of some trade, with noise.
"""

import argparse
import random
import resource
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.search_corpus import Corpus
from benchmarks.search_stores import store
from observations.batching import batches

ROUNDS = 15


def fill_vectors() -> None:
    from django.db import transaction

    from observations.models import AdVector, SearchEntry, VectorState
    from observations.semantic.setup import embed, model_name
    from scraping.fetch.services.embedders import packed, unit

    if VectorState.objects.filter(model=model_name()).exists():
        return
    trades, chance = embed(Corpus().roles.items[:100]), np.random.default_rng(1)
    size = trades.shape[1]
    with transaction.atomic():
        state = VectorState.objects.create(model=model_name(), dimensions=size, feed_seq=1)
        for ids in batches(list(SearchEntry.objects.values_list("id", flat=True)), 2000):
            noise = chance.normal(0, size**-0.5, (len(ids), size))
            AdVector.objects.bulk_create(
                AdVector(state=state, entry_id=pk, feed_seq=1, chunks=[], vector=packed(vector))
                for pk, vector in zip(
                    ids, unit(chance.choice(trades, len(ids)) + noise), strict=True
                )
            )


def measure(texts: list[str], resumes: list[str]) -> None:
    from observations.match import MatchRequest, match
    from observations.search.find import search
    from observations.search.query import Query, SimilarQuery
    from observations.semantic.recall import similar

    search(Query(q=texts[0]))
    calls: dict[str, Callable[[int], object]] = {
        "hybrid": lambda n: search(Query(q=texts[n], mode="hybrid")),
        "similar": lambda n: similar(str(n), SimilarQuery()),
        "match": lambda n: match(MatchRequest(text=resumes[n])),
    }
    for name, call in calls.items():
        times = []
        for number in range(ROUNDS):
            started = time.process_time()
            call(number)
            times.append(1000 * (time.process_time() - started))
        first, *later = times
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"{name}: first {first:.0f} ms, then a median of {median(later):.0f}; {peak} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    home, corpus, chance = parser.parse_args().home, Corpus(), random.Random()
    texts = corpus.roles.draw(chance, ROUNDS)
    ads = [ad["description"] for ad in corpus.ads(3 * ROUNDS)]
    with store(home) as process:
        process.submit(fill_vectors).result()
    with store(home) as process:
        process.submit(measure, texts, list(map("\n".join, batches(ads, 3)))).result()

"""The routes that use an embedder. Embedding the ads would take hours, so that is imitated."""

import resource
from functools import partial

import numpy as np
from django.db import transaction

from benchmarks.boards import corpus
from benchmarks.routes import SIMILAR, api_client, ask, samples, typical_of
from benchmarks.usage import Timings, stopwatch
from observations import feed
from observations.batching import batches
from observations.models import AdVector, SearchEntry, VectorState
from observations.semantic import pgvector
from observations.semantic.setup import embed, model_name
from scraping.fetch.services.embedders import packed, unit


def fill_vectors() -> Timings:
    """Each ad gets the vector of some trade, with noise."""
    trades, chance = embed(corpus().roles.items[:100]), np.random.default_rng(1)
    size, seq, timings = trades.shape[1], feed.last_seq(), Timings()
    with transaction.atomic():
        state = VectorState.objects.create(model=model_name(), dimensions=size, feed_seq=seq)
        for ids in batches(list(SearchEntry.objects.values_list("id", flat=True)), 2000):
            noise = chance.normal(0, size**-0.5, (len(ids), size))
            vectors = map(packed, unit(chance.choice(trades, len(ids)) + noise))
            AdVector.objects.bulk_create(
                AdVector(state=state, entry_id=pk, feed_seq=seq, chunks=[], vector=vector)
                for pk, vector in zip(ids, vectors, strict=True)
            )
        pgvector.catch_up(state)
    with stopwatch(timings, "indexing all vectors in pgvector"):
        while pgvector.is_behind():
            with transaction.atomic():
                pgvector.catch_up(state)
    return timings if pgvector.is_in_use() else {}


def routes() -> Timings:
    client, tries, timings = api_client(), samples(), Timings()
    for sample in tries:
        sample["/api/v1/search?"]["mode"] = "hybrid"
    with stopwatch(timings, "a process's first hybrid search"):
        ask(client, "GET", "/api/v1/search", tries[0])
    for method, path in (("GET", "/api/v1/search"), ("GET", SIMILAR), ("POST", "/api/v1/match")):
        timings[f"{method} {path}"] = usage = typical_of(partial(ask, client, method, path), tries)
    usage.memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return timings

"""Keep a vector for each ad, by following the change feed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import uuid4

from observations import feed
from observations.batching import batches
from observations.models import Ad, AdVector, Chunk, Observation, SearchEntry, Status, VectorState
from observations.semantic import pgvector
from observations.semantic.chunks import chunks_of, combined, key_of
from scraping.fetch.services.embedders import packed, unit, unpacked

CHANGES_AT_ONCE = 200


@dataclass
class Work:
    """One ad that the feed names."""

    feed_seq: int  # of its first change in the stretch
    entry_id: int
    texts: dict[str, str]  # by key


def is_behind(model: str) -> bool:
    state = _state(model)
    return state.feed_seq < feed.last_seq() or (bool(state.dimensions) and pgvector.is_behind())


def lacking_texts(model: str) -> dict[str, str]:
    """By key, those of the next ads that have never been embedded."""
    work, _ = _next_stretch(_state(model))
    texts = {key: text for one in work for key, text in one.texts.items()}
    known = _stored(texts)
    return {key: text for key, text in texts.items() if key not in known}


def store(model: str, new: Mapping[str, bytes], device_id: int | None = None) -> None:
    """In a transaction. The feed is followed up to the first ad that still lacks a chunk."""
    state, _ = VectorState.objects.select_for_update().get_or_create(model=model)
    work, end = _next_stretch(state)
    _keep_chunks(state, new, device_id)
    known, made = _stored({key for one in work for key in one.texts}), []
    for one in work:
        if not one.texts.keys() <= known.keys():
            end = one.feed_seq - 1
            break
        vector = packed(combined(unpacked([known[key] for key in one.texts])))
        made.append(AdVector(entry_id=one.entry_id, chunks=list(one.texts), vector=vector))
    for row in made:
        row.state, row.feed_seq = state, end
    state.vectors.filter(entry__in=[row.entry_id for row in made]).delete()
    AdVector.objects.bulk_create(made)
    emptied = _emptied_ads(state.feed_seq, end)
    state.feed_seq = end
    state.save()
    forget(emptied)
    if state.dimensions:
        pgvector.catch_up(state)


def forget(ad_ids: Collection[str]) -> None:
    """Drop all that was derived from these ads' present text, under every model."""
    vectors = AdVector.objects.filter(entry__ad__in=ad_ids)
    for keys in vectors.values_list("chunks", flat=True):
        Chunk.objects.filter(key__in=keys).delete()
    if vectors.delete()[0]:
        VectorState.objects.update(epoch=uuid4())


def _state(model: str) -> VectorState:
    return VectorState.objects.filter(model=model).first() or VectorState(model=model)


def _next_stretch(state: VectorState) -> tuple[list[Work], int]:
    """The ads whose vector is lacking or outdated, and where the stretch ends."""
    until = feed.last_seq()
    later = Observation.objects.filter(feed_seq__gt=state.feed_seq).order_by("feed_seq")
    rows = list(later.values_list("ad", "feed_seq")[:CHANGES_AT_ONCE])
    firsts = {ad_id: seq or 0 for ad_id, seq in reversed(rows)}
    # A closed ad keeps its vector but gets no new one. Reopening it is a change too.
    ads = Ad.objects.filter(id__in=firsts, status=Status.OPEN)
    entries = dict(SearchEntry.objects.filter(ad__in=firsts).values_list("ad", "id"))
    vectors = AdVector.objects.filter(state__model=state.model, entry__in=entries.values())
    embedded = dict(vectors.values_list("entry", "chunks"))
    work = []
    for ad in ads:
        texts = {key_of(state.model, chunk): chunk for chunk in chunks_of(ad)}
        if texts and ad.id in entries and list(texts) != embedded.get(entries[ad.id]):
            work.append(Work(firsts[ad.id], entries[ad.id], texts))
    return sorted(work, key=lambda one: one.feed_seq), (rows[-1][1] or 0) if rows else until


def _emptied_ads(after: int, until: int) -> list[str]:
    changed = Observation.objects.filter(feed_seq__gt=after, feed_seq__lte=until).values("ad")
    emptied = Ad.objects.filter(id__in=changed).exclude(fields__has_key="title")
    return list(emptied.values_list("id", flat=True))


def _keep_chunks(state: VectorState, new: Mapping[str, bytes], device_id: int | None) -> None:
    chunks = []
    for key, given in new.items():
        [vector] = unit(unpacked([given]))
        state.dimensions = state.dimensions or len(vector)
        if len(vector) != state.dimensions:
            raise ValueError(
                f"{state.model} gave {len(vector)} dimensions, and earlier {state.dimensions}."
                " Another model needs another JOBCACHE_EMBEDDING_MODEL"
            )
        chunks.append(Chunk(key=key, vector=packed(vector), device_id=device_id))
    Chunk.objects.bulk_create(chunks, ignore_conflicts=True)


def _stored(keys: Collection[str]) -> dict[str, bytes | memoryview]:
    found: dict[str, bytes | memoryview] = {}
    for some in batches(keys):
        found.update(Chunk.objects.filter(key__in=some).values_list("key", "vector"))
    return found

"""Write the index: with each change to an ad, or all of it anew."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from uuid import uuid4

import orjson
from django.db import connection, transaction
from django.db.models import QuerySet

from observations.batching import batches
from observations.models import Ad, Job, SearchEntry, SearchState, SearchText, Status
from observations.search.analyser import Field, heading_terms, marked, text_terms
from observations.search.engines import engine
from observations.search.facts import facts_of, standings_of
from observations.search.stamps import VERSION, stamp
from scraping.contract.hashing import digest
from scraping.contract.messages import Reading
from sources.prepared import prepared
from sources.transactions import retried

MOST_TERMS = 500_000  # characters, as a tsvector holds a megabyte

Prepared = Mapping[tuple[str, str], str]  # terms by description and language


def prepare(readings: Iterable[Reading]) -> Prepared:
    """The dear part of indexing, for a caller to do before it takes any lock."""
    texts = {
        (observation.fields["description"]["cell"], observation.language)
        for reading in readings
        for observation in reading.observations
        if "description" in observation.fields
    }
    return {text: text_terms(*text) for text in texts}


def index_ads(
    ads: Sequence[Ad], made: Prepared | None = None, *, is_stamped_later: bool = False
) -> None:
    """In the transaction that wrote the ads and holds their jobs. Equal rows are left alone."""
    standings = standings_of({ad.job_id for ad in ads})
    known = _entries_of([ad.id for ad in ads if not ad._state.adding])
    stored = {entry.ad_id: entry for entry in known}
    changed, texts = [], {}
    for ad in ads:
        title, names, description = _text_of(ad)
        headings = heading_terms([title], ad.language), heading_terms(names, ad.language)
        written = orjson.dumps(tuple(facts_of(ad, standings[ad.job_id], *headings))).decode()
        text_digest = digest("\n".join([VERSION, title, *names, description]))
        old = stored.get(ad.id)
        if old is None or old.text_digest != text_digest:
            terms = (made or {}).get((description, ad.language))
            texts[ad.id] = _terms(*headings) + _cut(
                text_terms(description, ad.language) if terms is None else terms
            )
        if ad.id in texts or (old and old.facts != written):
            changed.append((ad.id, text_digest, written))
    if changed:
        _write(changed, texts)
    if changed and not is_stamped_later:
        transaction.on_commit(stamp, robust=True)


@retried
def index_jobs(job_ids: Collection[str]) -> None:
    """For a change that leaves the ads themselves alone, such as the loss of a source."""
    list(Job.objects.select_for_update().filter(id__in=job_ids).order_by("id").values("id"))
    index_ads(list(Ad.objects.filter(job__in=job_ids).exclude(status=Status.ERASED)))


def rebuild(*, trust_texts: bool = False) -> Iterator[int]:
    """Yields the number of jobs done. Ingest and search go on meanwhile."""
    if not trust_texts:
        SearchEntry.objects.update(text_digest="")
    for job_ids in batches(list(Job.objects.order_by("id").values_list("id", flat=True)), 200):
        index_jobs(job_ids)
        yield len(job_ids)
    retried(SearchState.objects.update_or_create)({"version": VERSION, "epoch": uuid4()}, id=1)


@prepared
def _entries_of(ad_ids: Collection[str]) -> QuerySet[SearchEntry]:
    return SearchEntry.objects.filter(ad__in=ad_ids)


def _text_of(ad: Ad) -> tuple[str, list[str], str]:
    places = ad.cell("locations") or ()
    names = [ad.cell("company"), *(place.get(key) for place in places for key in ("name", "city"))]
    return (
        ad.cell("title") or "",
        list(dict.fromkeys(filter(None, names))),
        ad.cell("description") or "",
    )


def _terms(title: str, names: str) -> str:
    """The title's once more, marked, for a compound that it writes apart."""
    return f" {title}{' '.join(marked(title, Field.TITLE))}  {names} "


def _cut(terms: str) -> str:
    return terms if len(terms) <= MOST_TERMS else terms[: terms.rindex(" ", 0, MOST_TERMS) + 1]


def _write(entries: list[tuple[str, str, str]], texts: dict[str, str]) -> None:
    """One statement for many rows, as FTS5 writes a segment after each."""
    stored = engine().stored
    with connection.cursor() as cursor:
        for batch in batches(entries, 250):
            cursor.execute(
                f"INSERT INTO {SearchEntry._meta.db_table} (ad_id, text_digest, facts, stamp)"
                f" VALUES {', '.join(['(%s, %s, %s, 0)'] * len(batch))}"
                " ON CONFLICT (ad_id) DO UPDATE"
                " SET text_digest = excluded.text_digest, facts = excluded.facts, stamp = 0"
                " RETURNING id, ad_id",
                [value for entry in batch for value in entry],
            )
            if rows := sorted((pk, texts[ad]) for pk, ad in cursor.fetchall() if ad in texts):
                cursor.execute(
                    f"INSERT INTO {SearchText._meta.db_table} (entry_id, terms)"
                    f" VALUES {', '.join(['(%s, %s)'] * len(rows))}"
                    " ON CONFLICT (entry_id) DO UPDATE SET terms = excluded.terms",
                    [value for pk, terms in rows for value in (pk, stored(terms))],
                )

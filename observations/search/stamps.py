"""Number the index entries that have changed, so that a reader need take in only the newer ones."""

from random import randint

from django.db.models import F, QuerySet, Subquery
from Stemmer import version as snowball_version

from observations.models import SearchEntry, SearchState
from sources.prepared import Update, prepared, prepared_update
from sources.transactions import retried

# Raise it when terms or facts change. The next search then rebuilds the index.
VERSION = f"2/{snowball_version()}"


@retried
def stamp() -> None:
    """After the entries' commit, so that no reader skips one.

    Until then a reader takes them in each time, so a crash before this loses nothing. The steps are
    random, so that a restored backup does not give the same numbers to other changes.
    """
    if not _advance_stamp(randint(1, 1000)):
        SearchState.objects.create(id=1, version=VERSION, stamp=1)
    _stamp_changed_entries()


def stamp_if_behind() -> None:
    if _any_unstamped():
        stamp()


@prepared
def _any_unstamped() -> QuerySet[SearchEntry, int]:
    return SearchEntry.objects.filter(stamp=0).values_list("id", flat=True)[:1]


@prepared_update
def _advance_stamp(step: int) -> Update:
    return SearchState.objects.all(), {"stamp": F("stamp") + step}


@prepared_update
def _stamp_changed_entries() -> Update:
    free = SearchEntry.objects.filter(stamp=0).select_for_update(skip_locked=True)
    newest = Subquery(SearchState.objects.values("stamp"))
    return SearchEntry.objects.filter(id__in=free.values("id")), {"stamp": newest}

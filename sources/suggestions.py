"""What becomes of the boards that a careers page embeds."""

from urllib.parse import urlsplit

from scraping import adapters
from scraping.adapters.base import Authority
from scraping.contract.messages import Board
from sources.catalog import mirror_registry
from sources.models import JobSource, Suggestion
from sources.services import identity_of
from sources.switching import switch

AUTOMATIC = "discovery"
HOME_MARKET = ["CH", "EU"]


def suggest(source: JobSource, boards: list[Board], *, is_all: bool) -> None:
    """If these are all that its pages embed now, older suggestions go. Dismissed ones stay so."""
    new = [b for b in boards if (identity_of(b), b.family) != (source.identity, source.family_id)]
    if new:
        mirror_registry()  # the family may be newer than the store
    Suggestion.objects.bulk_create(
        [
            Suggestion(source=source, family_id=b.family, key=b.key, url=b.url, config=b.config)
            for b in new
        ],
        ignore_conflicts=True,
    )
    if is_all:
        source.suggestions.filter(dismissed=False).exclude(url__in=[b.url for b in new]).delete()


def obvious_board(source: JobSource, boards: list[Board]) -> Board | None:
    """The board that a source added as a bare domain is meant to read, if there is no doubt."""
    if source.family_id != adapters.PAGE:
        return None
    from scraping.pages.paths import is_home  # it loads the word lists, which a board never needs

    if not is_home(source.url) or urlsplit(source.url).query:
        return None
    own = [board for board in boards if _is_an_employers(board)]
    if len(own) != 1 or source.suggestions.filter(url=own[0].url, dismissed=True).exists():
        return None
    is_paused = JobSource.objects.filter(identity=identity_of(own[0]), paused=True).exists()
    return None if is_paused else own[0]


def switch_by_itself(source: JobSource, board: Board) -> None:
    """Filtered to the home market, unless the source has a filter of its own."""
    filtered = board.model_copy(update={"config": board.config | {"countries": HOME_MARKET}})
    switch(source, filtered, AUTOMATIC)


def _is_an_employers(board: Board) -> bool:
    adapter = adapters.get(board.family)
    return adapter.authority == Authority.ATS and not adapter.needs_permission

"""Ads side by side, with the fields on which they disagree."""

from collections.abc import Sequence
from dataclasses import dataclass

from config.templatetags.cells import cell_text
from observations.models import Ad
from observations.views.diffs import Piece, diff
from scraping.contract.vocabulary import FIELD_NAMES

# These belong to one publication, or repeat another field.
NOT_COMPARED = frozenset(
    "title_normalized company_normalized description apply_url source_job_id updated_at".split()
)
WORDED = frozenset({"title", "department", "industry"})  # comparable within one language only
DATES = frozenset({"posted_at", "valid_through"})


@dataclass
class Row:
    name: str
    cells: list[tuple[Ad, str, str]]  # with the text of the value, and the words that say so
    disagrees: bool


@dataclass
class Comparison:
    ads: Sequence[Ad]

    @property
    def rows(self) -> list[Row]:
        names = (name for name in FIELD_NAMES if name not in NOT_COMPARED)
        return [self._row(name) for name in names if any(name in ad.fields for ad in self.ads)]

    @property
    def disagreements(self) -> list[str]:
        return [row.name for row in self.rows if row.disagrees]

    @property
    def text_changes(self) -> list[Piece]:
        """From the first ad's text to the second's, if they are in one language."""
        one, other = self.ads[:2]
        if one.language != other.language:
            return []
        pieces = diff(one.cell("description") or "", other.cell("description") or "")
        return pieces if any(kind != "same" for kind, _ in pieces) else []

    def _row(self, name: str) -> Row:
        cells = [(ad, _text(ad, name), _quote(ad, name)) for ad in self.ads]
        # An ad that is silent on a field does not disagree.
        said = {
            (ad.language if name in WORDED else "", _gist(ad, name))
            for ad in self.ads
            if name in ad.fields
        }
        return Row(name, cells, len(said) > len({language for language, _ in said}))


def _text(ad: Ad, name: str) -> str:
    text = cell_text(ad.cell(name), name)
    return text[: len("2027-01-31")] if name in DATES else text


def _quote(ad: Ad, name: str) -> str:
    return str(ad.fields[name]["evidence"][0].get("quote", "")) if name in ad.fields else ""


def _gist(ad: Ad, name: str) -> str:
    """Without what is only spelling or order."""
    cell = ad.cell(f"{name}_normalized") or ad.cell(name)
    if isinstance(cell, list):
        return str(sorted(cell_text(item, name) for item in cell))
    return _text(ad, name) if name in DATES else cell_text(cell, name).casefold()

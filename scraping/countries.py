"""A source's country filter. It leaves out only what is known to lie elsewhere."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Reading

EU = frozenset(
    "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK".split()
)


@dataclass(frozen=True)
class Countries:
    """With no codes, every country is wanted."""

    codes: frozenset[str] = frozenset()

    @classmethod
    def of(cls, config: dict[str, Any]) -> "Countries":
        named = config.get("countries") or []
        codes: set[str] = set()
        for name in named if isinstance(named, list) else [named]:
            if str(name).strip().upper() == "EU":
                codes |= EU
            elif code := country_code(name):
                codes.add(code)
            else:
                message = (
                    f"The setting `countries` holds {name!r}. Use ISO codes, such as CH, or EU."
                )
                raise ScrapeError(Category.NEEDS_SETUP, message)
        return cls(frozenset(codes))

    def __bool__(self) -> bool:
        return bool(self.codes)

    def exclude(self, stated: Iterable[Any]) -> bool:
        """`stated` are a job's countries, as codes or names."""
        return bool(self) and self._are_others([country_code(country) for country in stated])

    def exclude_place(self, name: str) -> bool:
        return bool(self) and self._are_others(_countries_in(name))

    def exclude_ads(self, reading: Reading) -> bool:
        if not self:
            return False
        codes: list[str] = []
        for fields in (observation.fields for observation in reading.observations):
            if "locations" in fields:
                codes += [place.get("country", "") for place in fields["locations"]["cell"]]
            if "applicant_regions" in fields:
                regions = fields["applicant_regions"]["cell"]
                codes += [code for region in regions for code in _countries_in(region)]
        return self._are_others(codes)

    def _are_others(self, codes: list[str]) -> bool:
        return bool(codes) and all(code and code not in self.codes for code in codes)


def country_code(written: Any) -> str:
    # The gazetteer is loaded only for a source that has a filter.
    from scraping.normalize.places.gazetteer import gazetteer

    return gazetteer().country_code(written.strip()) if isinstance(written, str) else ""


def _countries_in(name: str) -> list[str]:
    """With an empty code for each place whose country is unknown, as that of "EMEA" is."""
    from scraping.normalize.places.reading import read_places

    return [code for spot in read_places(name) for code in (spot.country, *spot.choices)] or [""]

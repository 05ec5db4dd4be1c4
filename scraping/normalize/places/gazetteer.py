"""The towns, regions and countries that we know, by the keys of their names."""

from collections import defaultdict
from math import cos, hypot, radians
from pathlib import Path
from typing import NamedTuple

from scraping.normalize.once import once
from scraping.normalize.places.spelling import name_key

DATA = Path(__file__).parent.parent / "data"
EUROPE = frozenset(
    "AT BE BG CH CY CZ DE DK EE ES FI FR GB GR HR HU IE IS IT LI LT LU LV MT NL NO PL PT RO SE SI"
    " SK".split()
)
# How much likelier than elsewhere an inhabitant is to be met in the ads that we read.
NEARNESS = dict.fromkeys(EUROPE, 2.0) | {"CH": 8.0, "LI": 8.0, "US": 1.0, "CA": 1.0, "AU": 1.0}
FAR_AWAY = 0.3
# Weights. A lesser town is not believed among unknown words; a greater one outlives a stray code.
NOTABLE, FAMOUS = 30_000, 400_000
KM_PER_DEGREE = 111


class Area(NamedTuple):
    """A country, one of its regions, or a French or Italian district (`:74`, `:VA`)."""

    country: str
    code: str
    name: str

    @property
    def is_district(self) -> bool:
        return self.code.startswith(":")


class Town(NamedTuple):
    name: str
    country: str
    region: str
    district: str
    lat: float
    lon: float
    weight: float
    postcodes: tuple[str, ...]

    def lies_in(self, area: Area) -> bool:
        return self.country == area.country and area.code in ("", self.region, f":{self.district}")

    def km_to(self, other: "Town") -> float:
        east = (self.lon - other.lon) * cos(radians(self.lat))
        return KM_PER_DEGREE * hypot(self.lat - other.lat, east)


class Gazetteer:
    def __init__(self) -> None:
        # Rows are kept as text, and become Towns when asked for: few ever are.
        self._rows: dict[str, list[str]] = defaultdict(list)
        for row in _rows_of("towns.tsv"):
            for key in row.rpartition("\t")[2].split("|"):
                self._rows[key].append(row)
        self.areas: dict[tuple[str, str], Area] = {}
        self.areas_named: dict[str, list[Area]] = {}
        self.areas_coded: dict[str, list[Area]] = {}
        for row in _rows_of("areas.tsv"):
            country, code, name, codes, keys = row.split("\t")
            area = self.areas[country, code] = Area(country, code, name)
            for key in keys.split("|"):
                self.areas_named.setdefault(key, []).append(area)
            for written in filter(None, codes.split("|")):
                self.areas_coded.setdefault(written, []).append(area)

    def country_code(self, written: str) -> str:
        """The code of a field that can only be a country, where BE is no canton."""
        named = self.areas_named.get(name_key(written), [])
        areas = self.areas_coded.get(written.upper(), []) + named
        return next((area.country for area in areas if not area.code), "")

    def country_name(self, code: str) -> str:
        return self.areas[code, ""].name

    def knows(self, key: str) -> bool:
        return key in self._rows or key in self.areas_named

    def towns_named(self, key: str) -> list[Town]:
        return [_town(row) for row in self._rows.get(key, ())]


@once
def gazetteer() -> Gazetteer:
    return Gazetteer()


@once
def _swiss_postcodes() -> dict[str, list[Town]]:
    towns: dict[str, list[Town]] = {}
    for town in (_town(row) for row in _rows_of("towns.tsv") if "\tCH\t" in row):
        for postcode in town.postcodes:
            towns.setdefault(postcode, []).append(town)
    return towns


def town_at(swiss_postcode: str) -> Town | None:
    """Villages may share a postcode; it is named after the largest."""
    towns = _swiss_postcodes().get(swiss_postcode)
    return largest(towns) if towns else None


def largest(towns: list[Town]) -> Town:
    return max(towns, key=lambda town: town.weight)


def is_any_famous(towns: list[Town]) -> bool:
    return any(town.weight >= FAMOUS for town in towns)


def towns_in(areas: list[Area], towns: list[Town]) -> list[Town]:
    return [town for town in towns if any(map(town.lies_in, areas))]


def _town(row: str) -> Town:
    name, country, region, district, lat, lon, hundreds, postcodes, _ = row.split("\t")
    weight = int(hundreds) * 100 * NEARNESS.get(country, FAR_AWAY)
    where = float(lat), float(lon)
    return Town(name, country, region, district, *where, weight, tuple(postcodes.split()))


def _rows_of(name: str) -> list[str]:
    return [row for row in (DATA / name).read_text(encoding="utf-8").splitlines() if row[0] != "#"]

"""A place as a vendor states it: a name, an address in parts, or both."""

from functools import lru_cache
from typing import Any, NamedTuple

from scraping.normalize.places.gazetteer import gazetteer
from scraping.normalize.places.reading import MAX_LENGTH, Spot, read_places
from scraping.normalize.posting import Place
from scraping.normalize.text import clean_line


class Address(NamedTuple):
    name: str
    city: str
    region: str
    country: str
    postcode: str

    @classmethod
    def of(cls, place: Place) -> "Address":
        parts = place.name, place.city, place.region, place.country, place.postcode
        return cls(*[_line(part) if part else "" for part in parts])


def _line(part: Any) -> str:
    if isinstance(part, str):
        part = ", ".join(filter(str.strip, part[:MAX_LENGTH].splitlines()))
    return clean_line(part)[:MAX_LENGTH]


@lru_cache(maxsize=20_000)
def read_address(address: Address, likely: frozenset[str] = frozenset()) -> tuple[Spot, ...]:
    country = gazetteer().country_code(address.country)
    named = read_places(address.name, country, likely)
    in_parts = _read_parts(address, country, likely)
    if not in_parts:
        return named
    has_town = any(spot.town for spot in named)
    # The address is often the head office's, so a name that says something else comes first.
    if len(named) > 1 or (has_town and not (address.city and address.city in address.name)):
        return named
    if named and named[0].is_wide and in_parts[0].is_wide:
        return named if named[0].region or not in_parts[0].region or named[0].remote else in_parts
    if named and (named[0].remote or named[0].zone) and not has_town:
        return named + in_parts
    if named and len(in_parts) == 1:
        if not address.city and not in_parts[0].town:  # an unknown town, in a known region
            return (in_parts[0]._replace(name=named[0].name, is_area=False),)
        return (in_parts[0]._replace(name=named[0].name),)
    return in_parts


def _read_parts(address: Address, country: str, likely: frozenset[str]) -> tuple[Spot, ...]:
    town = f"{address.postcode} {address.city}".strip()
    written = ", ".join(dict.fromkeys(filter(None, (town, address.region, address.country))))
    written = written[:MAX_LENGTH]
    in_city = read_places(address.city, country, likely)
    if len(in_city) > 1 and all(spot.town for spot in in_city):
        return in_city
    spots = read_places(f"{town}, {address.region}", country, likely)
    if not spots:
        spots = read_places(gazetteer().country_name(country) if country else address.country)
    if not spots:
        return ()
    spot = spots[0]._replace(name=written)
    if not in_city or in_city[0].is_wide or (in_city[0].town and spot.town):
        return (spot,)
    # A town that we lack must not become the larger town that its region is named after.
    if any(spot.town == other.town for other in read_places(address.region, country)):
        spot = spot._replace(town=None)
    return (spot._replace(city=address.city, is_area=False, country=spot.country or country),)


def coordinates_of(place: Place) -> tuple[float, float] | None:
    lat, lon = _degrees(place.lat, 90), _degrees(place.lon, 180)
    return (lat, lon) if lat and lon else None  # 0 stands for none


def _degrees(value: Any, most: int) -> float:
    try:
        degrees = float(clean_line(value) or 0)
    except ValueError:
        return 0
    return round(degrees, 5) if abs(degrees) <= most else 0

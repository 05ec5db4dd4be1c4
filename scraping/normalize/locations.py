"""`locations` and `applicant_regions`: where the work is, and where a remote worker may live."""

from collections.abc import Iterable
from typing import Any

from scraping.contract.vocabulary import Claim, Location
from scraping.normalize.ad import Ad
from scraping.normalize.places import prose
from scraping.normalize.places.gazetteer import gazetteer, town_at
from scraping.normalize.places.reading import MAX_LENGTH, Spot, read_places
from scraping.normalize.places.stated import Address, coordinates_of, read_address
from scraping.normalize.posting import Place, Posting
from scraping.normalize.text import clean_line

MAX_PLACES = 200
SWISS = frozenset({"CH"})


def place_claims(posting: Posting, ad: Ad, is_remote: bool) -> dict[str, Claim[Any]]:
    locations: list[Location] = []
    regions = [name for stated in posting.applicant_regions for name in _stated_regions(stated)]
    for place, spots in _read_all(posting.places[:MAX_PLACES], ad):
        for spot in spots:
            if _is_a_residence(spot, is_remote):
                regions.append(_region_name(spot))
            else:
                locations.append(_location(spot, place if len(spots) == 1 else None))
    claims: dict[str, Claim[Any]] = {}
    if locations:
        claims["locations"] = {"cell": _distinct(locations), "method": posting.method}
    elif not regions and (claim := _workplace_in_words(ad, is_remote)):
        claims["locations"] = claim
    if regions:
        claims["applicant_regions"] = {"cell": _unique(regions), "method": posting.method}
    elif is_remote and (residence := _residence_in_words(ad)):
        claims["applicant_regions"] = residence
    return claims


def find_place(typed: str) -> Location | None:
    """What someone means by `Genf`, `8005` or `Baden AG`; with `lat` and `lon` if it is a town.

    None if the name is unknown or ambiguous. Between namesakes, the Swiss one is meant.
    """
    typed = clean_line(typed)[:MAX_LENGTH]
    if town_at(typed):
        typed = f"CH-{typed}"
    spots = read_places(typed, likely=SWISS)
    if len(spots) != 1 or not (spots[0].town or (spots[0].is_area and spots[0].country)):
        return None
    return _location(spots[0])


def _is_a_residence(spot: Spot, is_remote: bool) -> bool:
    return spot.is_wide and (spot.remote or is_remote)


def _read_all(places: list[Place], ad: Ad) -> Iterable[tuple[Place, tuple[Spot, ...]]]:
    addresses = [Address.of(place) for place in places]
    readings = [read_address(address) for address in addresses]
    if likely := _likely_countries([spot for spots in readings for spot in spots], ad):
        readings = [read_address(address, likely) for address in addresses]
    return zip(places, readings, strict=True)


def _likely_countries(spots: Iterable[Spot], ad: Ad) -> frozenset[str]:
    """Namesakes are told apart by the ad's other places, or else by signs in its text."""
    choices = frozenset(country for spot in spots for country in spot.choices)
    if not choices:
        return choices
    return choices & {spot.country for spot in spots} or prose.countries_hinted(ad, choices)


def _read_words(statement: prose.Statement, ad: Ad) -> tuple[Spot, ...]:
    spots = read_places(statement.names)
    likely = _likely_countries(spots, ad)
    return read_places(statement.names, likely=likely) if likely else spots


def _workplace_in_words(ad: Ad, is_remote: bool) -> Claim[list[Location]] | None:
    for statement in prose.workplace_statements(ad):
        spots = [
            spot
            for spot in _read_words(statement, ad)
            if spot.country and not _is_a_residence(spot, is_remote)
        ]
        if spots:
            return _quoted(statement, _distinct(map(_location, spots)))
    for statement in prose.title_statements(ad):
        # In a title a country is a market, and a village's name more often something else.
        spots = [spot for spot in _read_words(statement, ad) if prose.is_workplace(spot)]
        if spots:
            return _quoted(statement, _distinct(map(_location, spots)))
    return _workplace_in_tags(ad, is_remote)


def _workplace_in_tags(ad: Ad, is_remote: bool) -> Claim[list[Location]] | None:
    """The narrowest of the nameless labels that are nothing but places: `Schweiz`, `Waadt`."""
    tags = [
        (spots, label.value)
        for label in ad.labels
        # "IT" and "HR" are departments, not Italy and Croatia.
        if not label.name.text and len(label.value.text) > 2 and not label.value.text.isupper()
        if (spots := read_places(label.value.text, likely=SWISS))
        if all(
            prose.is_workplace(spot) or (prose.is_area(spot) and not is_remote) for spot in spots
        )
    ]
    if not tags:
        return None
    spots, tag = max(tags, key=lambda tag: (bool(tag[0][0].town), bool(tag[0][0].region)))
    return tag.claim(_distinct(map(_location, spots)))


def _residence_in_words(ad: Ad) -> Claim[list[str]] | None:
    in_title = [spot for spot in read_places(prose.remote_part(ad)) if spot.is_wide and spot.remote]
    if in_title:
        return ad.title.claim(_unique(map(_region_name, in_title)))
    for statement in prose.residence_statements(ad):
        if spots := [spot for spot in read_places(statement.names) if spot.is_wide]:
            return _quoted(statement, _unique(map(_region_name, spots)))
    return None


def _quoted(statement: prose.Statement, cell: Any) -> Claim[Any]:
    return statement.passage.claim(cell, statement.start, statement.end)


def _stated_regions(stated: Any) -> list[str]:
    text = clean_line(stated)[:MAX_LENGTH]
    if country := gazetteer().country_code(text):
        return [gazetteer().country_name(country)]
    return [_region_name(spot) for spot in read_places(text)]


def _region_name(spot: Spot) -> str:
    if not (spot.is_area and spot.country):
        return spot.zone or spot.name
    country = gazetteer().country_name(spot.country)
    return f"{spot.region.name}, {country}" if spot.region else country


def _location(spot: Spot, place: Place | None = None) -> Location:
    location: Location = {"name": spot.name}
    if city := spot.town.name if spot.town else spot.city:
        location["city"] = city
    if spot.region and spot.country == "CH":
        location["canton"] = spot.region.code
    if region := spot.region.name if spot.region else spot.zone:
        location["region"] = region
    if spot.country:
        location["country"] = spot.country
    stated = place and (place.lat or place.lon) and coordinates_of(place)
    if where := stated or (spot.town and (spot.town.lat, spot.town.lon)):
        location["lat"], location["lon"] = where
    return location


def _distinct(locations: Iterable[Location]) -> list[Location]:
    seen: dict[tuple[str | None, ...], Location] = {}
    for location in locations:
        town = location.get("city") or location["name"]
        seen.setdefault((town, location.get("region"), location.get("country")), location)
    return list(seen.values())[:MAX_PLACES]


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))[:MAX_PLACES]

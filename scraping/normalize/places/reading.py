"""From a written place to the places it means. A name that stays ambiguous gives no place."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from scraping.normalize.places.gazetteer import (
    EUROPE,
    Area,
    Town,
    gazetteer,
    is_any_famous,
    largest,
    town_at,
)
from scraping.normalize.places.groups import Group, group_mentions, names_a_town
from scraping.normalize.places.mentions import Mention, mentions_in

MAX_LENGTH = 1000
# A town is taken over its namesakes if it outweighs each of them this many times.
# The Swiss add the canton where a name needs it, so a bare one has to be clearer still.
LEAD, SWISS_LEAD = 3, 6
# A Swiss village stays in the running against a far larger town abroad: Beringen, Bellevue.
SWISS_RIVAL = 8
PART = re.compile(r"[^;|\n]+")
# Countries whose code is far more often a US state.
RARELY_CODED = frozenset("GA KY LA MN MO MS NC SC SD VA".split())


class Spot(NamedTuple):
    """One place of a text, as far as it is known. All but `name` may be empty."""

    name: str
    town: Town | None = None
    country: str = ""
    region: Area | None = None
    zone: str = ""
    city: str = ""  # as stated, where the gazetteer lacks it
    is_area: bool = False
    remote: bool = False
    # Where there are namesakes to choose from: the countries that they are in.
    choices: frozenset[str] = frozenset()

    @property
    def is_wide(self) -> bool:
        """A zone, a country or a region: somewhere to live, rather than a workplace."""
        return self.is_area or bool(self.zone)


@lru_cache(maxsize=20_000)
def read_places(
    text: str, country: str = "", likely: frozenset[str] = frozenset()
) -> tuple[Spot, ...]:
    """`country` is stated beside the text; the `likely` ones only choose between namesakes."""
    text = unicodedata.normalize("NFC", text[:MAX_LENGTH])
    spots = [spot for part in PART.findall(text) for spot in _read_part(part, country, likely)]
    if len(spots) == 1 and not spots[0].remote:
        return (spots[0]._replace(name=text),)
    return tuple(spots)


def _read_part(text: str, country: str, likely: frozenset[str]) -> Iterator[Spot]:
    mentions = list(mentions_in(text))
    groups = group_mentions(mentions)
    if any(group.postcode and group.towns for group in groups):  # a name, then its address
        groups = [group for group in groups if group.postcode or not group.among_unknown]
    remote_from = _remote_from(mentions)
    spots = [
        spot._replace(remote=group.end > remote_from)
        for group in groups
        if (spot := _settle(group, _written(text, group), country, likely))
    ]
    if any(spot.town for spot in spots):  # "EMEA - Portugal - Lisbon"
        spots = [spot for spot in spots if spot.remote or not spot.zone]
    if spots:
        yield from spots
    elif any(mention.key == "anywhere" for mention in mentions):
        yield Spot(text.strip(), zone="Worldwide", remote=True)
    elif remote_from > len(text) and any(m.kind in ("unknown", "name", "code") for m in mentions):
        yield Spot(text.strip(), country=country)


def _written(text: str, group: Group) -> str:
    name = text[group.start : group.end]
    return name + ")" * (name.count("(") > name.count(")"))


def _remote_from(mentions: list[Mention]) -> int:
    """The offset after which places are where a remote worker lives."""
    kinds = [mention.kind for mention in mentions]
    if "remote" not in kinds:
        return MAX_LENGTH + 1
    at = kinds.index("remote")
    # "Switzerland or Remote (EU)": what comes first is a workplace.
    is_alternative = at and kinds[at - 1] == "or"
    if "onsite" in (kinds[at:] if is_alternative else kinds):
        return MAX_LENGTH + 1
    return mentions[at].start if is_alternative else 0


def _settle(group: Group, name: str, country: str, likely: frozenset[str]) -> Spot | None:
    if group.zone:
        return Spot(name, zone=group.zone)
    towns, areas = _at_postcode(group), group.areas
    if country:
        towns_there = [town for town in towns if town.country == country]
        areas_there = [area for area in areas if area.country == country]
        if towns_there or areas_there:
            towns, areas = towns_there, areas_there
        elif towns and not (group.confirmed or areas or is_any_famous(towns)):
            return None if group.doubtful else Spot(name, country=country)
    is_swiss = country == "CH" or any(area.country == "CH" for area in areas)
    if not towns and is_swiss and (town := town_at(group.postcode)):
        return _spot_of(name, town)
    if group.doubtful and not group.confirmed and not (country and towns):
        towns = []
    if names_a_town(towns, areas):
        return _among_towns(name, towns, likely)
    return _among_areas(name, areas, group, likely) if areas else None


def _at_postcode(group: Group) -> list[Town]:
    """Every Swiss postcode is known, so one that does not fit rules the Swiss town out."""
    if not group.postcode:
        return group.towns
    exact = [town for town in group.towns if group.postcode in town.postcodes]
    nearly = [
        town
        for town in group.towns
        if len(group.postcode) == 4 and any(p[:2] == group.postcode[:2] for p in town.postcodes)
    ]
    if exact or nearly:
        group.confirmed = True
        return exact or nearly
    abroad = [town for town in group.towns if town.country != "CH"]
    if len(group.postcode) == 5:
        return abroad
    return [town for town in abroad if town.country in EUROPE] or group.towns


def _among_towns(name: str, towns: list[Town], likely: frozenset[str]) -> Spot:
    towns = _leading(towns)
    if len(towns) > 1:
        towns = [town for town in towns if town.country in likely] or towns
    first = towns[0]
    if len(towns) == 1 or all(
        town.country == "CH" and town.region == first.region for town in towns
    ):
        return _spot_of(name, largest(towns))
    countries = frozenset(town.country for town in towns)
    if len(countries) > 1:
        return Spot(name, choices=countries)
    regions = {town.region for town in towns}
    return Spot(
        name, country=towns[0].country, region=_region(towns[0]) if len(regions) == 1 else None
    )


def _leading(towns: list[Town]) -> list[Town]:
    first = largest(towns)
    over_swiss = SWISS_LEAD if first.country == "CH" else SWISS_RIVAL
    return [
        t for t in towns if t.weight * (over_swiss if t.country == "CH" else LEAD) > first.weight
    ]


def _spot_of(name: str, town: Town) -> Spot:
    return Spot(name, town, town.country, _region(town))


def _region(town: Town) -> Area | None:
    return gazetteer().areas.get((town.country, town.region)) if town.region else None


def _among_areas(name: str, areas: list[Area], group: Group, likely: frozenset[str]) -> Spot:
    if group.coded:
        areas = _meant_by_code(areas, group.after_unknown)
    else:  # the canton of Jura before the department
        areas = [area for area in areas if not area.is_district] or areas
    areas = [area for area in areas if area.country in likely] or areas
    countries = frozenset(area.country for area in areas)
    if len(countries) > 1:
        return Spot(name, is_area=not group.has_lost_town, choices=countries)
    region = areas[0] if areas[0].code and len(set(areas)) == 1 else None
    return Spot(name, country=areas[0].country, region=region, is_area=not group.has_lost_town)


def _meant_by_code(areas: list[Area], after_town: bool) -> list[Area]:
    """BE is Bern or Belgium, and CA is California or Canada, but DE is Germany."""
    areas = [area for area in areas if area.code or area.country not in RARELY_CODED]
    countries = [area for area in areas if not area.code]
    european = [area for area in countries if area.country in EUROPE]
    if cantons := [area for area in areas if area.country == "CH" and area.code]:
        return cantons + countries
    if european and european[0].country != "MT":  # Montana
        return european
    if after_town:
        return areas
    return [area for area in areas if not area.code or area.country == "US"] or areas

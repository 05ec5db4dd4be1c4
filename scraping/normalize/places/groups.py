"""Gather the mentions that belong to one place: a town with its postcode, region and country."""

import re
from dataclasses import dataclass, field

from scraping.normalize.places.gazetteer import NOTABLE, Area, Town, is_any_famous, towns_in
from scraping.normalize.places.mentions import Mention

NEARBY_KM = 35
LIST_MARK = re.compile(r"[/&+•·]")


@dataclass(slots=True)
class Group:
    start: int
    end: int
    keys: set[str]
    towns: list[Town] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    zone: str = ""
    postcode: str = ""
    # A region, a country or a postcode has agreed with the town.
    confirmed: bool = False
    # The name is also a plain word, or is part of some longer name that we do not know.
    doubtful: bool = False
    # Known only from a code, which a lone word such as IT or AG may be by chance.
    coded: bool = False
    among_unknown: bool = False
    # Unknown words came first: they may name a town that we lack.
    after_unknown: bool = False
    # The town that was named is not one of those that we know.
    has_lost_town: bool = False


def group_mentions(mentions: list[Mention]) -> list[Group]:
    groups: list[Group] = []
    postcode, joiner = "", ""
    town_names = {m.key for m in mentions if m.towns and m.kind == "name"}
    for at, mention in enumerate(mentions):
        if LIST_MARK.search(mention.set_off):
            joiner = joiner or "/"
        group = groups[-1] if groups else None
        if mention.kind in ("or", "near"):
            joiner = mention.kind
            continue
        if mention.kind == "postcode":
            after = mentions[at + 1] if at + 1 < len(mentions) else None
            if after and not after.set_off and after.kind != "code":
                postcode = mention.key
            if group and (not postcode or not group.towns) and _is_open(group, joiner):
                group.postcode, group.end = mention.key, mention.end
            elif not postcode:
                groups.append(Group(mention.start, mention.end, set(), postcode=mention.key))
            continue
        if not (mention.towns or mention.areas or mention.zone):
            continue
        beside = joiner == "near" or (
            not joiner and (not mention.set_off or len(town_names) <= 2) and not postcode
        )
        if group and _joins(group, mention, joiner, beside, mentions[at + 1 :]):
            group.end = mention.end
            group.keys.add(mention.key)
            group.postcode = postcode or group.postcode
        elif new := _new_group(mentions, at, first=not groups):
            new.postcode = postcode
            if postcode and mentions[at - 1].kind == "postcode":
                new.start = mentions[at - 1].start
            # What trails a whole address is the name of a building: "US, MA, Boston, Alpha".
            new.doubtful |= bool(group and group.confirmed and not joiner and _is_small(new.towns))
            groups.append(new)
        else:
            continue
        postcode, joiner = "", ""
    return groups


def _is_open(group: Group, joiner: str) -> bool:
    return joiner != "or" and not group.zone


def _is_small(towns: list[Town]) -> bool:
    return bool(towns) and all(town.weight < NOTABLE for town in towns)


def _new_group(mentions: list[Mention], at: int, first: bool) -> Group | None:
    if (mention := mentions[at]).kind == "number":
        return None
    before, after = mentions[at - 1 : at], mentions[at + 1 : at + 2]
    follows_unknown = any(other.kind == "unknown" for other in before)
    leads_unknown = any(other.kind == "unknown" and not other.set_off for other in after)
    among_unknown = leads_unknown or (follows_unknown and not mention.set_off)
    group = Group(mention.start, mention.end, {mention.key}, zone=mention.zone)
    group.after_unknown, group.among_unknown = follows_unknown, among_unknown
    if mention.kind == "code":
        if not mention.set_off and before[0].kind == "postcode":  # "1012 AB Amsterdam"
            return None
        # "Hinterdorf ZH" is a place; "IT Campus" and "Muster AG" are none.
        is_region = any(area.code and area.country in ("CH", "US") for area in mention.areas)
        if among_unknown and (leads_unknown or not is_region or mention.key == "ag"):
            return None
        group.areas, group.coded = mention.areas, True
        return group
    group.towns, group.areas = mention.towns, mention.areas
    if mention.kind not in ("name", "zone"):
        group.doubtful = True
        return group if first or mention.set_off else None
    group.doubtful = among_unknown and _is_small(mention.towns)
    return group


def _joins(group: Group, mention: Mention, joiner: str, beside: bool, rest: list[Mention]) -> bool:
    """Narrow the group by the mention, if the two can be one place."""
    if not _is_open(group, joiner) or mention.zone:
        return False
    is_name = mention.kind == "name"
    if mention.key in group.keys and is_name:
        return True
    # "Zürich / Schweiz" is one place, "Baar / Zug" are two.
    if joiner == "/" and is_name and mention.towns and group.towns:
        return False
    if is_name and not _leads_on(mention, rest) and _is_town_in_area(group, mention):
        return True
    # Without a comma, the code in "Marly FR" is the canton's.
    cantons = [area for area in mention.areas if area.country == "CH" and mention.set_off != ","]
    if _is_area_around(group, cantons) or _is_area_around(group, mention.areas):
        return True
    if not group.towns or group.doubtful:
        # "US, VT, Zermatt" is not the Zermatt that we know.
        group.has_lost_town = is_lost = (
            group.confirmed and not (joiner or mention.areas) and not is_any_famous(mention.towns)
        )
        return is_lost
    # After a comma it may be the next of a list, unless the first town needs it.
    is_wanted = joiner == "near" or not mention.set_off or len(group.towns) > 1
    if beside and is_name and is_wanted and _is_neighbour(group, mention):
        return True
    return not joiner and _overrules(group, mention, rest)


def _leads_on(mention: Mention, rest: list[Mention]) -> bool:
    """In `Switzerland - Zug - Baar`, Zug is the canton."""
    is_next = bool(rest) and rest[0].set_off == mention.set_off
    return is_next and bool(towns_in(mention.areas, rest[0].towns))


def _is_town_in_area(group: Group, mention: Mention) -> bool:
    """`Germany, Berlin`. Not so `Zürich, Winterthur`, where the first is a town itself."""
    if names_a_town(group.towns, group.areas):
        return False
    towns = towns_in(group.areas, mention.towns)
    if towns:
        group.towns, group.areas = towns, []
        group.confirmed, group.doubtful = True, False
    return bool(towns)


def names_a_town(towns: list[Town], areas: list[Area]) -> bool:
    """Texas and Mexico are not their small namesakes, but Zürich and Washington are towns."""
    areas = [area for area in areas if not area.is_district]
    return is_any_famous(towns) or bool(towns_in(areas, towns) if areas else towns)


def _is_area_around(group: Group, areas: list[Area]) -> bool:
    towns = towns_in(areas, group.towns)
    both = [
        max(ours, theirs, key=lambda area: bool(area.code) + area.is_district)
        for ours in group.areas
        for theirs in areas
        if ours.country == theirs.country
        and (
            ours == theirs
            or not (ours.code and theirs.code)
            or theirs.is_district > ours.is_district
        )
    ]
    if not towns and not both:
        return False
    group.towns, group.areas = towns, both
    group.confirmed, group.doubtful, group.coded = True, False, False
    return True


def _is_neighbour(group: Group, mention: Mention) -> bool:
    """`Garching bei München`, `Bern-Liebefeld`: the second town only says where the first is."""
    others = [town for town in mention.towns if town.weight >= NOTABLE or not mention.set_off]
    towns = [town for town in group.towns if any(town.km_to(other) < NEARBY_KM for other in others)]
    if towns:
        group.towns = towns
    return bool(towns)


def _outlives(towns: list[Town], coded: list[Area]) -> bool:
    """In `Mumbai, MH` the code is of a region that we lack. In `Bern, NC` it is a US state."""
    is_state = any(area.code and area.country in ("US", "CA") for area in coded)
    return is_any_famous([town for town in towns if not (is_state and town.region)])


def _overrules(group: Group, mention: Mention, rest: list[Mention]) -> bool:
    """`Zurich, Kansas` is not the Zurich that we know, so only Kansas is left of it."""
    if mention.kind == "number" or not mention.areas:
        return False
    if mention.kind == "code" and (group.confirmed or _outlives(group.towns, mention.areas)):
        return True
    countries = {area.country for area in mention.areas}
    is_list = group.confirmed or any(
        other.kind == "name" and not countries & {area.country for area in other.areas}
        for other in rest
    )
    is_town = mention.kind == "name" and names_a_town(mention.towns, mention.areas)
    if is_list or is_town or not names_a_town(group.towns, group.areas):
        return False
    # A slip in the region leaves the town in its country: "Basel, Basel-Landschaft".
    at_home = [town for town in group.towns if town.country in countries]
    if is_any_famous(at_home):
        group.towns = at_home
        return True
    group.towns, group.areas, group.has_lost_town = [], mention.areas, True
    group.coded, group.after_unknown = mention.kind == "code", True
    return True

"""Follow the change feed, and compare each new or changed ad with those that share a key."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from math import inf
from typing import Any

from django.db.models import Count, Q, QuerySet

from observations import feed
from observations.batching import batches
from observations.bulk import write
from observations.ledger import Kind
from observations.models import Ad, Job, Observation, Reduction, RoleKey, RoleLink, Status
from observations.roles import links
from observations.roles.judge import Verdict, judge
from observations.roles.profile import Profile
from sources.transactions import retried

ROUND = 2000  # changes. All are filed before any is compared, so that twins see each other.
BATCH = 200
LARGEST_BLOCK = 30  # a key that more ads share says nothing of any of them
MOST_PER_AD = 3
SCHEDULED_SECONDS = 40

Match = tuple[Profile, Verdict]


def reduce_for_a_while() -> None:
    reduce_roles(SCHEDULED_SECONDS)


def reduce_roles(seconds: float = inf) -> Counter[str]:
    """Returns how many ads were looked at, and how many links were made and suggested."""
    deadline, tally = time.monotonic() + seconds, Counter[str]()
    feed.sequence()
    while time.monotonic() < deadline:
        cursor = Reduction.objects.values_list("feed_seq", flat=True).first() or 0
        changes = Observation.objects.filter(feed_seq__gt=cursor).order_by("feed_seq")
        rows = list(changes.values_list("feed_seq", "ad", "kind")[:ROUND])
        if not rows:
            break
        ad_ids = {ad_id for _, ad_id, kind in rows if kind not in (Kind.LINKED, Kind.UNLINKED)}
        tally += _reduce(ad_ids)
        _advance(rows[-1][0] or cursor)
    feed.sequence()
    return tally


def link_translations(families: Collection[str], since: datetime) -> None:
    """Without waiting for the feed, compare the ads of each multilingual requisition that grew."""
    ads = Ad.objects.filter(status=Status.OPEN)
    gained = ads.filter(job__family__in=families, first_seen__gte=since).exclude(
        job__requisition=""
    )

    def of(requisitions: Iterable[Any]) -> QuerySet[Ad]:
        # As a join, SQLite would go through every open ad.
        jobs = Job.objects.filter(family__in=families, requisition__in=requisitions)
        return ads.filter(job__in=jobs)

    counted = (
        of(gained.values("job__requisition"))
        .values("job__requisition")
        .annotate(jobs=Count("job", distinct=True), languages=Count("language", distinct=True))
    )
    shared = counted.filter(jobs__gt=1, languages__gt=1).values_list("job__requisition", flat=True)
    for batch in batches(list(shared), BATCH):
        _reduce(set(of(batch).values_list("id", flat=True)))


@retried
def start_over() -> None:
    """Have every ad compared again, as after a change of the rules. Decisions stay."""
    reduction = links.lock()
    reduction.feed_seq = 0
    reduction.save()


@retried
def _advance(feed_seq: int) -> None:
    reduction = links.lock()
    reduction.feed_seq = max(reduction.feed_seq, feed_seq)
    reduction.save()


def _reduce(ad_ids: set[str]) -> Counter[str]:
    tally, profiles = Counter(ads=len(ad_ids)), _profiles(ad_ids)
    for batch in batches(sorted(ad_ids), BATCH):
        _file(batch, {(key, id_) for id_ in batch if id_ in profiles for key in profiles[id_].keys})
    for batch in batches(sorted(ad_ids), BATCH):
        tally += _apply(batch, _matches([id_ for id_ in batch if id_ in profiles], profiles))
    return tally


def _profiles(ad_ids: Iterable[str]) -> dict[str, Profile]:
    """The profiles of those of the ads that are open."""
    ads = Ad.objects.filter(status=Status.OPEN, job__merged_into=None).select_related("job")
    return {ad.id: Profile(ad) for batch in batches(ad_ids) for ad in ads.filter(id__in=batch)}


@retried
def _file(ad_ids: list[str], keys: set[tuple[int, str]]) -> None:
    links.lock()
    RoleKey.objects.filter(ad__in=ad_ids).delete()
    write([RoleKey(key=key, ad_id=ad_id) for key, ad_id in sorted(keys)])


def _blocks(keys: set[int]) -> dict[int, set[str]]:
    blocks = defaultdict(set)
    for batch in batches(keys):
        sizes = RoleKey.objects.filter(key__in=batch).values("key").annotate(ads=Count("id"))
        small = sizes.filter(ads__lte=LARGEST_BLOCK).values("key")
        for key, ad_id in RoleKey.objects.filter(key__in=small).values_list("key", "ad"):
            blocks[key].add(ad_id)
    return blocks


def _matches(ad_ids: list[str], known: dict[str, Profile]) -> dict[Profile, list[Match]]:
    blocks = _blocks({key for ad_id in ad_ids for key in known[ad_id].probes})
    profiles = known | _profiles(set().union(*blocks.values()) - known.keys())
    found = {}
    for profile in map(known.__getitem__, ad_ids):
        near = {ad_id for key in profile.probes for ad_id in blocks.get(key, ())}
        others = (profiles[ad_id] for ad_id in sorted(near) if ad_id in profiles)
        matches = [
            (other, verdict)
            for other in others
            if other.job.role_id != profile.job.role_id and (verdict := judge(profile, other))
        ]
        _doubt_the_ambiguous(profile, matches)
        _doubt_crowded_requisitions(profile, matches, [profiles[n] for n in near if n in profiles])
        matches.sort(key=lambda match: (len(match[1].doubts), -len(match[1].reasons)))
        found[profile] = matches
    return found


def _doubt_the_ambiguous(profile: Profile, matches: Collection[Match]) -> None:
    shelves = Counter([profile.shelf, *(other.shelf for other, _ in matches)])
    for other, verdict in matches:
        has_twin = max(shelves[profile.shelf], shelves[other.shelf]) > 1
        if has_twin and verdict.is_sure and not verdict.is_stated:
            verdict.doubts.append("Another job on one of their boards fits too")


def _doubt_crowded_requisitions(
    profile: Profile, matches: list[Match], near: list[Profile]
) -> None:
    """With two postings in one language and town, nothing says which one was translated."""
    shelves = Counter(
        other.shelf
        for other in {profile, *near}
        if other.requisition == profile.requisition and other.cities == profile.cities
    )
    for other, verdict in matches:
        if verdict.is_one_requisition and max(shelves[profile.shelf], shelves[other.shelf]) > 1:
            verdict.doubts.append("Another job of their requisition fits too")


@retried
def _apply(ad_ids: list[str], matches: dict[Profile, list[Match]]) -> Counter[str]:
    links.lock()
    superseded = Ad.objects.filter(id__in=ad_ids, superseded_by__isnull=False)
    for ad in superseded.select_related("job", "superseded_by__job"):
        assert ad.superseded_by
        links.hand_down(ad, ad.superseded_by)
    _withdraw_suggestions(ad_ids, matches)
    tally = Counter[str]()
    for profile, found in matches.items():
        for place, (other, verdict) in enumerate(found):
            is_wanted = verdict.is_sure or place < MOST_PER_AD
            if is_wanted and (state := links.propose(profile.ad, other.ad, verdict)):
                tally[state] += 1
    return tally


def _withdraw_suggestions(ad_ids: list[str], matches: dict[Profile, list[Match]]) -> None:
    """Drop the suggestions whose ads have closed, or no longer resemble each other."""
    standing = {frozenset((a.ad.id, b.ad.id)) for a, found in matches.items() for b, _ in found}
    suggested = RoleLink.objects.filter(
        Q(first_ad__in=ad_ids) | Q(second_ad__in=ad_ids), state=RoleLink.State.SUGGESTED
    )
    rows = suggested.values_list("id", "first_ad", "second_ad")
    stale = [link_id for link_id, *pair in rows if frozenset(pair) not in standing]
    RoleLink.objects.filter(id__in=stale).delete()

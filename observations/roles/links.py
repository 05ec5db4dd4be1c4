"""Make and undo links. Linked roles form a tree, so undoing any link splits them in two."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from observations.ledger import Kind, Ledger, Origin
from observations.models import Ad, Cause, Job, Reduction, Role, RoleLink, Status
from observations.roles.judge import Verdict
from sources.audit import Actor, record
from sources.transactions import retried

State = RoleLink.State


def lock() -> Reduction:
    return Reduction.objects.select_for_update().get_or_create(pk=1)[0]


def links_of(role_ids: Collection[str]) -> QuerySet[RoleLink]:
    return RoleLink.objects.filter(Q(first__in=role_ids) | Q(second__in=role_ids))


def group_of(role_id: str) -> set[str]:
    """The role, and all that its links lead to."""
    group, new = set[str](), {role_id}
    while new:
        group |= new
        pairs = links_of(new).filter(state=State.LINKED).values_list("first", "second")
        new = {role for pair in pairs for role in pair} - group
    return group


def propose(one: Ad, other: Ad, verdict: Verdict) -> str | None:
    """Link or suggest, unless that is settled. Returns the new state. The caller holds the lock."""
    ours, theirs = group_of(one.job.role_id), group_of(other.job.role_id)
    between = _between(ours, theirs)
    if ours == theirs or between.filter(state=State.REJECTED).exists():
        return None
    if Ad.objects.filter(id__in=(one.id, other.id), status=Status.ERASED).exists():
        return None  # since they were compared
    doubts = verdict.doubts or _doubts_of_a_chain(ours, theirs)
    first, second = sorted((one, other), key=lambda ad: ad.job.role_id)
    pair: dict[str, Any] = {"first_id": first.job.role_id, "second_id": second.job.role_id}
    if doubts and between.exclude(**pair).exists():
        return None  # one question about two roles is enough
    values = {
        "first_ad": first,
        "second_ad": second,
        "state": State.SUGGESTED if doubts else State.LINKED,
        "reasons": verdict.reasons,
        "doubts": doubts,
    }
    link, is_new = RoleLink.objects.update_or_create(values, **pair)
    if not doubts:
        _joined(ours, theirs, Cause.REDUCTION)
    return link.state if is_new or not doubts else None


@retried
def accept(link_id: int, *, by: Actor) -> bool:
    """Link a suggested or rejected pair. Returns whether that changed anything."""
    lock()
    link = RoleLink.objects.exclude(state=State.LINKED).filter(pk=link_id).first()
    if link is None:
        return False
    ours, theirs = group_of(link.first_id), group_of(link.second_id)
    if ours == theirs:
        return False
    _decide(link, State.LINKED, by, "link roles")
    _joined(ours, theirs, Cause.OPERATOR)
    return True


@retried
def reject(link_id: int, *, by: Actor) -> bool:
    """Turn down a suggestion, or undo a link. The rules will not bring the two together again."""
    lock()
    link = RoleLink.objects.exclude(state=State.REJECTED).filter(pk=link_id).first()
    if link is None:
        return False
    was_linked = link.state == State.LINKED
    _decide(link, State.REJECTED, by, "unlink roles" if was_linked else "reject link")
    ours, theirs = group_of(link.first_id), group_of(link.second_id)
    _between(ours, theirs).filter(state=State.SUGGESTED).delete()
    if was_linked:
        _regroup([ours, theirs], Kind.UNLINKED, Cause.OPERATOR)
    return True


def hand_down(old: Ad, successor: Ad) -> None:
    """When a job proves to be another one, what was decided of it holds for that one."""
    role, heir = old.job.role_id, successor.job.role_id
    links = list(links_of([role]).select_related("first_ad__job", "second_ad__job"))
    if not links or role == heir or Job.objects.filter(role=role, merged_into=None).exists():
        return
    before = group_of(role) | group_of(heir)
    links_of([role]).delete()
    for link in links:
        other = link.second_ad if link.first_id == role else link.first_ad
        if link.state == State.SUGGESTED or other.job.role_id in group_of(heir):
            continue
        link.first_ad, link.second_ad = sorted((other, successor), key=lambda ad: ad.job.role_id)
        link.first_id, link.second_id = link.first_ad.job.role_id, link.second_ad.job.role_id
        RoleLink.objects.filter(first=link.first_id, second=link.second_id).delete()
        link.save()
    if len(before) > 2:
        _regroup({frozenset(group_of(member)) for member in before}, Kind.LINKED, Cause.REDUCTION)


def detach(role_ids: set[str]) -> None:
    """Drop every link of these roles. The caller holds the lock."""
    before = set[str]().union(*map(group_of, role_ids))
    links_of(role_ids).delete()
    if others := before - role_ids:
        _regroup({frozenset(group_of(role)) for role in others}, Kind.UNLINKED, Cause.OPERATOR)
    Role.objects.filter(id__in=role_ids).update(linked_to=None)


def _between(ours: set[str], theirs: set[str]) -> QuerySet[RoleLink]:
    return RoleLink.objects.filter(
        Q(first__in=ours, second__in=theirs) | Q(first__in=theirs, second__in=ours)
    )


def _doubts_of_a_chain(ours: set[str], theirs: set[str]) -> list[str]:
    """Two jobs of one board must not become one by way of a third that resembles both."""
    ads = Ad.objects.filter(status=Status.OPEN).values_list("job__board_url", "language").distinct()
    shelves = Counter(
        shelf for group in (ours, theirs) for shelf in ads.filter(job__role__in=group)
    )
    return ["The link would join two jobs of one board"] if 2 in shelves.values() else []


def _decide(link: RoleLink, state: str, by: Actor, action: str) -> None:
    link.state, link.decided_by, link.at = state, str(by), timezone.now()
    link.save()
    record(by, action, link)


def _joined(ours: set[str], theirs: set[str], cause: str) -> None:
    _between(ours, theirs).exclude(state=State.LINKED).delete()
    _regroup([ours | theirs], Kind.LINKED, cause)


def _regroup(groups: Collection[Collection[str]], kind: str, cause: str) -> None:
    """The role that was seen first stands for its group, so a newcomer changes no older id."""
    jobs = Job.objects.filter(role__in=[role for group in groups for role in group])
    ledger = Ledger(jobs.values_list("id", flat=True), Origin(cause=cause))
    for group in groups:
        roles = Role.objects.filter(id__in=group)
        head = roles.annotate(seen=Min("jobs__ads__first_seen")).order_by("seen", "id")[0]
        roles.exclude(id=head.id).update(linked_to=head)
        roles.filter(id=head.id).update(linked_to=None)
        for job in ledger.jobs.values():
            for ad in ledger.ads[job.id] if job.role_id in group else ():
                if not ad.superseded_by_id:
                    ledger.record(ad, kind, reason=head.id)
    ledger.save()

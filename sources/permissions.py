"""An operator's word that a site whose terms restrict reading has allowed it."""

from django.db.models import QuerySet
from django.utils import timezone

from sources.audit import Actor, record
from sources.models import Binding, Family
from sources.prepared import prepared
from sources.transactions import retried


@prepared
def permitted_families() -> QuerySet[Family, str]:
    return Family.objects.exclude(permission="").values_list("name", flat=True)


@retried
def permit(family: Family, note: str, *, by: Actor) -> None:
    """`note` says who gave the permission, and when. Raises ValueError."""
    if not family.needs_permission:
        raise ValueError(f"{family.label} needs no permission.")
    if not (note := " ".join(note.replace("\x00", "").split())):
        raise ValueError("Say who gave the permission, and when.")
    Family.objects.filter(pk=family.pk).update(permission=note)
    Binding.objects.filter(source__family=family).update(next_read_at=timezone.now())
    record(by, "permit", family.name, note=note)


@retried
def revoke(family: Family, *, by: Actor) -> None:
    """It holds from the next lease on. The ads that were read stay."""
    if Family.objects.filter(pk=family.pk).exclude(permission="").update(permission=""):
        record(by, "revoke permission", family.name)

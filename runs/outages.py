"""Tell this machine's being offline from a source's being down."""

from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from runs.models import Outage, RateKey, ScrapeEvent
from scraping.contract.errors import Category
from scraping.contract.messages import Result
from scraping.urls import site
from sources.models import Binding, JobSource
from sources.prepared import prepared

UNRELATED_SITES = 3


def has_reached_its_host(result: Result) -> bool:
    """A 304 has no bytes, and counts too."""
    return bool(result.cost.bytes or (result.cost.requests and not result.problem))


def note_connection(rate_key: str, result: Result) -> bool:
    """Returns whether the attempt failed because the machine is offline."""
    if has_reached_its_host(result):
        _end_outage()
        return False
    if not result.problem or result.problem.category != Category.CONNECTION:
        return False
    # Only its first failure counts, or hosts that are dead for good would be an outage for ever.
    was_up = Q(unreachable_at=None) | Q(unreachable_at__lte=F("reached_at"))
    RateKey.objects.filter(was_up, key=rate_key).update(unreachable_at=timezone.now())
    if _open_outages():
        return True
    last_success = RateKey.objects.aggregate(at=Max("reached_at"))["at"]
    # Only hosts that once answered count: a list of mistyped domains is no outage.
    failed = RateKey.objects.filter(reached_at__isnull=False)
    keys = failed.filter(unreachable_at__gte=last_success) if last_success else failed.none()
    sites = {site(f"https://{key}") for key in keys.values_list("key", flat=True)}
    if len(sites) < UNRELATED_SITES:
        return False
    Outage.objects.create(started_at=last_success)
    JobSource.objects.filter(
        error_category=Category.CONNECTION, failures=1, last_read_at__gte=last_success
    ).update(failures=0, error_category="", error="")
    return True


@prepared
def _open_outages() -> QuerySet[Outage]:
    return Outage.objects.filter(ended_at=None)


def _end_outage() -> None:
    for outage in _open_outages():
        outage.ended_at = timezone.now()
        outage.save()
        missed = ScrapeEvent.objects.filter(
            at__gte=outage.started_at, error_category=Category.CONNECTION
        )
        Binding.objects.filter(source__in=missed.values("source")).update(
            next_read_at=outage.ended_at
        )

"""Notice that a source fails, goes quiet or recovers, and say so once for each incident."""

from django.db.models import F, Q
from django.utils import timezone

from runs import broker
from runs.models import Alert, Incident, Outage
from scraping.contract.messages import Kind, Verdict
from sources.models import JobSource
from sources.transactions import retried

FAILURES_TO_ALERT = 2  # most single failures have passed by the next read, minutes later
Trouble = dict[int, tuple[str, str]]  # by source: the kind of incident, and its cause


@retried
def check_incidents() -> None:
    _tell_of_outages()
    if Outage.objects.filter(ended_at=None).exists():
        return
    now, trouble = timezone.now(), _quiet_sources() | _failing_sources()
    for incident in Incident.objects.filter(ended_at=None).select_related("source"):
        source = incident.source
        if trouble.pop(source.pk, None) or (source.failures and not source.paused):
            continue
        is_mine = Incident.objects.filter(pk=incident.pk, ended_at=None).update(ended_at=now)
        if is_mine and not source.paused:
            Alert.objects.create(source=source, text=f"Recovered: {source}")
    for source in JobSource.objects.in_bulk(list(trouble)).values():
        kind, cause = trouble[source.pk]
        incident = Incident.objects.create(source=source, kind=kind)
        Alert.objects.create(
            source=source, text=f"{incident.get_kind_display()}: {source}. {cause}"
        )


def _failing_sources() -> Trouble:
    failing = Q(failures__gte=FAILURES_TO_ALERT) | Q(held_since__isnull=False)
    sources = JobSource.objects.filter(failing, paused=False)
    return {pk: (Incident.Kind.FAILING, error) for pk, error in sources.values_list("pk", "error")}


def _quiet_sources() -> Trouble:
    """What an operator has stopped or paused is not quiet."""
    overdue = broker.ready_tasks().filter(
        kind=Kind.DISCOVER, created_at__lt=timezone.now() - F("source__binding__freshness")
    )
    emptied = JobSource.objects.filter(
        paused=False, open_ads=0, last_read=Verdict.COMPLETE, presences__isnull=False
    ).exclude(presences__misses=0)
    empty = (Incident.Kind.QUIET, "It lists no job any more.")
    late = (Incident.Kind.QUIET, "Its read has waited for longer than its freshness target.")
    quiet: Trouble = dict.fromkeys(emptied.values_list("pk", flat=True).distinct(), empty)
    return quiet | dict.fromkeys(overdue.values_list("source", flat=True), late)


def _tell_of_outages() -> None:
    """Afterwards, since nothing can be sent while one lasts."""
    for outage in Outage.objects.filter(ended_at__isnull=False, is_told=False):
        if Outage.objects.filter(pk=outage.pk, is_told=False).update(is_told=True):
            end = timezone.localtime(outage.ended_at)
            start = timezone.localtime(outage.started_at)
            text = (
                f"Back online: no host was reached from {start:%d %b %H:%M} to {end:%d %b %H:%M}."
            )
            Alert.objects.create(text=text)

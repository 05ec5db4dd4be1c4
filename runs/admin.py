from django.contrib import admin
from django.db.models import Q

from config.admin.base import LargeTableAdmin, OneRowAdmin, ReadOnlyAdmin
from config.admin.filters import ByTime, is_set, one_of, parts
from config.templatetags.records import in_words
from runs.models import (
    Alert,
    Control,
    DayTotal,
    Device,
    Incident,
    Lease,
    Node,
    Outage,
    RateKey,
    Replay,
    Rollup,
    Run,
    ScrapeEvent,
    Session,
    Task,
    Trend,
    Verification,
)
from scraping.contract.routing import Route
from sources.admin.filters import BySourceAdmin, OfSource

A_DATE = "A day or a month, as 2027-01"
IN_TURN = ["priority", "not_before"]
UNFINISHED = [Task.State.QUEUED, Task.State.LEASED]
HAS_ENDED = is_set("ended_at", "state", yes="ended", no="going on")
GOING_ON = parts("state", {"going on": (Q(ended_at=None), [])})


@admin.register(Task)
class TaskAdmin(BySourceAdmin):
    list_display = "created_at kind source rate_key priority state not_before".split()
    list_filter = [
        OfSource,
        parts("state", {state: (Q(state=state), IN_TURN) for state in UNFINISHED}),
        "kind",
        "priority",
    ]
    search_fields = ["rate_key__key"]
    search_help_text = "A source or a host"
    labels = {"rate_key": "host"}
    exclude = ["input"]  # an import's holds a URL that is not yet known to be public


@admin.register(ScrapeEvent)
class ScrapeEventAdmin(BySourceAdmin):
    list_display = "at kind source route requests latency_ms ads error_category".split()
    list_filter = [
        OfSource,
        ("at", ByTime),
        "kind",
        one_of("route", ["api", "http", *Route]),
        "error_category",
    ]
    ordering = ["-at"]
    search_fields = ["rate_key", "error"]
    search_help_text = "A source, a host, or words of an error"
    labels = {
        "at": "ended",
        "rate_key": "host",
        "latency_ms": "time in ms",
        "error_category": "problem",
    }


@admin.register(Lease)
class LeaseAdmin(LargeTableAdmin):
    about = "Which process held which task, and whether it handed in a result."
    list_display = ["granted_at", "task__kind", "task__source", "session", "ended_at", "submitted"]
    list_select_related = ["task__source"]
    list_filter = [GOING_ON, "submitted"]
    ordering = ["-task_id"]
    search_fields = ["task__input_key"]
    search_help_text = "A task, such as discover:12"


@admin.register(RateKey)
class RateKeyAdmin(ReadOnlyAdmin):
    about = "Each host's clock. One task at a time reads a host."
    list_display = ["key", "free_at", "cooling_until", "reached_at", "unreachable_at"]
    list_filter = [is_set("holder", "use", yes="being read", no="idle"), "unreachable_at"]
    labels = {"key": "host", "cooling_until": "rests until", "holder": "held by lease"}
    ordering = ["key"]
    search_fields = ["key"]


@admin.register(Run)
class RunAdmin(LargeTableAdmin):
    about = "Stretches of work, and what came of them."
    list_display = ["__str__", "started", "trigger", "tasks", "tally"]
    list_filter = ["trigger"]
    search_fields = ["session__device__name"]
    search_help_text = "A device's name"
    list_select_related = ["session"]

    def started(self, run: Run) -> str:
        return in_words(run.session.started_at)


@admin.register(Session)
class SessionAdmin(LargeTableAdmin):
    about = "The processes that take tasks."
    list_display = ["started_at", "device", "pid", "heartbeat_at", "ended_at"]
    list_filter = [GOING_ON]
    search_fields = ["device__name"]
    search_help_text = "A device's name"
    labels = {"pid": "process"}


@admin.register(Device)
class DeviceAdmin(ReadOnlyAdmin):
    about = "Invite, trust and suspend them on the Devices page."
    list_display = ["name", "kind", "state", "trust", "cost", "created_at"]
    list_filter = ["kind", "state"]
    search_fields = ["name"]
    exclude = ["undone_until"]
    labels = {"downloaded": "bytes downloaded"}


@admin.register(Node)
class NodeAdmin(ReadOnlyAdmin):
    about = "The web servers and worker hosts that are running."
    list_display = ["name", "role", "workers", "heartbeat_at"]
    list_filter = ["role"]
    search_fields = ["name"]
    exclude = ["setup", "machine", "port"]
    labels = {"pid": "process", "clock_ahead": "clock ahead, in seconds"}


@admin.register(Verification)
class VerificationAdmin(LargeTableAdmin):
    about = "Results of devices that were read again, and what came of it."
    list_display = ["created_at", "device", "source", "reason", "verdict", "witness", "detail"]
    list_filter = [OfSource, "reason", "verdict"]
    search_fields = ["device__name"]
    exclude = ["file"]


@admin.register(Outage)
class OutageAdmin(ReadOnlyAdmin):
    about = "Times in which this machine reached no host at all."
    list_display = ["started_at", "ended_at", "lasted", "is_told"]
    list_filter = [HAS_ENDED, "started_at"]
    search_fields = ["started_at__date"]
    search_help_text = A_DATE
    labels = {"is_told": "alerted"}

    def lasted(self, outage: Outage) -> str:
        return in_words(outage.ended_at and outage.ended_at - outage.started_at)


@admin.register(DayTotal)
class DayTotalAdmin(ReadOnlyAdmin):
    list_display = ["day", "open_ads", "new", "closed", "attempts", "credits", "tokens", "errors"]
    list_filter = ["day"]
    search_fields = ["day"]
    search_help_text = A_DATE


@admin.register(Trend)
class TrendAdmin(BySourceAdmin):
    about = "Each source's open ads and filled fields, by day."
    list_display = ["source", "open_ads"]
    list_filter = [OfSource]
    search_fields = ["source__name"]
    labels = {"counts": "open ads by day", "fill": "fields filled, in percent"}


@admin.register(Rollup)
class RollupAdmin(OneRowAdmin):
    labels = {"at": "summed up", "next_at": "next time", "feed_seq": "up to change"}


@admin.register(Control)
class ControlAdmin(ReadOnlyAdmin):
    about = "Kill switches and quotas. They are set on the overview."
    list_display = fields = ["scope", "name", "stopped", "daily_requests", "used_today"]
    list_filter = ["scope", "stopped"]
    search_fields = ["name"]


@admin.register(Incident)
class IncidentAdmin(BySourceAdmin):
    about = "Times in which a source failed or was quiet."
    list_display = ["started_at", "source", "kind", "ended_at"]
    list_filter = [OfSource, "kind", HAS_ENDED]
    search_fields = ["kind"]


@admin.register(Alert)
class AlertAdmin(LargeTableAdmin):
    list_display = ["at", "text", "sent_at", "tries", "error"]
    list_filter = [
        OfSource,
        is_set("sent_at", "delivery", yes="sent", no="not sent"),
        ("at", ByTime),
    ]
    labels = {"at": "when"}
    ordering = ["-at"]
    search_fields = ["text"]


@admin.register(Replay)
class ReplayAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "source", "is_dry", "finished_at", "tally"]
    list_filter = [OfSource, "is_dry"]
    search_fields = ["source__url", "source__name"]

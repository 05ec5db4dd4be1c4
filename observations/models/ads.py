"""Roles, jobs and ads, and the history of each ad."""

from typing import Any

from django.db import models
from django.utils import timezone

from observations.fastjson import Decoder, Encoder
from observations.models.columns import device_mark, index_where_set
from scraping.adapters import PAGE
from scraping.contract.messages import Board, JobRef
from sources.models import CATEGORIES, AppendOnly, JobSource

LACKS_DETAILS = models.Q(needs_detail=True, detail_fingerprint="", close_reason="")


FAILING = ~models.Q(error_category="")


class Status(models.TextChoices):
    OPEN = "open"
    CLOSED = "closed"
    ERASED = "erased"


class CloseReason(models.TextChoices):
    MISSING = "missing", "No longer listed"
    GONE = "gone", "Its own page says that it is gone"
    EXPIRED = "expired", "Past its deadline"
    WITHDRAWN = "withdrawn", "No longer published in this language"
    SUPERSEDED = "superseded", "Continued as another ad"
    RETRACTED = "retracted", "Read only by a device that is no longer trusted"


# An ad that is closed for one of these reopens only when it is read again, not with its job.
RETIRED = (CloseReason.SUPERSEDED, CloseReason.WITHDRAWN, CloseReason.RETRACTED)


class Cause(models.TextChoices):
    READ = "read"
    REPLAY = "replay"
    VERIFY = "verify"
    OPERATOR = "operator"
    REDUCTION = "reduction"


class Role(models.Model):
    """The family of one job's URLs, whatever their language."""

    id = models.CharField(primary_key=True, max_length=37)
    # The role that stands for all that are linked with this one. See observations.roles.
    linked_to = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )

    class Meta:
        indexes = [index_where_set("linked_to", "role_linked")]

    def __str__(self) -> str:
        return self.id


class Job(models.Model):
    """What one canonical URL names. It is listed, fetched and closed whole, with all its ads."""

    class State(models.TextChoices):
        WAITING = "waiting", "No ad yet"
        OPEN = "open"
        CLOSED = "closed"
        MERGED = "merged"
        ERASED = "erased"

    id = models.CharField(primary_key=True, max_length=32)
    role = models.ForeignKey(Role, models.PROTECT, related_name="jobs")
    identity_url = models.TextField()
    url = models.TextField()
    family = models.CharField(max_length=50)
    board_key = models.TextField()
    board_url = models.TextField()
    external_id = models.CharField(max_length=200, blank=True)
    translations = models.TextField(blank=True)  # the URLs that its page names by hreflang
    requisition = models.CharField(max_length=32, blank=True)  # which its translations may share
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    close_reason = models.CharField(max_length=10, choices=CloseReason, blank=True)
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    strength = models.SmallIntegerField(default=0)  # of the reading that settled its languages
    fetched_at = models.DateTimeField(null=True, blank=True)

    # Reading its own page or endpoint.
    source = models.ForeignKey(JobSource, models.SET_NULL, null=True, blank=True, related_name="+")
    needs_detail = models.BooleanField(default=False)
    detail_fingerprint = models.CharField(max_length=32, blank=True)
    check_at = models.DateTimeField(null=True, blank=True)
    urgent = models.BooleanField(default=False)  # a person waits for it
    failures = models.PositiveIntegerField(default=0)
    error_category = models.CharField(max_length=20, choices=CATEGORIES, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["external_id"], name="job_by_external_id"),
            index_where_set("check_at", "job_due"),
            index_where_set("merged_into", "job_merged"),
            models.Index(fields=["source"], name="job_lacks_details", condition=LACKS_DETAILS),
            models.Index(fields=["error_category", "id"], name="job_failing", condition=FAILING),
        ]

    def __str__(self) -> str:
        return self.identity_url

    @property
    def ref(self) -> JobRef:
        return JobRef(
            board=Board(family=self.family, key=self.board_key, url=self.board_url),
            identity_url=self.identity_url,
            url=self.url,
            external_id=self.external_id,
        )

    def ref_for(self, source: JobSource | None) -> JobRef:
        """`ref`, with the config of the source on whose behalf it is read, where that applies."""
        ref = self.ref
        if source and ref.board.url == source.url:
            ref.board = source.board
        elif source and ref.board.family == PAGE == source.family_id:
            ref.board.config = source.board.config
        return ref

    @property
    def is_worth_a_look(self) -> bool:
        """A job may have been merged or dropped while its task waited in the queue."""
        if self.merged_into_id or self.state == self.State.ERASED:
            return False
        return self.urgent or self.close_reason != CloseReason.MISSING

    def locate_at(self, ref: JobRef) -> None:
        self.identity_url, self.url = ref.identity_url, ref.url
        self.family, self.board_key, self.board_url = ref.board.family, ref.board.key, ref.board.url
        self.external_id = ref.external_id or self.external_id


class Alias(models.Model):
    """Another URL of a job. Its id is the one that a job at this URL would have."""

    id = models.CharField(primary_key=True, max_length=32)
    job = models.ForeignKey(Job, models.CASCADE, related_name="aliases")
    url = models.TextField()
    device_id = device_mark()

    class Meta:
        verbose_name_plural = "aliases"

    def __str__(self) -> str:
        return self.url


class Ad(models.Model):
    id = models.CharField(primary_key=True, max_length=35)
    job = models.ForeignKey(Job, models.PROTECT, related_name="ads")
    language = models.CharField(max_length=3)
    url = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    first_seen = models.DateTimeField()
    changed_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True, blank=True)
    close_reason = models.CharField(max_length=10, choices=CloseReason, blank=True)
    superseded_by = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    version = models.PositiveIntegerField(default=0)  # the number of its newest Observation
    # Last, so that SQLite reaches the other columns without reading through it.
    fields = models.JSONField(default=dict, encoder=Encoder, decoder=Decoder)

    class Meta:
        indexes = [
            index_where_set("superseded_by", "ad_superseded"),
            index_where_set("closed_at", "ad_closed"),
            models.Index(
                fields=["close_reason", "closed_at"],
                name="ad_closed_why",
                condition=models.Q(closed_at__isnull=False),
            ),
            models.Index(fields=["first_seen"], name="ad_open", condition=models.Q(status="open")),
        ]

    def __str__(self) -> str:
        return str(self.cell("title") or self.id)

    def cell(self, name: str) -> Any:
        return self.fields.get(name, {}).get("cell")


class Observation(AppendOnly):
    """One change to an ad. `changes` maps each field to its old and new entry; see history.py."""

    class Kind(models.TextChoices):
        OPENED = "opened"
        CHANGED = "changed"
        CLOSED = "closed"
        REOPENED = "reopened"
        SUPERSEDED = "superseded"
        LINKED = "linked"
        UNLINKED = "unlinked"
        ERASED = "erased"

    ad = models.ForeignKey(Ad, models.CASCADE, related_name="observations", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=12, choices=Kind)
    cause = models.CharField(max_length=10, choices=Cause)
    reason = models.CharField(max_length=100, blank=True)  # why it closed, or its successor's id
    at = models.DateTimeField(default=timezone.now)
    # Without constraints or indexes: history outlives a source and a lease, and is never updated.
    source = models.ForeignKey(
        JobSource,
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
    )
    lease_id = models.UUIDField(null=True, blank=True)
    device_id = device_mark()
    feed_seq = models.BigIntegerField(null=True, blank=True, unique=True)
    changes = models.JSONField(default=dict, blank=True, encoder=Encoder, decoder=Decoder)

    class Meta:
        indexes = [index_where_set("device_id", "observation_by_device")]
        constraints = [models.UniqueConstraint(fields=["ad", "number"], name="one_ad_version")]

    def __str__(self) -> str:
        return f"{self.ad_id} {self.kind}"


class Feed(models.Model):
    """One row, which the sequencer locks."""

    last_seq = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Feed at {self.last_seq}"

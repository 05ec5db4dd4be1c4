from datetime import date, datetime, timedelta
from typing import Any
from uuid import uuid4

from django.db import models
from django.utils import timezone

from observations.fastjson import Decoder, Encoder
from scraping.adapters import PAGE
from scraping.contract.messages import Board, JobRef
from sources.models import CATEGORIES, VERDICTS, AppendOnly, JobSource

LACKS_DETAILS = models.Q(needs_detail=True, detail_fingerprint="", close_reason="")
FAILING = ~models.Q(error_category="")


def index_where_set(column: str, name: str) -> models.Index:
    """For a column that is nearly always null: SQLite would use a full index to find the nulls."""
    return models.Index(
        fields=[column], name=name, condition=models.Q((f"{column}__isnull", False))
    )


def device_mark() -> "models.BigIntegerField[int | None, int | None]":
    """Which device outside the server has written a row, so that its writes can be undone."""
    return models.BigIntegerField(null=True, blank=True, editable=False)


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
        """With the settings of the source on whose behalf it is read, where they apply."""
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
            models.Index(fields=["first_seen"], name="ad_open", condition=models.Q(status="open")),
        ]

    def __str__(self) -> str:
        return str(self.cell("title") or self.id)

    def cell(self, name: str) -> Any:
        return self.fields.get(name, {}).get("cell")


class Read(models.Model):
    """One reading of a source's listing, however many tasks it took."""

    source = models.ForeignKey(JobSource, models.CASCADE, related_name="reads", db_index=False)
    started_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)
    verdict = models.CharField(max_length=10, choices=VERDICTS, blank=True)
    listed = models.PositiveIntegerField(default=0)
    stated_total = models.PositiveBigIntegerField(null=True, blank=True)
    new = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    closed = models.PositiveIntegerField(default=0)
    error_category = models.CharField(max_length=20, choices=CATEGORIES, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["source", "-started_at"], name="read_newest_first")]

    def __str__(self) -> str:
        started_at = timezone.localtime(self.started_at)
        return f"Read of source {self.source_id} at {started_at:%Y-%m-%d %H:%M}"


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


class Presence(models.Model):
    """That a source lists, or once listed, a job. Written only when that changes."""

    source = models.ForeignKey(JobSource, models.CASCADE, related_name="presences", db_index=False)
    listed_id = models.CharField(max_length=32)  # the job's id, or an alias of it
    job = models.ForeignKey(Job, models.CASCADE, related_name="presences")
    fingerprint = models.CharField(max_length=32, blank=True)
    revision = models.PositiveIntegerField()  # of the binding that listed it
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField(null=True, blank=True)  # none while it is listed
    misses = models.PositiveSmallIntegerField(default=0)  # by complete reads, in a row
    is_backlog = models.BooleanField(default=False)  # it came with the source's first listing

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "listed_id"], name="one_presence")]

    def __str__(self) -> str:
        return f"{self.job_id} at source {self.source_id}"


class ObjectRef(models.Model):
    """Where one raw payload lies, and how it was obtained."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="payloads")
    digest = models.CharField(max_length=32)
    bundle = models.CharField(max_length=100, blank=True)  # empty if it could not be stored
    source = models.ForeignKey(
        JobSource,
        models.DO_NOTHING,
        null=True,
        blank=True,
        related_name="+",
        db_constraint=False,
        db_index=False,
    )
    family = models.CharField(max_length=50)
    stage = models.CharField(max_length=10)
    parser = models.PositiveIntegerField()
    route = models.CharField(max_length=20)
    credits = models.PositiveSmallIntegerField(default=0)
    fetched_at = models.DateTimeField()
    device_id = device_mark()

    class Meta:
        verbose_name = "evidence object"
        indexes = [
            index_where_set("device_id", "payload_by_device"),
            models.Index(fields=["bundle"], name="payload_by_bundle"),
        ]

    def __str__(self) -> str:
        return self.digest


class Annotation(models.Model):
    """A model's answer, as it was given. Ads that say the same share it."""

    input_hash = models.CharField(primary_key=True, max_length=32)
    model = models.CharField(max_length=200)
    answer = models.JSONField()
    tokens = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.input_hash


class AdAnnotation(models.Model):
    """The answer that holds for one version of an ad; none if there was nothing to ask."""

    ad = models.OneToOneField(Ad, models.CASCADE, primary_key=True, related_name="annotated")
    version = models.PositiveIntegerField()
    annotation = models.ForeignKey(
        Annotation, models.CASCADE, null=True, blank=True, related_name="uses"
    )

    def __str__(self) -> str:
        return f"{self.ad_id} v{self.version}"


class RoleLink(models.Model):
    """That two roles are one, may be, or are not. The ads are those that were compared."""

    class State(models.TextChoices):
        SUGGESTED = "suggested", "To review"
        LINKED = "linked"
        REJECTED = "rejected"

    first = models.ForeignKey(Role, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Role, models.CASCADE, related_name="+")  # the greater id
    first_ad = models.ForeignKey(Ad, models.CASCADE, related_name="+")
    second_ad = models.ForeignKey(Ad, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State)
    reasons = models.JSONField(default=list)
    doubts = models.JSONField(default=list)
    decided_by = models.CharField(max_length=200, blank=True)  # empty for the rules
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "-at"], name="link_queue")]
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_link")]

    def __str__(self) -> str:
        return f"{self.first_id} and {self.second_id}"


class RoleKey(models.Model):
    """Only open ads that share a key are compared."""

    key = models.BigIntegerField(db_index=True)
    ad = models.ForeignKey(Ad, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Key of {self.ad_id}"


class Reduction(models.Model):
    """One row: how far roles have followed the change feed. Every change to a link locks it."""

    feed_seq = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Roles at {self.feed_seq}"


class SearchEntry(models.Model):
    """An ad as search knows it. Searching processes keep these rows in memory."""

    ad = models.OneToOneField(Ad, models.PROTECT, related_name="+")
    stamp = models.BigIntegerField(default=0, db_index=True)  # 0 from a change until its commit
    text_digest = models.CharField(max_length=32)
    facts = models.TextField()  # search.facts.Facts, as a JSON array

    class Meta:
        verbose_name_plural = "search entries"

    def __str__(self) -> str:
        return f"Entry of {self.ad_id}"


class SearchText(models.Model):
    """An entry's terms. The engine's own index is built on them; see search.engines."""

    entry = models.OneToOneField(SearchEntry, models.CASCADE, primary_key=True)
    terms = models.TextField()

    def __str__(self) -> str:
        return f"Terms of entry {self.entry_id}"


class SearchState(models.Model):
    """One row. A new epoch makes every process read all entries again."""

    version = models.CharField(max_length=50)
    epoch = models.UUIDField(default=uuid4)
    stamp = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Index {self.version} at {self.stamp}"


class Chunk(models.Model):
    """The vector of a piece of text. Its key is a hash of the model's name and that text."""

    key = models.CharField(primary_key=True, max_length=32)
    device_id = device_mark()
    vector = models.BinaryField()

    def __str__(self) -> str:
        return self.key


class VectorState(models.Model):
    """How far one embedding model has followed the change feed."""

    model = models.CharField(max_length=500, unique=True)
    dimensions = models.PositiveIntegerField(default=0)
    epoch = models.UUIDField(default=uuid4)  # a new one makes every process read all vectors again
    feed_seq = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.model} at {self.feed_seq}"


class AdVector(models.Model):
    """An ad's chunks, combined."""

    state = models.ForeignKey(VectorState, models.CASCADE, related_name="vectors", db_index=False)
    entry = models.ForeignKey(SearchEntry, models.CASCADE, related_name="+", db_index=False)
    feed_seq = models.BigIntegerField()  # the state's, when it was written
    chunks = models.JSONField()  # their keys
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["state", "feed_seq"], name="vector_newer")]
        constraints = [models.UniqueConstraint(fields=["entry", "state"], name="one_vector")]

    def __str__(self) -> str:
        return f"Vector of entry {self.entry_id}"


class BadResult(models.Model):
    """Someone's word that a search went wrong, for an operator to look into."""

    class Reason(models.TextChoices):
        IRRELEVANT = "irrelevant", "It does not fit the query"
        WRONG_FIELD = "wrong_field", "A field is wrong"
        CLOSED = "closed", "The job is closed"
        DUPLICATE = "duplicate", "It is a duplicate"
        MISSING = "missing", "An ad is missing"

    query = models.JSONField(default=dict, blank=True)
    ad = models.ForeignKey(Ad, models.SET_NULL, null=True, blank=True, related_name="+")
    reason = models.CharField(max_length=20, choices=Reason)
    note = models.TextField(blank=True)
    reported_by = models.CharField(max_length=200)
    reported_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["id"], name="report_open", condition=models.Q(resolved_at=None)),
            index_where_set("resolved_at", "report_resolved"),
        ]

    def __str__(self) -> str:
        return f"Report {self.pk}"


class Tombstone(models.Model):
    """A hash of something that named an erased job. See observations.tombstones."""

    id = models.CharField(primary_key=True, max_length=32)
    is_job = models.BooleanField(default=False)  # it is the job's own id

    def __str__(self) -> str:
        return self.id


class StaleBundle(models.Model):
    """A bundle that may hold payloads which no row names, and is to be written without them."""

    name = models.CharField(max_length=100)
    is_erasure = models.BooleanField(default=False)
    failures = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


def tomorrow() -> datetime:
    return timezone.now() + timedelta(days=1)


def utc_today() -> date:
    return timezone.now().date()


class Upkeep(models.Model):
    """One row: the store's chores."""

    tidy_at = models.DateTimeField(default=tomorrow)
    pruned_until = models.CharField(max_length=32, blank=True)  # a job's id, within one round
    swept_until = models.DateField(default=utc_today)  # the first day whose bundles are not swept
    erased_at = models.DateTimeField(null=True, blank=True)  # while its words may be in the file

    class Meta:
        verbose_name_plural = "upkeep"

    def __str__(self) -> str:
        return f"Swept until {self.swept_until}"

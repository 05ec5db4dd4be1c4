"""What search keeps: its entries, their vectors, and reports of bad results."""

from uuid import uuid4

from django.db import models
from django.utils import timezone

from observations.models.ads import Ad
from observations.models.columns import device_mark, index_where_set


class SearchEntry(models.Model):
    """An ad as search knows it. Searching processes keep these rows in memory."""

    ad = models.OneToOneField(Ad, models.PROTECT, related_name="+")
    stamp = models.BigIntegerField(default=0, db_index=True)  # 0 until just after a change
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

"""What was read: listings, who lists which job, and the evidence."""

from django.db import models
from django.utils import timezone

from observations.models.ads import Ad, Job
from observations.models.columns import device_mark, index_where_set
from sources.models import CATEGORIES, VERDICTS, JobSource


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

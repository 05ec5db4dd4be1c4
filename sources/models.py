import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone

from scraping.contract.errors import Category
from scraping.contract.messages import Board, Verdict

CATEGORIES = [(category.value, category.replace("_", " ")) for category in Category]
VERDICTS = [(verdict.value, verdict.value) for verdict in Verdict]


class Risk(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class State(models.TextChoices):
    """In the order in which an operator wants to see them."""

    FAILING = "failing"
    HELD = "held"
    WARNING = "warning"
    NEW = "new"
    OK = "ok", "OK"
    PAUSED = "paused"


class Family(models.Model):
    """A kind of job site. The rows mirror the code's registry."""

    name = models.CharField(primary_key=True, max_length=50)
    label = models.CharField(max_length=100)
    needs_permission = models.BooleanField(default=False)
    permission = models.TextField(blank=True, help_text="Who gave it, and when.")

    class Meta:
        verbose_name_plural = "families"
        ordering = ["name"]

    def __str__(self) -> str:
        return self.label


class Adapter(models.Model):
    """The code that reads a family, and its version. The rows mirror the registry."""

    family = models.OneToOneField(Family, models.CASCADE, primary_key=True)
    version = models.PositiveIntegerField()
    module = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"{self.family_id} v{self.version}"


class JobSourceQuerySet(models.QuerySet["JobSource"]):
    def with_state(self) -> "JobSourceQuerySet":
        conditions = {
            State.PAUSED: models.Q(paused=True),
            State.HELD: models.Q(held_since__isnull=False),
            State.FAILING: models.Q(failures__gt=0),
            State.WARNING: ~models.Q(error=""),
            State.NEW: models.Q(last_read=""),
        }
        cases = [models.When(q, then=models.Value(state)) for state, q in conditions.items()]
        return self.annotate(state=models.Case(*cases, default=models.Value(State.OK)))

    def failing_first(self) -> "JobSourceQuerySet":
        places = [models.When(state=state, then=place) for place, state in enumerate(State.values)]
        return self.with_state().order_by(models.Case(*places), "-created_at", "-id")


class JobSource(models.Model):
    url = models.TextField()
    family = models.ForeignKey(Family, models.PROTECT)
    key = models.TextField()
    identity = models.CharField(max_length=32, unique=True, editable=False)
    name = models.CharField(max_length=200, blank=True, help_text="The employer.")
    home_url = models.TextField(blank=True, help_text="The careers page that led to this board.")
    home_identity = models.CharField(max_length=32, blank=True, db_index=True, editable=False)
    home_settings = models.JSONField(default=dict, blank=True, editable=False)  # to switch back
    paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    # Kept by submit_observation.
    open_ads = models.PositiveIntegerField(default=0)
    last_read = models.CharField(max_length=10, choices=VERDICTS, blank=True)
    last_read_at = models.DateTimeField(null=True, blank=True)
    last_listed_at = models.DateTimeField(null=True, blank=True)
    vouches = models.BooleanField(default=False, help_text="Its newest listing was complete.")
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    error_category = models.CharField(max_length=20, choices=CATEGORIES, blank=True)
    error = models.TextField(blank=True)
    held_since = models.DateTimeField(null=True, blank=True)
    jobs_before_drop = models.PositiveIntegerField(default=0)
    drop_confirmed = models.BooleanField(default=False)

    state: str  # see with_state()

    objects = JobSourceQuerySet.as_manager()

    class Meta:
        verbose_name = "source"

    def __str__(self) -> str:
        return self.name or self.url

    @property
    def board(self) -> Board:
        config = ({"company": self.name} if self.name else {}) | self.binding.config
        return Board(family=self.family_id, key=self.key, url=self.url, config=config)

    @property
    def open_suggestions(self) -> list["Suggestion"]:
        """Filtered here, so that prefetched ones are used."""
        return [found for found in self.suggestions.all() if not found.dismissed]


class Binding(models.Model):
    """How one source is read, and how often."""

    source = models.OneToOneField(JobSource, models.CASCADE, primary_key=True)
    adapter = models.ForeignKey(Adapter, models.PROTECT)
    config = models.JSONField(default=dict, blank=True)
    token = models.CharField(max_length=500, blank=True, help_text="The employer's API token.")
    freshness = models.DurationField(
        default=timedelta(hours=6),
        validators=[MinValueValidator(timedelta(minutes=1))],
        help_text="The longest time between two reads of the listing.",
    )
    detail_freshness = models.DurationField(
        default=timedelta(days=7),
        validators=[MinValueValidator(timedelta(hours=1))],
        help_text="The same for each job's own page, where the listing lacks the ad.",
    )
    max_pages = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1)]
    )
    needs_rendering = models.BooleanField(default=False)
    risk = models.CharField("risk class", max_length=10, choices=Risk, default=Risk.LOW)
    revision = models.PositiveIntegerField(default=1, editable=False)
    next_read_at = models.DateTimeField(default=timezone.now, db_index=True)
    urgent = models.BooleanField(default=False, editable=False)  # a person waits for the read
    # The device that has filled its cache; none for the server. Nobody reads another's entries.
    cached_by = models.BigIntegerField(null=True, blank=True, editable=False)
    # When the employer's careers page is next looked at, to see whether the board has moved.
    scout_at = models.DateTimeField(null=True, blank=True, db_index=True, editable=False)
    scouted_at = models.DateTimeField(null=True, blank=True, editable=False)

    def __str__(self) -> str:
        return f"Binding of source {self.source_id}"

    @property
    def cache_scope(self) -> str:
        return f"source {self.source_id}.{self.revision}"


class Suggestion(models.Model):
    """A board found in a careers page, offered as a cheaper way to read it."""

    source = models.ForeignKey(JobSource, models.CASCADE, related_name="suggestions")
    family = models.ForeignKey(Family, models.CASCADE)
    key = models.TextField()
    url = models.TextField()
    config = models.JSONField(default=dict, blank=True)  # what the page told of the board
    found_at = models.DateTimeField(default=timezone.now)
    dismissed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "url"], name="one_suggestion")]

    def __str__(self) -> str:
        return self.url

    @property
    def board(self) -> Board:
        return Board(family=self.family_id, key=self.key, url=self.url, config=self.config)


class Tag(models.Model):
    """A label that an operator has put on a source."""

    source = models.ForeignKey(JobSource, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=50)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["name", "source"], name="one_tag")]

    def __str__(self) -> str:
        return self.name


class AppendOnly(models.Model):
    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A {self._meta.verbose_name} cannot be changed.")
        super().save(*args, **kwargs)


class OperatorAction(AppendOnly):
    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    actor = models.CharField(max_length=200)  # stays when the user is deleted
    action = models.CharField(max_length=50)
    source = models.ForeignKey(
        JobSource, models.SET_NULL, null=True, blank=True, related_name="actions"
    )
    subject = models.TextField()
    detail = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"{self.actor}: {self.action} {self.subject}"


class Resume(models.Model):
    """The text behind a résumé's link. Private: only the token that sent the link can see it."""

    class Kind(models.TextChoices):
        PDF = "pdf"
        PAGE = "page"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    token = models.ForeignKey("config.ApiToken", models.CASCADE, related_name="+", db_index=False)
    url = models.TextField()
    url_hash = models.CharField(max_length=32)
    kind = models.CharField(max_length=4, choices=Kind)
    route = models.CharField(max_length=20)
    text = models.TextField()
    bytes_hash = models.CharField(max_length=32)
    etag = models.CharField(max_length=200, blank=True)
    last_modified = models.CharField(max_length=200, blank=True)
    checked_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "résumé"
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["token", "url_hash"], name="one_resume")]

    def __str__(self) -> str:
        return str(self.id)

import secrets

from django.db import models
from django.utils import timezone

from sources.keys import hash_of


class Scope(models.TextChoices):
    READ = "read"
    IMPORT = "import"
    RESUME = "resume"
    CONTRIBUTE = "contribute"
    METRICS = "metrics"


class ApiTokenManager(models.Manager["ApiToken"]):
    def issue(self, name: str, scopes: list[str]) -> tuple["ApiToken", str]:
        """The secret is returned this once. Only its hash is kept."""
        secret = f"jc_{secrets.token_urlsafe(32)}"
        token = self.create(name=name, scopes=scopes, prefix=secret[:9], hash=hash_of(secret))
        return token, secret

    def find(self, secret: str) -> "ApiToken | None":
        return self.filter(hash=hash_of(secret), revoked_at=None).first()


class ApiToken(models.Model):
    name = models.CharField(max_length=200)
    scopes = models.JSONField(default=list)
    prefix = models.CharField(max_length=9, editable=False)
    hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(null=True, blank=True)

    objects = ApiTokenManager()

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name


class LoginFailure(models.Model):
    """See config.logins. It holds only hashes, and is soon deleted."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.CharField(max_length=32, db_index=True)
    origin = models.CharField(max_length=32, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Failed login {self.pk}"

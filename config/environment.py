"""The settings that an operator can make, checked once at start. See docs/settings.md."""

import os
from contextlib import suppress
from importlib.util import find_spec
from io import StringIO
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import parse_stream
from pydantic import BeforeValidator, Field, ValidationError, field_validator

from config.executors import ExecutorEnvironment

Names = Annotated[list[str], BeforeValidator(lambda text: text.replace(",", " ").split())]


class Environment(ExecutorEnvironment):
    JOBCACHE_HOME: Path = Path("~/.jobcache")
    DATABASE_URL: str = Field("", repr=False)
    JOBCACHE_EVIDENCE_URL: str = ""
    JOBCACHE_PRIVATE_BUCKET: bool = False
    JOBCACHE_HOST_SPACING: float = Field(1.5, ge=0, le=3600)
    JOBCACHE_BACK_OFF: float = Field(300, ge=1, le=86_400)
    JOBCACHE_ALLOW_HOSTS: Names = []
    JOBCACHE_ALERT_WEBHOOK: str = Field("", pattern=r"^https?://\S+$", repr=False)
    JOBCACHE_API_RATE: int = Field(12_000, ge=0)
    # Statistics look back 30 days, and so does undoing a device's writes.
    JOBCACHE_KEEP_DAYS: int = Field(45, ge=32, le=36_500)
    JOBCACHE_KEEP_EVIDENCE_DAYS: int = Field(30, ge=1, le=36_500)
    JOBCACHE_BIND: str = "127.0.0.1"
    JOBCACHE_LOG_FORMAT: Literal["text", "json"] = "text"
    JOBCACHE_LOG_LEVEL: Literal["info", "warning", "error"] = "warning"
    JOBCACHE_PUBLIC_URL: str = ""
    JOBCACHE_SECRET_KEY: str = Field("", repr=False)
    JOBCACHE_TRUSTED_PROXIES: Names = []
    JOBCACHE_SPOT_CHECKS: float = Field(0.05, gt=0, le=1)
    JOBCACHE_WORKERS: int = Field(2, ge=1, le=64)
    PROVIDERS: Literal["real", "fake"] = "real"
    # The HTTP client reads these itself, and would fail only at the first read.
    SSL_CERT_FILE: Path | None = None
    HTTPS_PROXY: str = Field("", repr=False)
    HTTP_PROXY: str = Field("", repr=False)
    https_proxy: str = Field("", repr=False)
    http_proxy: str = Field("", repr=False)

    @field_validator("SSL_CERT_FILE")
    @classmethod
    def _holds_certificates(cls, file: Path) -> Path:
        try:
            if b"CERTIFICATE-----" not in file.read_bytes():
                raise ValueError("it holds no certificate in PEM form")
        except OSError as error:
            raise ValueError(f"it cannot be read: {error.strerror}") from None
        return file

    @field_validator("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy")
    @classmethod
    def _is_proxy(cls, url: str) -> str:
        with suppress(ValueError):  # its message may quote a password
            parts = urlsplit(url if "://" in url else f"http://{url}")
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                return url
        raise ValueError("it must look like http://proxy.example:3128")

    @field_validator("DATABASE_URL")
    @classmethod
    def _is_database(cls, url: str) -> str:
        if urlsplit(url).scheme not in ("postgres", "postgresql", "cockroach"):
            raise ValueError(
                "it must start with postgres:// or cockroach://, or be unset for SQLite"
            )
        if not dj_database_url.parse(url).get("NAME"):
            raise ValueError("it names no database")
        if url.startswith("cockroach") and find_spec("django_cockroachdb") is None:
            raise ValueError("it needs the cockroach extra: pip install 'jobcache[cockroach]'")
        return url

    @field_validator("JOBCACHE_EVIDENCE_URL")
    @classmethod
    def _is_bucket(cls, url: str) -> str:
        if urlsplit(url).scheme != "s3" or not urlsplit(url).netloc:
            raise ValueError("it must look like s3://bucket or s3://bucket/folder")
        return url

    @field_validator("JOBCACHE_PUBLIC_URL")
    @classmethod
    def _is_origin(cls, url: str) -> str:
        parts = urlsplit(url)
        has_more = parts.path.strip("/") or parts.username or parts.query or parts.fragment
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or has_more
            or parts.port == 0
        ):
            raise ValueError("it must look like https://jobs.example.ch")
        # As a browser writes it in the Origin header.
        usual_port = ":443" if parts.scheme == "https" else ":80"
        return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"

    @field_validator("JOBCACHE_TRUSTED_PROXIES")
    @classmethod
    def _are_networks(cls, names: list[str]) -> list[str]:
        return [str(ip_network(name, strict=False)) for name in names]

    @property
    def trusted_proxies(self) -> list[IPv4Network | IPv6Network]:
        on_this_host = ["127.0.0.1", "::1"] if self.JOBCACHE_PUBLIC_URL else []
        return [ip_network(name) for name in self.JOBCACHE_TRUSTED_PROXIES or on_this_host]

    @property
    def home(self) -> Path:
        return self.JOBCACHE_HOME.expanduser().absolute()


def read_environment() -> Environment:
    _load_file()
    values: dict[str, Any] = {name: v.strip() for name, v in os.environ.items() if v.strip()}
    try:
        return Environment.model_validate(values)
    except ValidationError as error:
        # The value is left out: it may hold a password.
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        raise ImproperlyConfigured(": ".join([*map(str, first["loc"]), reason])) from None


def _load_file() -> None:
    """load_dotenv would skip a broken line, and without its DATABASE_URL we open another store."""
    file = Path(".env")
    try:
        text = file.read_text("utf-8-sig") if file.exists() and not file.is_dir() else ""
    except (OSError, UnicodeError) as error:
        raise ImproperlyConfigured(f".env cannot be read as UTF-8 text: {error}") from None
    values = {}
    for name, value, (written, line), is_broken in parse_stream(StringIO(text)):
        if is_broken or (name and value is None and not name.isidentifier()):
            line += written.removesuffix(written.lstrip()).count("\n")
            raise ImproperlyConfigured(f".env line {line} is not NAME=value, or lacks a quote.")
        if name and value is not None:
            values[name] = value
    os.environ.update({name: value for name, value in values.items() if name not in os.environ})

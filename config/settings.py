from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

import dj_database_url

from config import look
from config.apps import OUR_APPS
from config.environment import read_environment
from config.home import prepare_home
from config.logs import logging_settings

env = read_environment()

BASE_DIR = Path(__file__).resolve().parent.parent
HOME = env.home
_generated_key = prepare_home(HOME)
SECRET_KEY = env.JOBCACHE_SECRET_KEY or _generated_key
DEBUG = False

HOST_SPACING = env.JOBCACHE_HOST_SPACING
BACK_OFF = env.JOBCACHE_BACK_OFF
PROVIDERS = {"real": "scraping.fetch.providers.real", "fake": "scraping.fake.providers"}[
    env.PROVIDERS
]
EXECUTORS = env.executors
MODEL_FIELDS = env.JOBCACHE_MODEL_FIELDS
if env.PROVIDERS == "fake":
    EXECUTORS, MODEL_FIELDS = {"firecrawl-cloud": {}, "model": {"name": "fake"}}, True
DAILY_CREDITS, DAILY_TOKENS = env.FIRECRAWL_DAILY_CREDITS, env.OPENAI_DAILY_TOKENS
EMBEDDING_TOKENS = env.JOBCACHE_EMBEDDING_DAILY_TOKENS
CREDIT_PRICE, TOKEN_PRICE = env.FIRECRAWL_CREDIT_PRICE, env.OPENAI_TOKEN_PRICE
EMBEDDING_PRICE, CURRENCY = env.JOBCACHE_EMBEDDING_PRICE, env.JOBCACHE_CURRENCY
FETCH_OPTIONS: dict[str, Any] = {"allow_hosts": env.JOBCACHE_ALLOW_HOSTS}
ALERT_WEBHOOK = env.JOBCACHE_ALERT_WEBHOOK
SPOT_CHECKS = env.JOBCACHE_SPOT_CHECKS
API_RATE = env.JOBCACHE_API_RATE
KEEP_DAYS, KEEP_EVIDENCE_DAYS = env.JOBCACHE_KEEP_DAYS, env.JOBCACHE_KEEP_EVIDENCE_DAYS

INSTALLED_APPS = [
    *OUR_APPS,
    "unfold",
    # config.urls loads the admin modules, so that commands start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_q",
]

DATABASES: dict[str, Any] = {
    "default": (
        dj_database_url.parse(env.DATABASE_URL, conn_max_age=60, conn_health_checks=True)
        if env.DATABASE_URL
        else {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "jobcache.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                " PRAGMA cache_size=-24000; PRAGMA wal_autocheckpoint=8000;"
                " PRAGMA temp_store=MEMORY",
            },
        }
    )
}
if env.DATABASE_URL:  # or a host that drops packets would be waited for without end
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DISABLE_COCKROACHDB_TELEMETRY = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EVIDENCE_URL, PRIVATE_BUCKET = env.JOBCACHE_EVIDENCE_URL, env.JOBCACHE_PRIVATE_BUCKET
_bucket = urlsplit(EVIDENCE_URL)
STORAGES = {
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "default": (
        {
            "BACKEND": "observations.bucket.BucketStorage",
            "OPTIONS": {"bucket_name": _bucket.netloc, "location": _bucket.path.strip("/")},
        }
        if env.JOBCACHE_EVIDENCE_URL
        else {
            "BACKEND": "django.core.files.storage.FileSystemStorage",
            "OPTIONS": {"location": HOME / "evidence"},
        }
    ),
}

Q_CLUSTER = {
    "name": "jobcache",
    "orm": "default",
    "workers": env.JOBCACHE_WORKERS,
    "queue_limit": 1,
    "timeout": 600,
    "retry": 660,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "save_limit": -1,
    "log_level": "WARNING",
    "label": "Worker shifts",
}

ROOT_URLCONF = "config.urls"
BIND = env.JOBCACHE_BIND
PUBLIC_URL = env.JOBCACHE_PUBLIC_URL
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(PUBLIC_URL).hostname or BIND]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
TRUSTED_PROXIES = env.trusted_proxies
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")  # config.proxies drops a stranger's
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc or None
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# HSTS preloading binds a whole domain for good. That is for its owner to ask for, at the proxy.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
SESSION_ENGINE = "config.sessions"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "/sources/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

MIDDLEWARE = [
    "config.proxies.forwarded",
    "django.middleware.security.SecurityMiddleware",
    "config.errors.api_errors",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "config.races.RetryAdminViews",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
# Ninja is no installed app, since importing it would slow every command down.
NINJA_DIR = Path(str(cast(ModuleSpec, find_spec("ninja")).origin)).parent
STATICFILES_DIRS = [BASE_DIR / "static", NINJA_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

UNFOLD = look.UNFOLD

TIME_ZONE = "Europe/Zurich"
LANGUAGE_CODE = "en-ie"  # English, with the day first and a 24-hour clock
USE_I18N = False

LOG_FORMAT = env.JOBCACHE_LOG_FORMAT
LOGGING_CONFIG = "config.logs.configure"
LOGGING = logging_settings(LOG_FORMAT, env.JOBCACHE_LOG_LEVEL)

"""The product's settings, in a scratch home. TEST_DATABASE_URL selects PostgreSQL."""

import atexit
import os
import shutil
import tempfile
from contextlib import chdir

_ours = ("JOBCACHE_", "FIRECRAWL_", "OPENAI_", "PROVIDERS", "AWS_")
for name in list(os.environ):
    if name.upper().startswith(_ours) or name.lower().endswith("_proxy"):
        del os.environ[name]

_home = tempfile.mkdtemp(prefix="jobcache-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ |= {
    "JOBCACHE_HOME": _home,
    "JOBCACHE_HOST_SPACING": "0",
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
    "OPENBLAS_NUM_THREADS": "1",
}

with chdir(_home):  # away from the developer's .env
    from config.settings import *  # noqa: F403
    from config.settings import DATABASES

if not os.environ["DATABASE_URL"]:
    # A file, so that threads and processes meet the locking that they meet in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/jobcache.sqlite3"}
else:
    DATABASES["default"]["TEST"] = {"NAME": f"test_jobcache_{os.getpid()}"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

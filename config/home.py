"""JOBCACHE_HOME: the folder that holds the store, the evidence and the secret key."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.exceptions import ImproperlyConfigured

KEY_FILE = "secret-key"


def prepare_home(home: Path) -> str:
    """Make the folder if it is missing, and return its secret key."""
    key_file = home / KEY_FILE
    try:
        if not key_file.exists():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Linked into place whole, so two first commands agree on one key.
            with NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
                print(secrets.token_urlsafe(50), file=draft, flush=True)
                os.link(draft.name, key_file)
        return key_file.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"JOBCACHE_HOME: {home} cannot be used: {error.strerror}"
        ) from None

"""The table as a file, which a new process reads ten times as fast as the entries.

It is only a cache. The table checks it against the store, and does without it if they differ.
"""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

logger = logging.getLogger(__name__)

FORMAT = 2  # raise it when the arrays change

Arrays = Mapping[str, NDArray[Any]]


def read() -> Arrays:
    """Empty if there is none, or if it fails its checksums."""
    try:
        with _path().open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, BadZipFile):
        return {}


def write(arrays: Arrays) -> None:
    try:
        with TemporaryDirectory(dir=settings.HOME, prefix="search-cache-") as folder:
            np.savez(written := Path(folder, "new.npz"), allow_pickle=False, **arrays)
            os.replace(written, _path())
    except OSError as error:
        logger.warning("%s could not be written: %s", _path(), error.strerror)


def discard() -> None:
    with suppress(OSError):
        _path().unlink()


def _path() -> Path:
    return Path(settings.HOME, "search-cache.npz")

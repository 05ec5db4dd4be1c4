"""Name a full disk as such. SQLite often calls it only an I/O error."""

import errno
import shutil

from django.conf import settings
from django.db import connection

from sources.transactions import sqlstate

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NEARLY_FULL = 2**20  # bytes
ADVICE = "Nothing that was stored is lost. Make room, and run the command again."


def explain(error: Exception) -> str:
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        advice = f" {ADVICE}" if error.errno in NO_ROOM else ""
        return f"{where}{error.strerror or error}.{advice}"
    if sqlstate(error) == "53100":
        return f"the database server's disk is full. {ADVICE}"
    code = getattr(error.__cause__, "sqlite_errorname", "")
    is_full = connection.vendor == "sqlite" and shutil.disk_usage(settings.HOME).free < NEARLY_FULL
    if code == "SQLITE_FULL" or is_full:
        return f"the disk that holds {settings.HOME} is full. {ADVICE}"
    if code in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):  # as under a quota
        return f"the store in {settings.HOME} cannot grow: is its disk or quota full? {ADVICE}"
    if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
        return f"the store is damaged ({error}). See `jobcache restore --help`."
    return f"the database failed: {error}"

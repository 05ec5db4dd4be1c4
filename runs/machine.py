"""Which processes share this one's process ids. A host name cannot say: containers may share it."""

import os
import socket
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from scraping.contract.hashing import digest


def this_machine() -> str:
    """The same for all processes of one home, in one container or on one host, until a reboot."""
    parts = [socket.gethostname(), str(settings.HOME)]
    with suppress(OSError):  # only Linux has these, and only Linux has containers
        parts.append(Path("/proc/sys/kernel/random/boot_id").read_text())
        parts.append(os.readlink("/proc/self/ns/pid"))
    return digest(" ".join(parts))


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:  # another user's
        pass
    return True

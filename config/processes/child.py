"""The two processes that `jobcache up` starts: `web PORT` and `workers`."""

import os
import signal
import sys
from threading import Thread

import django
from django.conf import settings
from django.core.management import call_command

from config.cli import tune_process


def die_with_parent() -> None:
    """Standard input is a pipe from the parent, so it ends however the parent does."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def serve(port: int) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    Granian(
        "config.wsgi:application",
        address=settings.BIND,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=16,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
    ).serve()


if __name__ == "__main__":
    tune_process()
    Thread(target=die_with_parent, daemon=True).start()
    if sys.argv[1] == "web":
        serve(int(sys.argv[2]))
    else:
        django.setup()
        call_command("qcluster", skip_checks=True)

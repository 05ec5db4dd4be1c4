"""The two processes that `jobcache up` starts: `web PORT` and `workers`."""

import os
import signal
import sys
from threading import Thread
from typing import Any

import django
from django.conf import settings

from config.cli import tune_process
from config.logs import StderrToLog


def die_with_parent() -> None:
    """Standard input is a pipe from the parent, so it ends however the parent does."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def watch_parent() -> None:
    Thread(target=die_with_parent, daemon=True).start()


def work() -> None:
    django.setup()
    from config.processes.cluster import run_cluster

    sys.stderr = StderrToLog()
    run_cluster()


def load_application() -> Any:
    """In granian's worker, which is spawned and not forked."""
    watch_parent()
    from config.wsgi import application

    return application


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
        log_dictconfig=settings.LOGGING,
        respawn_failed_workers=True,
    ).serve(target_loader=load_application, wrap_loader=False)


if __name__ == "__main__":
    tune_process()
    watch_parent()
    os.register_at_fork(after_in_child=watch_parent)  # this process may be killed with its parent
    if sys.argv[1] == "web":
        serve(int(sys.argv[2]))
    else:
        work()

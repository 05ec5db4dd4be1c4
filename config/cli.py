"""The `jobcache` command: Django's own, with errors that take one line."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper
from typing import NoReturn

USAGE = """\
usage: jobcache COMMAND [--help]
       jobcache --version

  up        start the web server, the scheduler and the workers
  doctor    check each part that is set up, and say how to mend it
  health    say whether `up` runs well here
  add       add boards and careers pages as sources
  run       read all that is due, in the foreground
  import    read single job pages now
  sources   list the sources and their state
  search    find ads by their words and by filters
  export    write the ads as JSON Lines or CSV
  trend     count the open, new and closed roles of a search by week
  reindex   build the search index anew
  permit    record that jobs.ch or job-room.ch has allowed reading
  replay    show what changed rules would do to the stored ads, or apply it
  roles     link new and changed ads to their roles now
  mcp       serve the ads to an assistant, over standard input and output
  backup    write the whole store to one file
  restore   make the store equal to a backup
  erase     erase ads for good
  prune     delete old records and evidence now
  token     make an API token
  devices   list the devices and their trust, or invite one
  device    work for a server as one of its devices

Django's commands work too, such as `jobcache changepassword operator`."""


# Django's own commands that write to the store. They open it as ours do.
USE_THE_STORE = ("changepassword", "clearsessions", "createsuperuser", "migrate", "qcluster")
DEMO_SETTINGS = {
    "PROVIDERS": "fake",
    "DATABASE_URL": "",
    "JOBCACHE_EVIDENCE_URL": "",
    "JOBCACHE_ALERT_WEBHOOK": "https://hooks.example/demo",
    "JOBCACHE_HOST_SPACING": "0.2",
}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    if arguments in (["--version"], ["version"]):
        from importlib.metadata import version

        print("jobcache", version("jobcache"))
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    tune_process()
    if isinstance(sys.stdout, TextIOWrapper):  # an export is UTF-8, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        _run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `jobcache export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads burn CPU
    gc.set_threshold(100_000, 20)  # ads are many small objects, and hardly any form a cycle
    atexit.register(gc.freeze)  # nor is a last collection worth its tenth of a second
    # httpx would import click, rich and pygments for a command line of its own.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]


def _run(arguments: list[str]) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import CommandError, execute_from_command_line, get_commands
    from django.db import DatabaseError

    try:
        if arguments[0] == "up" and "--demo" in arguments:
            _enter_demo()
        if arguments[0] == "doctor":
            from config.doctor.environment import set_wrong_settings_aside

            set_wrong_settings_aside()
        gc.disable()
        django.setup()
        gc.freeze()  # what start-up has made stays, so no collection need ever walk it
        gc.enable()
        if arguments[0] not in (*get_commands(), "help"):
            _fail(f"there is no command {arguments[0]!r}. Try `jobcache --help`.", 2)
        if arguments[0] in USE_THE_STORE:
            from config.store import open_store

            open_store()
        execute_from_command_line(["jobcache", *arguments])
    except ImproperlyConfigured as error:
        _fail(str(error), 2)
    except CommandError as error:
        _fail(str(error), error.returncode)
    except BrokenPipeError:
        raise
    except (DatabaseError, OSError) as error:
        from config.disk import explain

        _fail(explain(error), 1)
    except UnicodeEncodeError as error:
        _fail(f"{error.object[:80]!r} is not valid UTF-8.", 2)


def _enter_demo() -> None:
    """Invented ads must never reach the real store, whatever the settings say."""
    from config.environment import read_environment

    home = read_environment().home / "demo"
    os.environ.update(DEMO_SETTINGS, JOBCACHE_HOME=str(home))


def _fail(message: str, status: int) -> NoReturn:
    from config.redaction import redact

    print("jobcache:", *redact(message).split(), file=sys.stderr)
    sys.exit(status)

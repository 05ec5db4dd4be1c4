"""A wrong setting stops any other command. The doctor notes it, and starts Django without it."""

import atexit
import os
import re
import shutil
import tempfile
from difflib import get_close_matches

from django.core.exceptions import ImproperlyConfigured

from config.doctor.findings import Findings, fault, ok, warning
from config.environment import Environment, read_environment
from config.home import prepare_home

set_aside: dict[str, str] = {}  # what is wrong, by the setting's name


def set_wrong_settings_aside() -> None:
    """Before Django starts."""
    while True:
        try:
            prepare_home(read_environment().home)
            return
        except ImproperlyConfigured as error:
            name = re.split(r"[:= ]", str(error))[0]
            if name in set_aside or name not in (*Environment.model_fields, ".env"):
                raise
            set_aside[name] = str(error)
        if name == ".env":
            os.chdir(_scratch_folder())
        else:
            os.environ[name] = _scratch_folder() if name == "JOBCACHE_HOME" else ""


def _scratch_folder() -> str:
    folder = tempfile.mkdtemp(prefix="jobcache-doctor-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def check_settings() -> Findings:
    for reason in set_aside.values():
        yield fault(reason, "Correct it in the environment or in .env. See docs/settings.md.")
    for name in sorted(os.environ.keys() - Environment.model_fields.keys()):
        if name.startswith(("JOBCACHE", "FIRECRAWL", "JINA", "DATABASE")):
            for meant in get_close_matches(name, Environment.model_fields, 1, cutoff=0.9):
                yield warning(f"{name} is no setting.", f"Did you mean {meant}?")
    if not set_aside:
        yield ok("All values are valid.")

"""Large Swiss and EU employers to begin with. Discovery finds each one's careers page and board."""

from importlib.resources import files

from sources.audit import Actor
from sources.source_import import Report, import_sources
from sources.suggestions import HOME_MARKET

TAG = "starter"


def add_starter_list(*, by: Actor, dry_run: bool = False) -> Report:
    """Makes no request. An employer that is already a source stays as it is."""
    content = files("sources").joinpath("starter.csv").read_bytes()
    shared = {"tags": [TAG], "config": {"countries": HOME_MARKET}}
    return import_sources(content, by=by, dry_run=dry_run, defaults=shared)

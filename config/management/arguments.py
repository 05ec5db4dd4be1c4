"""Arguments that several commands take."""

from django.core.management import CommandError

from scraping.urls import BadURL
from sources.models import JobSource
from sources.services import find_source


def named_source(name: str) -> JobSource:
    """The source with this id or URL. Any other name is wrong usage."""
    try:
        source = find_source(name)
    except BadURL as error:
        raise CommandError(error, returncode=2) from None
    if source is None:
        raise CommandError(f"{name!r} is no source. See `jobcache sources`.", returncode=2)
    return source

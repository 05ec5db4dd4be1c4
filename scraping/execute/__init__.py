"""The executor: a Message in, a Result out. It runs alike on a worker and on a device."""

import logging
from threading import Event

from scraping.contract import bundles
from scraping.contract.errors import Category, ScrapeError
from scraping.contract.messages import Kind, Message, Result
from scraping.execute.annotate import annotate
from scraping.execute.details import read_details, replay
from scraping.execute.listing import read_listing
from scraping.execute.preview import preview
from scraping.execute.reader import Reader
from scraping.execute.scout import scout
from scraping.fetch.providers import Providers
from scraping.fetch.web import Web

logger = logging.getLogger(__name__)


def _embed(web: Web, reader: Reader) -> None:
    from scraping.execute.embed import embed  # it loads NumPy

    embed(web)


STEPS = {
    Kind.DISCOVER: read_listing,
    Kind.FETCH_DETAIL: read_details,
    Kind.PARSE: replay,
    Kind.PREVIEW: preview,
    Kind.SCOUT: scout,
    Kind.ANNOTATE: annotate,
    Kind.EMBED: _embed,
}


def execute(message: Message, providers: Providers, stop: Event | None = None) -> Result:
    """Never raises: what went wrong is part of the result. `stop` is set when the lease ends."""
    web, reader = Web(providers, message, stop), Reader()
    try:
        STEPS[message.kind](web, reader)
    except Exception as error:
        logger.exception("A %s task crashed", message.kind)
        crash = ScrapeError(Category.INTERNAL, f"JobCache failed with {type(error).__name__}.")
        return web.result.as_failure(crash.problem)
    web.result.bundle = bundles.pack(reader.payloads)
    return web.result

"""A first look at a listing: a few of its jobs, and nothing to store."""

from contextlib import suppress
from datetime import UTC, datetime

from scraping import adapters
from scraping.adapters.base import MALFORMED, Payload
from scraping.contract.errors import ScrapeError
from scraping.execute.listing import read_listing
from scraping.execute.reader import Evidence, Reader, parse
from scraping.fetch.web import Web

SHOWN = 8
OPENED = 2  # where the listing has only links, to show that they lead to ads


def preview(web: Web, reader: Reader) -> None:
    read_listing(web, Reader())  # a reader of its own, so that no evidence is bundled
    result, board = web.result, web.message.board
    assert board
    del result.sightings[SHOWN:]
    route, own_key = result.route, adapters.rate_key(board)
    links = [s for s in result.sightings if not s.reading and s.needs_detail]
    for sighting in [s for s in links if adapters.rate_key(s.job.board) == own_key][:OPENED]:
        if result.problem or result.cool_down or web.out_of_time:
            break
        adapter = adapters.get(sighting.job.board.family)
        with suppress(ScrapeError, *MALFORMED):  # the link is then shown as it is
            if isinstance(payload := adapter.fetch(sighting.job, web), Payload):
                evidence = Evidence(payload.raw, "detail", datetime.now(UTC), payload.route)
                sighting.reading = parse(adapter, payload.job or sighting.job, evidence)
    result.route = route

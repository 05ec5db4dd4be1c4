"""Look at an employer's careers page for boards, and for nothing else."""

from scraping.execute.listing import read_listing
from scraping.execute.reader import Reader
from scraping.fetch.web import Web


def scout(web: Web, reader: Reader) -> None:
    read_listing(web, Reader())
    web.result.sightings, web.result.cache = [], {}

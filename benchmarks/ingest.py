"""The CPU that it takes to read 10,000 ads, beside ats-scrapers, which only fetches and parses."""

import random
from dataclasses import replace

from benchmarks.boards import demo_ads, proxied
from benchmarks.stores import Store
from benchmarks.usage import Usage, measure, typical
from scraping.fake.payloads import FakeJob
from scraping.normalize.text import html_to_text
from tests.support.internet import Internet

BOARD_COUNT = BOARD_SIZE = 100
AD_CHARACTERS = 5000
PEER = """
import asyncio, sys
from ats_scrapers.scrapers.greenhouse import GreenhouseScraper

async def count(boards):
    return sum([len(await GreenhouseScraper(board).afetch()) for board in boards])

print(asyncio.run(count(sys.argv[1:])))
"""


def invent_boards() -> dict[str, list[FakeJob]]:
    """Ads of a usual length: one of the demo's, padded with its language's words in any order.

    Hardly a sentence repeats, and most hold a cue for some rule: close to the worst case.
    """
    shuffle, models = random.Random(1), demo_ads()
    words: dict[str, list[str]] = {}
    for model, language in models:
        words.setdefault(language, []).extend(filter(str.isalpha, html_to_text(model.text).split()))

    def invent(number: int) -> FakeJob:
        model, language = models[number % len(models)]
        text = model.text
        while len(text) < AD_CHARACTERS:
            text += f"<p>{' '.join(shuffle.choices(words[language], k=15))}.</p>"
        return FakeJob(number + 1, model.title, text, model.city, model.company)

    return {
        f"https://job-boards.greenhouse.io/b{b}": [
            invent(b * BOARD_SIZE + n) for n in range(BOARD_SIZE)
        ]
        for b in range(BOARD_COUNT)
    }


def against_peer(empty: Store, peer_python: str) -> tuple[Usage, Usage, Usage, float]:
    """The peer's read, our first, our second, and the bytes stored for an ad."""
    internet, ads = Internet(), BOARD_COUNT * BOARD_SIZE
    internet.boards = invent_boards()
    keys = [url.rpartition("/")[2] for url in internet.boards]
    with proxied(internet.reply) as proxy:
        store = replace(empty, settings=proxy)
        store.add(list(internet.boards))
        peer = measure(peer_python, "-c", PEER, *keys, env=store.env, says=str(ads))
        first = store.jobcache("run", says=f"{ads} new")
        again = typical(store.jobcache("run", "--force", says=f"{ads} unchanged") for _ in range(3))
    return peer, first, again, store.size() / ads

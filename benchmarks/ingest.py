"""CPU to read 10,000 ads, beside ats-scrapers. Run: python -m benchmarks.ingest PEER_PYTHON

PEER_PYTHON has 'ats-scrapers[scrapers]==0.3.0' installed. Both read the same 100 Greenhouse boards
through one loopback proxy, which sends no ETag. The peer only fetches and parses.
"""

import os
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from scraping.fake.boards import BOARDS
from scraping.fake.payloads import FakeJob
from scraping.normalize.language import detect_language
from scraping.normalize.passage import Passage
from scraping.normalize.text import html_to_text
from tests.support.internet import Internet
from tests.support.servers import authority, handler_for, serving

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
    """Ads of a usual length: one of the demo's, padded with its language's words in any order."""
    shuffle = random.Random(1)
    models = [job for jobs in BOARDS.values() for job in jobs]
    texts = [html_to_text(job.text) for job in models]
    languages = [detect_language(Passage(""), Passage(text)) for text in texts]
    words = {
        language: [
            w
            for t, of in zip(texts, languages, strict=True)
            if of == language
            for w in t.split()
            if w.isalpha()
        ]
        for language in languages
    }

    def invent(number: int) -> FakeJob:
        model, language = models[number % len(models)], languages[number % len(models)]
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


def main(peer_python: str) -> None:
    internet = Internet()
    internet.boards = invent_boards()
    jobcache = str(Path(sys.executable).with_name("jobcache"))
    with TemporaryDirectory() as home, serving(handler_for(internet.reply)) as proxy:
        authority().cert_pem.write_to_path(f"{home}/ca.pem")
        env = {
            "PATH": os.environ["PATH"],
            "HTTPS_PROXY": proxy,
            "SSL_CERT_FILE": f"{home}/ca.pem",
            "JOBCACHE_HOME": home,
            "JOBCACHE_HOST_SPACING": "0",
        }

        def cpu(expected: str, *command: str) -> float:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            output = subprocess.check_output(command, env=env, cwd=home, text=True)
            assert expected in output, output
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

        ads = BOARD_COUNT * BOARD_SIZE
        cpu("added", jobcache, "add", *internet.boards)
        peer = cpu(str(ads), peer_python, "-c", PEER, *(f"b{b}" for b in range(BOARD_COUNT)))
        first = cpu(f"{ads} new", jobcache, "run")
        again = cpu(f"{ads} unchanged", jobcache, "run", "--force")
        size = sum(file.stat().st_size for file in Path(home).rglob("*") if file.is_file())
    print(f"ats-scrapers {peer:5.1f} CPU-s")
    print(f"first read   {first:5.1f} CPU-s  {first / peer:.2f}x")
    print(f"unchanged    {again:5.1f} CPU-s  {again / peer:.2f}x")
    print(f"stored       {size / ads / 1000:5.1f} kB an ad, evidence included")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

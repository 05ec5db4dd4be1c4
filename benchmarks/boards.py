"""Any number of invented boards, and the loopback proxy that serves them."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.search_corpus import Corpus
from scraping import adapters
from scraping.fake.boards import BOARDS, answer
from scraping.fake.payloads import FakeJob
from scraping.normalize.language import detect_language
from scraping.normalize.passage import Passage
from scraping.normalize.text import html_to_text
from tests.support.internet import Reply
from tests.support.servers import authority, handler_for, serving

ADS_PER_BOARD = 50
SENTENCES_PER_AD = 14
UNREAD = 10**8  # no store is built from the ads after so many
RESUME = "https://resumes.example/cv/"
FORMS = (
    "https://job-boards.greenhouse.io/firm{}",
    "https://jobs.lever.co/firm{}",
    "https://jobs.ashbyhq.com/firm{}",
)

corpus = cache(Corpus)


def board_urls(ads: int, after: int = 0) -> list[str]:
    """Enough boards for so many ads, following those of `after` ads."""
    numbers = range(after // ADS_PER_BOARD, (after + ads) // ADS_PER_BOARD)
    return [FORMS[number % len(FORMS)].format(number) for number in numbers]


def job_url(position: int, board: int = 3 * UNREAD // ADS_PER_BOARD) -> str:
    """By default on a board that no store has. Every third board is Greenhouse's."""
    return f"{FORMS[0].format(board)}/jobs/{jobs_of(board)[position].id}"


@cache
def demo_ads() -> list[tuple[FakeJob, str]]:
    """Each with its language."""
    jobs = [job for listed in BOARDS.values() for job in listed]
    return [(job, detect_language(Passage(""), Passage(html_to_text(job.text)))) for job in jobs]


@lru_cache(100)
def jobs_of(number: int) -> list[FakeJob]:
    """Each is one of the demo's ads, under a title of its own and with words by Zipf's law."""
    chance, words = random.Random(number), corpus()
    [company] = words.companies.draw(chance)

    def sentence(language: str) -> str:
        drawn = words.words[language].draw(chance, 10)
        drawn += chance.choices(words.fillers[language], k=5)
        return f"<p>{' '.join(chance.sample(drawn, len(drawn))).capitalize()}.</p>"

    return [
        FakeJob(
            id=10**6 + number * ADS_PER_BOARD + position,
            title=f"{words.fields.draw(chance)[0]} {words.roles.draw(chance)[0]}".title(),
            text=model.text + "".join(sentence(language) for _ in range(SENTENCES_PER_AD)),
            city=words.towns.draw(chance)[0],
            company=f"{company} AG",
        )
        for position, (model, language) in enumerate(chance.choices(demo_ads(), k=ADS_PER_BOARD))
    ]


def reply(request: httpx.Request) -> Reply:
    if str(request.url).startswith(RESUME):
        return Reply(f"<title>Lebenslauf</title><h1>Lebenslauf</h1>{jobs_of(0)[0].text}")
    found = adapters.detect(str(request.url))
    board = getattr(found, "board", found)
    number = board.key.removeprefix("firm") if board else ""
    if number.isdigit() and (listed := answer(request.url, {board.url: jobs_of(int(number))})):
        status, content_type, body = listed
        return Reply(body, status, {"Content-Type": content_type})
    return Reply(b"Not found", 404)


@contextmanager
def proxied(reply_to: Callable[[httpx.Request], Reply] = reply) -> Iterator[dict[str, str]]:
    """Yields the environment in which a process finds these answers at the vendors' real URLs."""
    with TemporaryDirectory() as folder, serving(handler_for(reply_to)) as proxy:
        authority().cert_pem.write_to_path(certificate := str(Path(folder, "ca.pem")))
        yield {"HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1", "SSL_CERT_FILE": certificate}

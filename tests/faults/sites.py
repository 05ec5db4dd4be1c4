"""The boards' servers: they fail as their seed says, and log every request."""

import re
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from random import Random
from threading import Event, Lock

from scraping.contract.hashing import digest
from tests.faults.boards import Board
from tests.support.internet import Reply

TROUBLES = {"429": 3, "500": 2, "cut body": 3, "hang": 1, "": 91}  # in percent
LATER_PAGE = re.compile(r'page=2|offset(=|": ?)[1-9]')


@dataclass
class Visit:
    at: float
    who: str
    board: Board
    path: str
    trouble: str = ""
    rest: int = 0  # as Retry-After asked
    answered_at: float = 0
    is_let_go: Event = field(default_factory=Event, repr=False)


class Sites:
    def __init__(self, boards, seed):
        self.boards = {board.key: board for board in boards}
        self.seed = seed
        self.log = []
        self.changes = 0
        self.is_frozen = Event()
        self._lock = Lock()
        self._asked = Counter()
        self._ahead = defaultdict(list)  # by URL: a trouble may outlast a reader's retries
        self._snare = None
        self._later_pages = None  # while they fail: how often each has been asked for

    def keep_changing(self, every):
        """Each board about once in that many seconds, until they freeze."""
        random, boards = Random(self.seed), list(self.boards.values())
        while not self.is_frozen.wait(every / len(boards)):
            with self._lock:
                if not self.is_frozen.is_set():
                    random.choice(boards).change(random)
                    self.changes += 1

    def freeze(self):
        """No more changes, and no more troubles. Returns since when."""
        with self._lock:
            self.is_frozen.set()
            return time.time()

    @contextmanager
    def caught(self, wanted, seconds):
        """The next wanted visit, which is not answered meanwhile. Its trouble may be set."""
        found = SimpleQueue()
        self._snare = wanted, found
        try:
            visit = found.get(timeout=seconds)
        except Empty:
            raise AssertionError(f"No such request came in {seconds} seconds.") from None
        try:
            yield visit
        finally:
            visit.is_let_go.set()

    @contextmanager
    def later_pages_failing(self):
        """Each listing's first page alone answers. Yields how often the others were asked for."""
        self._later_pages = Counter()
        yield self._later_pages
        with self._lock:
            self._later_pages = None

    def reply(self, who, request):
        arrived = time.time()
        board = self.boards[re.search(r"firma\d+", str(request.url))[0]]
        visit = Visit(arrived, who, board, request.url.raw_path.decode())
        with self._lock:
            self.log.append(visit)
            reply = board.answer(request)
            if self._snare and self._snare[0](visit):
                self._snare[1].put(visit)
                self._snare = None
            else:
                self._draw_trouble(visit, f"{request.url} {request.content}")
                visit.is_let_go.set()
        visit.is_let_go.wait()
        visit.answered_at = time.time()
        return self._spoilt(reply, visit) if visit.trouble else _tagged(reply, request, board)

    def _draw_trouble(self, visit, url):
        if self.is_frozen.is_set():
            return
        if self._later_pages is not None and LATER_PAGE.search(url):
            self._later_pages[url] += 1
            visit.trouble = "500"
            return
        self._asked[url] += 1
        random, ahead = Random(f"{self.seed} {url} {self._asked[url]}"), self._ahead[url]
        if not ahead:
            [trouble] = random.choices(list(TROUBLES), list(TROUBLES.values()))
            ahead += [trouble] * (random.choice([1, 3]) if trouble in ("500", "cut body") else 1)
        visit.trouble = ahead.pop()
        visit.rest = random.choice([1, 2, 6]) if visit.trouble == "429" else 0

    def _spoilt(self, reply, visit):
        half = reply.body[: len(reply.body) // 2]
        match visit.trouble:
            case "429":
                return Reply(b"Slow down", 429, {"Retry-After": visit.rest})
            case "500":
                return Reply("<h1>Internal Server Error</h1>", 500)
            case "cut body" if half.startswith((b"{", b"[")) and len(half) % 2:
                return Reply(half, reply.status, reply.headers)  # and its length says nothing
            case "cut body":
                headers = {"Content-Length": len(reply.body), "Connection": "close"}
                return Reply(half, reply.status, reply.headers | headers)
        self.is_frozen.wait(3 if visit.trouble == "hang" else 600)
        raise ConnectionAbortedError


def _tagged(reply, request, board):
    if reply.status != 200 or board.number % 3:
        return reply
    etag = f'"{digest(reply.body)}"'
    if request.headers.get("If-None-Match") == etag:
        return Reply(status=304)
    return Reply(reply.body, 200, reply.headers | {"ETag": etag})

"""The five ATS APIs, answering for the employers in employers.toml."""

import json
import tomllib
from pathlib import Path
from typing import Any

import httpx

from scraping import adapters
from scraping.contract.messages import Board, JobRef
from scraping.fake import payloads
from scraping.fake.payloads import FakeJob

Answer = tuple[int, str, bytes]

BOARDS = {
    employer["board"]: [FakeJob(company=employer["name"], **job) for job in employer["jobs"]]
    for employer in tomllib.loads(Path(__file__).with_name("employers.toml").read_text("utf-8"))[
        "employers"
    ]
}


def answer(url: httpx.URL, boards: dict[str, list[FakeJob]]) -> Answer | None:
    found = adapters.detect(str(url))
    board = found.board if isinstance(found, JobRef) else found
    if board is None or board.url not in boards or "api" not in url.host + url.path:
        return None
    jobs = boards[board.url]
    if isinstance(found, JobRef):
        job = next((job for job in jobs if found.external_id in (str(job.id), job.uuid)), None)
        data = job and getattr(payloads, board.family)(board.key, job)
    elif board.family == "recruitee" and url.path != "/api/offers/":
        data = None
    else:
        data = _listing(board, jobs, int(url.params.get("offset", 0)))
    return None if data is None else (200, "application/json", json.dumps(data).encode())


def _listing(board: Board, jobs: list[FakeJob], offset: int) -> Any:
    if board.family == "smartrecruiters":
        rows = [payloads.smartrecruiters_row(board.key, job) for job in jobs[offset : offset + 100]]
        return {"offset": offset, "limit": 100, "totalFound": len(jobs), "content": rows}
    items = [getattr(payloads, board.family)(board.key, job) for job in jobs]
    return {
        "greenhouse": {"jobs": items, "meta": {"total": len(items)}},
        "lever": items,
        "ashby": {"jobs": items},
        "recruitee": {"offers": items},
    }[board.family]

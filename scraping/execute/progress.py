"""Add up the pages of a listing, and judge whether it was whole."""

from pydantic import Field

from scraping.adapters.base import Adapter
from scraping.contract.errors import Category, Problem
from scraping.contract.hashing import digest
from scraping.contract.messages import Board, Part, Progress, Request, Verdict
from scraping.contract.model import Model

MAX_PROBLEMS = 20


class Summary(Model):
    """All that a page adds to a listing. It is cached, so an unchanged page is not parsed."""

    jobs: list[str] = Field(default_factory=list)
    left_out: int = 0
    total: int | None = None
    part_total: int | None = None
    next: list[Request] = Field(default_factory=list)
    gaps: list[Problem] = Field(default_factory=list)
    notes: list[Problem] = Field(default_factory=list)
    boards: list[Board] | None = None
    is_partial: bool = False
    doubtful: bool = False
    repeats_at_end: bool = False


def add_page(progress: Progress, chain: str, page: Summary, onward: list[Request]) -> bool:
    """`onward` are those of its next requests that can be made. A repeated page gives False."""
    mark = digest(" ".join([chain, *sorted(page.jobs)]))
    if page.jobs and mark in progress.pages:
        if progress.total is None and not page.repeats_at_end:
            progress.gaps.append(incomplete("The listing repeats a page."))
        return False
    progress.pages.add(mark)
    progress.listed.update(page.jobs)
    progress.left_out += page.left_out
    progress.doubtful |= page.doubtful
    progress.is_partial |= page.is_partial
    if page.boards is not None:
        boards = {board.url: board for board in [*(progress.boards or []), *page.boards]}
        progress.boards = list(boards.values())
    progress.gaps = [*progress.gaps, *page.gaps][:MAX_PROBLEMS]
    if not any(r.needs for r in onward):  # else that executor has the last word on the page
        progress.notes = [*progress.notes, *page.notes][:MAX_PROBLEMS]
    if progress.total is None:
        progress.total = page.total
    elif page.total not in (None, progress.total):
        progress.gaps.append(_shifted(progress.total, page.total))
    _count_part(progress, chain, page)
    _queue(progress, chain, onward)
    return True


def verdict(progress: Progress, adapter: Adapter) -> Verdict:
    """What falls short is added to the gaps and notes of `progress`."""
    if not progress.pages:
        return Verdict.FAILED
    counted: list[Progress | Part] = [progress, *progress.parts.values()]
    short = next((each for each in counted if _reached(each) < (each.total or 0)), None)
    if short and not progress.capped:
        where = "" if short is progress else " in one part of the listing"
        message = f"Read {_reached(short)} of a stated {short.total} jobs{where}."
        progress.gaps.append(incomplete(message))
    if progress.doubtful:
        message = "Empty or unknown board: check how its name is spelt."
        progress.notes.append(Problem(category=Category.MISSING_BOARD, message=message))
    may_lack_jobs = progress.gaps or progress.capped or progress.is_partial or progress.is_window
    return Verdict.COMPLETE if adapter.lists_everything and not may_lack_jobs else Verdict.PARTIAL


def incomplete(message: str) -> Problem:
    return Problem(category=Category.INCOMPLETE, message=message)


def _count_part(progress: Progress, chain: str, page: Summary) -> None:
    if page.part_total is not None:
        progress.parts.setdefault(chain, Part(total=page.part_total))
    if not (part := progress.parts.get(chain)):
        return
    if page.part_total not in (None, part.total):
        progress.gaps.append(_shifted(part.total, page.part_total))
    part.listed.update(page.jobs)
    part.left_out += page.left_out
    if _reached(part) >= part.total:
        del progress.parts[chain]


def _queue(progress: Progress, chain: str, requests: list[Request]) -> None:
    taken = progress.asked | {waiting.key for waiting in progress.pending}
    later = {r.key: r for r in requests if r.key not in taken}.values()
    # A chain is finished before the next begins, which gives it less time to shift.
    progress.pending[:0] = [r for r in later if r.chain and r.chain == chain]
    progress.pending += [r for r in later if not r.chain or r.chain != chain]


def _reached(counted: Progress | Part) -> int:
    return len(counted.listed) + counted.left_out


def _shifted(before: int, after: int | None) -> Problem:
    return incomplete(f"The list changed from {before} to {after} jobs while it was read.")

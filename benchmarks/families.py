"""Each family's first read of its example board, details included, with no time on the network."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
from django.conf import settings
from django.db import transaction
from django.test import override_settings

from benchmarks.usage import FORGOTTEN, Timings, Usage, timed, typical
from scraping import adapters
from tests.scraping.families.example import Example, examples_of
from tests.support.internet import Internet
from tests.support.product import InProcess

TRIES = 3
JOBS = 100  # where the example can make any number of them


def reads() -> Timings:
    settings.PROVIDERS = "tests.support.internet.providers"
    timings = Timings()
    for family in sorted(adapters.registry()):
        if not (examples := examples_of(family)):
            timings[family] = FORGOTTEN
            continue
        example = examples[0]
        can_grow = example.jobs_for_three_pages is not None
        jobs = [example.numbered(n + 1) for n in range(JOBS)] if can_grow else example.jobs
        tries = [_read(example, jobs) for _ in range(TRIES + 1)]  # the first warms up
        timings[f"{family}, {len(jobs)} jobs"] = typical(tries[1:])
    return timings


def _read(example: Example, jobs: list[object]) -> Usage:
    with _undone(example):
        Internet.current, jobcache = Internet(), InProcess()
        example.publish(Internet.current, jobs)
        source = example.add(jobcache)
        usage = timed(partial(jobcache, "run", source.pk))
        source.refresh_from_db()
        assert source.open_ads, f"{source.url}: {source.error}"
        return usage


@contextmanager
def _undone(example: Example) -> Iterator[None]:
    with transaction.atomic(), ExitStack() as stack:
        fixtures = {
            "settings": settings,
            "monkeypatch": stack.enter_context(pytest.MonkeyPatch.context()),
        }
        stack.enter_context(override_settings())
        example.set_up(fixtures.__getitem__, stack)
        yield
        transaction.set_rollback(True)

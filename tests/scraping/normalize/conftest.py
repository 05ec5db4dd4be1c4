from datetime import UTC, datetime

import pytest

from scraping.contract.messages import Board, JobRef
from scraping.normalize.observe import observe
from scraping.normalize.posting import Posting

URL = "https://jobs.example/1"
JOB = JobRef(board=Board(family="page", key="jobs", url=URL), identity_url=URL, url=URL)


@pytest.fixture(scope="session")
def observed():
    """The Observation of an ad with this text and these other parts of a Posting."""

    def observed(text="", title="Job", fetched_at=datetime(2027, 3, 2, 9, tzinfo=UTC), **parts):
        return observe(Posting(title, text, **parts), JOB, fetched_at)

    return observed


@pytest.fixture(scope="session")
def cell_of(observed):
    def cell_of(field, *args, **parts):
        return observed(*args, **parts).fields.get(field, {}).get("cell")

    return cell_of

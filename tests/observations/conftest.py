import pytest

from config.models import ApiToken
from tests.support.factories import BOARD, FakeJobFactory


@pytest.fixture
def publish(jobcache, internet):
    """Make a board list these jobs, each a FakeJob, its values or its title, and read it."""

    def job(given):
        given = {"title": given} if isinstance(given, str) else given
        return FakeJobFactory(**given) if isinstance(given, dict) else given

    def publish(*jobs, board=BOARD):
        internet.boards[board] = [job(given) for given in jobs]
        done = jobcache.read(board)
        assert done.code == 0, done.err
        return internet.boards[board]

    return publish


@pytest.fixture
def bearer(store):
    return {"Authorization": f"Bearer {ApiToken.objects.issue('posts', ['read'])[1]}"}


@pytest.fixture
def post(client, bearer):
    """POST under /api/v1/, with a token that may read."""
    return lambda path, body: client.post(
        f"/api/v1/{path}", body, "application/json", headers=bearer
    )

import pytest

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

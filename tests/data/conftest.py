import pytest


@pytest.fixture
def store(transactional_db, store):
    """Outside a transaction, in which there could be no snapshot and no vacuuming."""

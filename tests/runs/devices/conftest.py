import pytest

from sources import services
from sources.models import JobSource
from tests.support.devices import Local, drain
from tests.support.factories import BOARD, jobs


@pytest.fixture(autouse=True)
def no_spot_checks(settings):
    settings.SPOT_CHECKS = 1e-12


@pytest.fixture
def board(jobcache, internet, clock):
    """The jobs of a board that is added, and not read yet."""
    internet.boards[BOARD] = jobs(3)
    jobcache("add", BOARD)
    return internet.boards[BOARD]


@pytest.fixture
def local(store, internet):
    return Local(internet)


@pytest.fixture
def reread():
    def read(*readers):
        for source in JobSource.objects.all():
            services.rerun(source, by="tests")
        drain(*readers)

    return read

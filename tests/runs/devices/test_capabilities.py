from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from observations.models import AdVector, Chunk, ObjectRef
from runs.models import Task, Verification
from scraping.fetch.providers import Options, clients
from tests.support import careers
from tests.support.devices import Local, Remote, drain
from tests.support.factories import jobs
from tests.support.services import configure


def equipped(reader, executors):
    reader.providers = replace(reader.providers, executors=clients(Options(executors=executors)))
    return reader


@pytest.fixture
def shell(jobcache, internet, clock):
    internet.pages |= {
        careers.LISTING: careers.SHELL,
        f"{careers.SITE}/app.js": f"document.body.innerHTML = `{careers.listing()}`",
        **careers.ads(),
    }
    jobcache("add", careers.LISTING)


@pytest.mark.parametrize("first", ["the server", "a device without one"])
def test_it_hands_a_page_to_the_device_that_has_a_browser(
    jobcache, internet, shell, local, chromium_path, first
):
    browser = {"browser": {"program": chromium_path, "sandbox": False}}
    able = equipped(Remote(internet, browser=True), browser)
    drain(local if first == "the server" else Remote(internet, "attic"))
    assert (jobcache.source()["state"], Task.objects.get().needs) == ("new", "browser")
    drain(able)
    assert (jobcache.titles(), jobcache.source()["state"]) == ([careers.TITLES["101"]], "ok")


def test_it_says_what_is_lacking_when_that_device_stays_away(
    jobcache, internet, shell, local, clock
):
    Remote(internet, browser=True)
    drain(local)
    clock.shift(timedelta(minutes=3))
    drain(local)
    assert "JOBCACHE_BROWSER" in jobcache.source()["error"]


def test_it_leaves_a_paid_service_to_the_server(jobcache, internet, shell, settings):
    settings.EXECUTORS = {"firecrawl-cloud": {"key": "fc-secret"}}
    device = Remote(internet)
    [assignment] = device.ask()
    assert "fc-secret" not in assignment.model_dump_json()
    device.submit(assignment, device.read(assignment))
    assert (Task.objects.get().needs, device.ask()) == ("server", [])
    assert not ObjectRef.objects.exists()


@pytest.fixture
def embedding(jobcache, internet, board, settings, embedding_model, reread):
    """The server has embedded three ads, and three more wait."""
    configure(settings, JOBCACHE_EMBEDDER="local", JOBCACHE_EMBEDDING_MODEL=embedding_model)
    local = equipped(Local(internet), settings.EXECUTORS)
    drain(local)
    board.extend(jobs(3))
    executors, settings.EXECUTORS = settings.EXECUTORS, {}
    reread(local)
    settings.EXECUTORS = executors
    assert AdVector.objects.count() == 3
    return local, lambda **how: equipped(Remote(internet, **how), executors)


def test_it_lets_only_a_trusted_device_with_the_same_model_embed(embedding, embedding_model):
    _, device = embedding
    drain(
        device(name="a", embedder="other"),
        device(name="b", embedder=embedding_model, trusted=False),
    )
    assert AdVector.objects.count() == 3
    drain(device(embedder=embedding_model))
    assert AdVector.objects.count() == 6


@pytest.mark.parametrize("is_honest", [True, False])
def test_it_spot_checks_vectors(embedding, embedding_model, settings, jobcache, is_honest):
    def scramble(result):
        for key, vector in result.vectors.items():
            result.vectors[key] = vector if is_honest else _rolled(vector)

    local, device = embedding
    settings.SPOT_CHECKS = 1
    drain(device(embedder=embedding_model, tamper=scramble), local)
    assert Verification.objects.get().verdict == ("confirmed" if is_honest else "refuted")
    assert AdVector.objects.count() == 6


def test_it_embeds_again_what_a_suspended_device_has_made(embedding, embedding_model, jobcache):
    local, device = embedding
    drain(device(embedder=embedding_model))
    chunks = Chunk.objects.count()
    assert Chunk.objects.filter(device_id__isnull=False).exists()
    jobcache("devices", "suspend", "garage")
    drain(local)
    assert (AdVector.objects.count(), Chunk.objects.filter(device_id=None).count()) == (6, chunks)


def _rolled(vector):
    return np.roll(np.frombuffer(vector, "u4"), 7).tobytes()

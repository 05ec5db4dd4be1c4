from datetime import timedelta

import pytest

from observations.ledger import Ledger, Origin
from observations.models import AdVector, Chunk, Job
from runs.models import Priority, Task
from tests.support.factories import BOARD, jobs
from tests.support.internet import Reply
from tests.support.services import configure, model_error

TASKS, OFFER = "Du kochst für unsere Gäste. " * 7, "Wir bieten dir einen guten Lohn. " * 6


def test_it_never_embeds_a_text_twice(embedder, publish):
    text = f"<p>{TASKS}</p><p>{OFFER}</p>"
    cook, painter = publish({"title": "Koch", "text": text}, {"title": "Maler", "text": text})
    assert sorted(embedder.texts) == sorted(["Koch", "Maler", TASKS.strip(), OFFER.strip()])
    assert {task.priority for task in Task.objects.filter(kind="embed")} == {Priority.BACKGROUND}
    before = [bytes(row.vector) for row in AdVector.objects.all()]

    for listed in ([cook, painter], [painter], [painter], [cook, painter]):
        publish(*listed)
    cook.text = f"<p>{TASKS} Auch am Abend.</p><p>{OFFER}</p>"
    publish(cook, painter)

    assert embedder.texts[4:] == [f"{TASKS}Auch am Abend."]
    after = [bytes(row.vector) for row in AdVector.objects.all()]
    assert (len(after), len({*before, *after})) == (2, 3)


def test_it_catches_up_on_the_open_ads_of_an_older_store(
    embedder, publish, jobcache, settings, monkeypatch
):
    monkeypatch.setattr("observations.semantic.vectors.CHANGES_AT_ONCE", 3)
    settings.EXECUTORS, executors = {}, settings.EXECUTORS
    _, *rest = publish(*jobs(10))
    publish(*rest)
    publish(*rest)
    assert not Task.objects.filter(kind="embed")

    settings.EXECUTORS = executors
    assert jobcache("run").code == 0

    assert AdVector.objects.count() == 9
    assert len(embedder.texts) == len(set(embedder.texts)) == 10


def test_it_loads_nothing_for_a_run_without_an_embedder(installed, internet):
    internet.boards[BOARD] = jobs(1)
    installed("add", BOARD)
    imported = installed("run", PYTHONPROFILEIMPORTTIME="1").err
    assert "runs.submit" in imported
    ours = ("observations.semantic", "runs.embedding", "embedders", " mcp", "onnxruntime")
    assert [name for name in ours if name in imported] == []


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (model_error(500), "HTTP 500"),
        (model_error(401), "refused OPENAI_API_KEY"),
        (model_error(429, **{"Retry-After": "30"}), "asked for a rest"),
        (Reply({"data": []}), "could not be read"),
        (Reply({"data": [{"index": n, "embedding": [0, 0]} for n in (0, 1)]}), "could not be read"),
    ],
)
def test_it_stores_ads_while_the_embedder_fails(
    embedder, jobcache, internet, clock, failure, words
):
    internet.boards[BOARD], embedder.failure = jobs(1, title="Koch"), failure

    assert words in jobcache.read(BOARD).err
    assert (jobcache.titles(), len(embedder.calls())) == (["Koch"], 1)

    embedder.failure = None
    clock.shift(timedelta(minutes=61))
    assert jobcache("run").code == 0
    assert AdVector.objects.count() == 1


def test_it_keeps_to_the_days_tokens(embedder, jobcache, internet, settings, clock):
    settings.EMBEDDING_TOKENS = 3000
    internet.boards[BOARD] = jobs(40)

    assert "JOBCACHE_EMBEDDING_DAILY_TOKENS" in jobcache.read(BOARD).err
    assert AdVector.objects.count() == 31

    clock.shift(timedelta(hours=25))
    jobcache("run")
    assert (AdVector.objects.count(), len(embedder.texts)) == (40, 41)


def test_it_never_mixes_two_models(embedder, publish, jobcache, internet, settings, clock):
    [cook] = publish("Koch")
    embedder.dimensions = 32
    internet.boards[BOARD] = [cook, *jobs(1)]
    assert "JOBCACHE_EMBEDDING_MODEL" in jobcache.read().err

    clock.shift(timedelta(minutes=11))
    variables = {"JOBCACHE_EMBEDDER": "openai", "JOBCACHE_EMBEDDING_MODEL": "other"}
    configure(settings, **variables, **embedder.variables)
    assert jobcache("run").code == 0
    assert AdVector.objects.filter(state__model="other", state__dimensions=32).count() == 2


def test_it_forgets_the_vectors_of_an_ad_that_has_lost_its_fields(embedder, publish, jobcache):
    publish("Koch")
    job = Job.objects.get()
    ledger = Ledger([job.id], Origin())
    ledger.ads[job.id][0].fields = {}
    ledger.close(ledger.jobs[job.id], "gone")
    ledger.save()

    assert jobcache("run").code == 0
    assert (AdVector.objects.count(), Chunk.objects.count()) == (0, 0)

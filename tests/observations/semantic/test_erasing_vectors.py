from dataclasses import replace

from observations.models import Ad, AdVector, Chunk
from runs.erasing import erase
from tests.support.factories import BOARD, GERMAN, jobs


def test_it_erases_the_vectors_of_every_version_of_an_ad(jobcache, internet, embedder):
    [other], [job] = jobs(1, title="Maler"), jobs(1, title="Koch", text=GERMAN + "<p>Eins</p>")
    internet.boards[BOARD] = [other]
    jobcache.read(BOARD)
    before = set(Chunk.objects.values_list("key", flat=True))
    for version in (job, replace(job, title="Chefkoch", text=GERMAN + "<p>Zwei</p>")):
        internet.boards[BOARD] = [other, version]
        jobcache.read()
    assert Chunk.objects.count() == len(before) + 4

    erase(Ad.objects.get(url__endswith=str(job.id)).job_id, by="operator")
    jobcache.read()

    assert set(Chunk.objects.values_list("key", flat=True)) == before
    assert AdVector.objects.count() == 1

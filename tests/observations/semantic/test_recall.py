from dataclasses import replace

import numpy as np
import pytest
from django.db import connection

from observations.models import RoleLink, VectorState
from observations.roles import links
from observations.roles.reduction import reduce_roles
from observations.semantic import nearest, pgvector
from scraping.fetch.services.embedders import unpacked
from tests.support.factories import BOARD, FRENCH, jobs
from tests.support.product import cell
from tests.support.roles import JOB, ON_SITE, Publisher
from tests.support.searching import ask, found, ranked, saying
from tests.support.services import configure, model_error


@pytest.fixture
def kitchen(embedder, publish):
    return publish(
        saying("Koch", "Du führst die Küche."),
        saying("Cuisinier", "Un poste de cuisinier.", "fr"),
        saying("Maler", "Du bist Maler."),
    )


def titles(answers):
    return [cell(answer["ad"], "title") for answer in answers]


def test_it_adds_ads_that_are_near_in_meaning(kitchen):
    results = ask("koch", mode="hybrid")

    assert (ranked("koch"), ranked("koch", mode="hybrid")) == (["Koch"], ["Koch", "Cuisinier"])
    assert results["total"] == len(results["facets"]["language"]) == 2
    for match in results["matches"].values():
        assert match["features"]["meaning"] > 0
        assert match["score"] == pytest.approx(sum(match["features"].values()))


def test_it_keeps_to_filters_exclusions_and_phrases(kitchen, embedder):
    assert found("chef", mode="hybrid", language="fr") == ["Cuisinier"]
    assert found("chef -cuisinier", mode="hybrid") == ["Koch"]
    assert found('"führst die Küche"', mode="hybrid") == ["Koch"]
    assert found("-koch", mode="hybrid") == ["Cuisinier", "Maler"]
    assert found("astronaut", mode="hybrid") == []
    assert embedder.texts.count("chef") == 1


def test_it_follows_changed_and_closed_ads(kitchen, publish):
    _, french, painter = kitchen
    assert found("chef", mode="hybrid") == ["Cuisinier", "Koch"]
    painter.title, painter.text = "Küchenhilfe", "<p>Du hilfst uns jeden Tag in der Küche.</p>"
    publish(french, painter)
    publish(french, painter)
    assert found("chef", mode="hybrid") == ["Cuisinier", "Küchenhilfe"]


def test_it_finds_an_ad_by_the_words_of_its_translation(jobcache, internet):
    board, french = "https://acme.recruitee.com", {"title": "Boulangère", "description": FRENCH}
    internet.boards[board] = jobs(1, title="Bäckerin", translations={"fr": french})
    jobcache.read(board)

    assert found("bäckerin", language="fr") == []
    assert found("bäckerin", language="fr", mode="roles") == ["Boulangère"]
    assert found("bäckerin", mode="roles") == ["Bäckerin"]


def test_it_finds_an_ad_by_the_words_of_a_linked_copy(jobcache, internet):
    publisher = Publisher(jobcache, internet)
    publisher.board(JOB)
    publisher.page(ON_SITE, replace(JOB, text=f"{JOB.text}<p>Mit Abacus.</p>"))
    assert found("abacus", source=BOARD, mode="roles") == []
    reduce_roles()
    links.accept(RoleLink.objects.get().pk, by="test")
    assert found("abacus", source=BOARD, mode="roles") == [JOB.title]


def test_it_offers_meaning_in_the_console(kitchen, client, operator, settings):
    client.force_login(operator)
    assert "Cuisinier" in client.get("/search/", {"q": "koch", "mode": "hybrid"}).text
    assert "Also by meaning" in client.get("/search/").text
    configure(settings)
    assert "Also by meaning" not in client.get("/search/").text


def test_it_gives_similar_ads(kitchen, api):
    path = f"ads/{ask('koch')['hits'][0]['ad_id']}/similar"

    similar = api(path).json()["similar"]

    assert titles(similar)[0] == "Cuisinier"
    assert "Koch" not in titles(similar)
    assert similar[0]["similarity"] > 0.8
    assert "Cuisinier" not in titles(api(path, language="de").json()["similar"])
    assert api("ads/ad_none/similar").status_code == 404
    assert api(path, colour="red").status_code == 422


def test_it_says_why_it_cannot_search_by_meaning(kitchen, api, embedder, settings):
    embedder.failure = model_error(500)
    assert api("search", q="koch", mode="hybrid").status_code == 503
    assert api("search", q="koch").json()["total"] == 1

    configure(settings)
    assert "JOBCACHE_EMBEDDER" in api("search", q="koch", mode="hybrid").json()["detail"]


def test_it_never_sends_the_text_of_a_match_to_an_endpoint(kitchen, post, embedder):
    calls = len(embedder.requests)
    assert "Koch" in titles(post("match", {"text": "Vreni Huber, Koch"}).json()["matches"])
    assert len(embedder.requests) == calls


def test_it_scans_to_the_very_nearest(embedder, publish, monkeypatch):
    publish(*(f"Koch {letter * 3}" for letter in "abcdefghijklmnop"))
    monkeypatch.setattr(nearest, "BLOCK", 5)
    state, scan = VectorState.objects.get(), nearest.Scan()
    ids, stored = zip(*state.vectors.values_list("entry", "vector"), strict=True)
    ids, vectors = np.array(ids), unpacked(stored)
    scan.load(state)

    for vector in vectors:
        exact = vectors[1:] @ vector
        best = np.argsort(-exact)[:3]
        entries, cosines = scan.nearest(state, vector, ids[1:], 3)
        assert (list(entries), cosines) == (list(ids[1:][best]), pytest.approx(exact[best]))


def test_it_finds_with_pgvector_what_the_scan_finds(embedder, publish, monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("pgvector is for PostgreSQL")
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
        if not cursor.fetchone():
            pytest.skip("This server has no pgvector")
    names = [f"{title} {letter * 3}" for title in ("Koch", "Maler") for letter in "abcdefghij"]
    publish(*names)
    assert pgvector.is_in_use()
    assert not pgvector.is_behind()
    monkeypatch.setattr(nearest, "NEAREST", 5)

    one_by_one = ranked("chef", mode="hybrid")
    monkeypatch.setattr(pgvector, "FEW", 0)
    by_index = ranked("chef", mode="hybrid")
    monkeypatch.setattr(pgvector, "CANDIDATES", 2)
    after_too_few = ranked("chef", mode="hybrid")
    monkeypatch.setattr(pgvector, "is_in_use", lambda: False)

    assert len(one_by_one) == 5
    assert one_by_one == by_index == after_too_few == ranked("chef", mode="hybrid")


def test_it_works_with_a_real_model(publish, settings, post, embedding_model):
    configure(settings, JOBCACHE_EMBEDDER="local", JOBCACHE_EMBEDDING_MODEL=embedding_model)
    publish(
        {"title": "Physician", "text": "<p>You will examine and treat our patients.</p>"},
        {"title": "Lorry Driver", "text": "<p>You will deliver goods to our shops.</p>" * 40},
        {"title": "Accountant", "text": "<p>You will keep the books of our company.</p>"},
    )

    assert found("medical doctor") == []
    assert ranked("medical doctor", mode="hybrid") == ["Physician"]
    assert ranked("trucker", mode="hybrid") == ["Lorry Driver"]
    best = post("match", {"text": "I did ledgers, audits and tax returns."}).json()["matches"][0]
    assert titles([best]) == ["Accountant"]
    assert "meaning" in [reason["feature"] for reason in best["reasons"]]


def test_it_names_what_a_models_folder_lacks(jobcache, settings, tmp_path):
    configure(settings, JOBCACHE_EMBEDDER="local", JOBCACHE_EMBEDDING_MODEL=str(tmp_path))
    assert "tokenizer.json is not there" in jobcache("search", "koch", "--mode", "hybrid").err

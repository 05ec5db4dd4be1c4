import random
from dataclasses import replace

import numpy as np
import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from observations.erasure import erase_job
from observations.models import Job
from observations.search import postings, table
from observations.search.bitmaps import Bitmaps
from tests.support.searching import ask, found, saying

pytestmark = pytest.mark.django_db(transaction=True)

CRANE, DIGGER = "Sie führen den grossen Kran.", "Sie führen den grossen Bagger."


@pytest.fixture(autouse=True)
def two_hits_are_common(monkeypatch, settings, tmp_path):
    settings.HOME = tmp_path
    monkeypatch.setattr(postings, "COMMON", 2)


def restart():
    table._table = table.Table()


def asked_of_the_engine(q):
    with CaptureQueriesContext(connection) as queries:
        ask(q)
    return " ".join(
        each["sql"] for each in queries if "agg(" in each["sql"] or "concat(" in each["sql"]
    )


def test_it_has_a_common_term_before_anyone_asks_for_it(publish):
    publish(saying("A", CRANE), saying("B", DIGGER), saying("C", CRANE))
    ask()

    asked = asked_of_the_engine("kran OR bagger")

    assert ("dkran" in asked, "dbagg" in asked) == (False, True)


def test_it_hands_the_common_terms_to_the_next_process(publish):
    first, second, third = publish(saying("A", CRANE), saying("B", DIGGER), saying("C", CRANE))
    ask()
    publish(first, replace(second, text=first.text), replace(third, text=second.text))

    restart()

    assert "dkran" not in asked_of_the_engine("kran")
    assert found("kran") == ["A", "B"]


def test_it_finds_the_terms_that_have_become_common(publish):
    jobs = publish(saying("A", CRANE), saying("B", CRANE))
    ask()
    publish(*jobs, saying("C", DIGGER), saying("D", DIGGER))
    ask()

    assert "dbagg" not in asked_of_the_engine("bagger")
    assert (found("bagger"), found("kran")) == (["C", "D"], ["A", "B"])


@pytest.mark.parametrize("q", ["kra*", '"grossen Kran"'])
def test_it_asks_the_engine_once_for_a_common_prefix_or_phrase(publish, q):
    publish(saying("A", CRANE), saying("B", DIGGER), saying("C", CRANE))
    ask()

    assert "dkra" in asked_of_the_engine(q)
    assert "dkra" not in asked_of_the_engine(q)


@pytest.mark.parametrize(
    "q",
    [
        "kran",
        "kra*",
        '"grossen Kran"',
        "kran OR seilbahn",
        'werkstatt "grossen Kran"',
        "werkstatt -bagger",
        '-"grossen Bagger"',
    ],
)
def test_it_keeps_long_answers_exact_through_changes(publish, monkeypatch, q):
    monkeypatch.setattr(postings, "GROWTH", 10)
    first, second, third = publish(saying("A", CRANE), saying("B", DIGGER), saying("C", CRANE))
    assert found(q) == ["A", "C"]

    swapped = replace(first, text=second.text), replace(second, text=first.text)
    publish(*swapped, third, saying("D", CRANE))

    assert found(q) == ["B", "C", "D"]


def test_it_finds_common_and_rare_words_by_one_prefix(publish):
    words = ["Kran", "Kran", "Kraft", "Kraft und Kran", "Kragen", "Bagger"]
    publish(*(saying(title, f"Mit {word}.") for title, word in zip("ABCDEF", words, strict=True)))

    assert found("kra*") == ["A", "B", "C", "D", "E"]


def test_it_finds_a_common_phrase_beside_a_rare_word(publish):
    cranes = [saying(title, CRANE) for title in ("Maler", "Koch", "Maurer", "Gipser")]
    publish(*cranes, saying("Maler EFZ", "Sie führen den Kran, den grossen."))

    assert found('maler "grossen Kran"') == ["Maler"]
    assert found('maler -"grossen Kran"') == ["Maler EFZ"]
    assert len(found('"grossen Kran"')) == 4


def test_it_keeps_no_term_of_an_erased_ad(publish, tmp_path):
    publish(saying("A", CRANE), saying("B", DIGGER), saying("C", CRANE), saying("D", DIGGER))
    hits = ask("kran")["hits"]
    assert b" dkran " in (tmp_path / "search-cache.npz").read_bytes()

    for job in Job.objects.filter(ads__in=[ad["ad_id"] for ad in hits]):
        with transaction.atomic():
            erase_job(job.id)

    assert (found("kran"), found("bagger")) == ([], ["B", "D"])
    assert b" dkran " not in (tmp_path / "search-cache.npz").read_bytes()


def test_it_sets_each_bit_as_the_latest_terms_say():
    chance, texts, bitmaps = random.Random(1), [], Bitmaps()
    questions = [(" da ",), (" da",), (" da ", " db "), (" da db ",)]
    bitmaps.add({needles: np.zeros(0, np.uint8) for needles in questions})

    for _ in range(10):
        known = len(texts)
        texts += [""] * chance.randrange(1, 2000)
        at = chance.sample(range(known), known // 3) + list(range(known, len(texts)))
        for row in at:
            texts[row] = f" {' '.join(chance.choices(['da', 'dab', 'db', 'dc'], k=2))} "
        bitmaps.put(len(texts), np.array(at), [texts[row] for row in at])

        for needles in questions:
            expected = [any(needle in text for needle in needles) for text in texts]
            assert bitmaps.rows(needles, len(texts)).tolist() == expected

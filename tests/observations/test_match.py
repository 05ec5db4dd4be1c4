import logging

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.product import cell
from tests.support.searching import saying

RESUME = """Vreni Geheimhuber, vreni@mail.example
2019 – heute: Softwareentwicklerin, Beispiel AG
Ich baue Dienste mit Python, Django und PostgreSQL <b>& Docker.
"""


@pytest.fixture
def fits(publish, post):
    publish(
        saying("Softwareentwickler", "Du arbeitest mit Python, Django und Docker."),
        saying("Software Engineer", "You will write Java and use Docker.", "en"),
        saying("Pflegefachfrau HF", "Du betreust Menschen."),
    )
    return lambda text, **more: post("match", {"text": text} | more).json()["matches"]


def titles(matches):
    return [cell(fit["ad"], "title") for fit in matches]


def test_it_ranks_ads_and_says_why(fits):
    best, _ = matches = fits(RESUME)

    assert titles(matches) == ["Softwareentwickler", "Software Engineer"]
    shared = {reason["feature"]: reason["shared"] for reason in best["reasons"]}
    assert shared["skills"] == ["Python", "Django", "Docker"]
    assert shared["title"] == ["softwareentwicklerin"]
    assert best["score"] == pytest.approx(sum(reason["score"] for reason in best["reasons"]))


def test_it_knows_an_occupation_in_another_language(fits):
    assert titles(fits("Infirmière diplômée, dix ans aux urgences")) == ["Pflegefachfrau HF"]


def test_it_keeps_to_the_filters(fits, post):
    assert titles(fits(RESUME, filters={"language": "en"})) == ["Software Engineer"]
    assert fits(RESUME, filters={"language": "it"}) == fits("?! \x00") == []
    assert post("match", {"text": RESUME, "filters": {"colour": "red"}}).status_code == 422


def test_it_neither_writes_nor_logs_nor_repeats_the_text(fits, post, caplog):
    caplog.set_level(logging.DEBUG)
    with CaptureQueriesContext(connection) as queries:
        answers = [str(fits(RESUME)), post("match", {"text": RESUME * 1000}).text]

    assert not {query["sql"].split()[0] for query in queries} & {"INSERT", "UPDATE", "DELETE"}
    assert "geheimhuber" not in f"{answers} {caplog.text}".lower()

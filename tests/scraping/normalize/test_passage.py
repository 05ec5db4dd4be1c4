import pytest

from scraping.normalize.passage import Passage


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("Bern • Pensum 80% • Ab sofort", "Pensum 80%"),
        ("In Bern. • Pensum 80% | Ab sofort", "Pensum 80%"),
        ("In Bern. Pensum 80%|100%. Ab sofort", "Pensum 80%|100%."),
    ],
)
def test_it_ends_a_sentence_at_a_stop_or_a_bullet_between_spaces(text, sentence):
    [found] = Passage(text).sentences([text.index("Pensum")])

    assert found.text.strip() == sentence

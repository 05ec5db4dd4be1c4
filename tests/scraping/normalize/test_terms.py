from importlib.resources import files

import pytest

from scraping.normalize import cues
from scraping.normalize.durations import DURATION
from scraping.normalize.passage import Passage
from scraping.normalize.salary.topics import CONTEXT
from scraping.normalize.terms import word_list

WORD_LISTS = [
    path.name.removesuffix(".txt")
    for path in files("scraping.normalize").joinpath("data").iterdir()
    if path.name.endswith(".txt")
]


@pytest.mark.parametrize("name", WORD_LISTS)
def test_it_has_only_well_formed_terms(name):
    terms = [term for terms in word_list(name).values() for term in terms]

    assert terms
    assert [term for term in terms if not term or set(term.strip("*")) & set("*()|")] == []


def test_it_keeps_every_offset_when_it_folds():
    passage = Passage("Größe – l’ÉTÉ 😀 5‑7€")

    assert passage.folded == "grose - l'ete ? 5-7€"
    assert len(passage.words) == len(passage.text)


def test_it_lets_a_longer_term_hide_a_shorter_one():
    hits = cues.WORK_MODE.find(Passage("Remote sensing, fully REMOTE"))

    assert [(hits.says(hit), hit.kind) for hit in hits] == [("fully remote", "remote")]


def test_it_gives_each_kind_of_the_same_words_once_and_in_order():
    hits = CONTEXT.find(Passage("Bruttomonatslohn, hourly rate"))

    assert [(hits.says(hit), hit.kind) for hit in hits] == [
        ("bruttomonatslohn", "gross"),
        ("bruttomonatslohn", "month"),
        ("bruttomonatslohn", "pay"),
        ("hourly rate", "hour"),
        ("hourly rate", "pay"),
    ]


@pytest.mark.parametrize(
    "text",
    ["3 ans à 5 ans, puis un an", "+two years", "Zwölf Monate", "Bac+5 ans", "x2 years, 2 yrs", ""],
)
def test_it_finds_at_numbers_what_a_search_of_the_whole_line_finds(text):
    line = Passage(text)

    found = [match.span() for match in DURATION.finditer(line)]

    assert found == [match.span() for match in DURATION.pattern.finditer(line.folded)]


def test_it_finds_no_term_across_two_lines():
    assert [hit.kind for hit in cues.SKILLS.find(Passage("Power\nBI and Power-BI"))] == ["Power BI"]


def test_it_ends_no_sentence_at_an_abbreviation_or_an_ordinal():
    passage = Passage("Wir zahlen gut. Ca. Fr. 50.- inkl. 13. Monatslohn. Komm zu uns.")

    sentences = passage.sentences([passage.text.index("50")])

    assert [sentence.text for sentence in sentences] == ["Ca. Fr. 50.- inkl. 13. Monatslohn."]

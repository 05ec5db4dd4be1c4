import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraping.normalize.ad import Ad
from scraping.normalize.occupation import group_of, read_occupation
from scraping.normalize.posting import Posting
from scraping.normalize.terms import word_list


def isco(title):
    claim = read_occupation(Ad(Posting(title)))
    return claim and claim["cell"]["isco"]


def codes(titles):
    return {title: isco(title) for title in titles.split("; ")}


def test_it_gives_the_group_with_its_label_and_the_title_as_the_quote():
    assert read_occupation(Ad(Posting("Hebamme 60%"))) == {
        "cell": {"isco": "2222", "label": "Midwifery professionals"},
        "method": "rule",
        "quote": "Hebamme 60%",
    }


@pytest.mark.parametrize(
    ("code", "titles"),
    [
        ("2221", "Dipl. Pflegefachfrau/-mann HF; Infirmier·ère; Infermiera; Registered Nurse"),
        ("3221", "Fachfrau/Fachmann Gesundheit EFZ; Fachperson Gesundheit; ASSC"),
        ("5120", "Köchin; Koechin; Diätkoch (m/w/d); Cuisinière; Cuoco/a; Chef de partie"),
        ("5223", "Verkäufer:in; Vendeur(se); Vendeuse; Addetta alle vendite; Sales Assistant"),
        ("3323", "Einkäufer*in; Acheteuse; Sachbearbeiter Einkauf; Procurement Specialist"),
        ("2512", "Softwareentwicklerin; Software-Entwickler; Sviluppatrice Java; C# Engineer"),
        ("1211", "Leiterin Finanzen; Finanzchef; Directrice financière; Director, Finance"),
        ("2142", "Bauingenieurin; Ingénieure en génie civil; Projektingenieur Tiefbau"),
        ("7131", "Malerin EFZ; Malermeister; Lernende/r Maler/in; Peintre en bâtiment"),
        ("9112", "Reinigungskraft; Agente d'entretien; Addetto alle pulizie; Cleaner"),
    ],
)
def test_it_lets_languages_genders_and_compounds_meet(code, titles):
    assert codes(titles) == dict.fromkeys(titles.split("; "), code)


@pytest.mark.parametrize(
    ("title", "code"),
    [
        ("Nurse Recruiter", "2423"),
        ("Assistant comptable", "4311"),
        ("Assistentin des CEO", "3343"),
        ("Zahnärztin", "2261"),
        ("Tierarzt", "2250"),
        ("Küchenchefin", "3434"),
        ("Chef de projet", "1219"),
        ("Business Developer", "3322"),
        ("Device Driver Developer", "2512"),
        ("Software Sales Manager", "3322"),
        ("Software Engineer Intern", "2512"),
        ("Verkaufsberater für Köche", "5223"),
        ("Architektin", "2161"),
        ("Cloud Architect", "2511"),
        ("Personal Trainer", "3423"),
        ("Vorarbeiter Tiefbau", "3123"),
    ],
)
def test_it_reads_the_noun_that_counts(title, code):
    assert isco(title) == code


def test_it_gives_none_where_the_title_does_not_settle_it():
    titles = (
        "Initiativbewerbung; Senior Engineer (m/f/d); Manager; Developer Advocate; Kafka Architect;"
        " Getriebeentwickler; Document Controller; Assistent des Chefarztes; Security Officer"
    )
    assert codes(titles) == dict.fromkeys(titles.split("; "))


def test_it_finds_every_listed_title_in_its_own_group():
    """Two terms that lose their difference with their gender would show here."""
    strays = [
        term
        for group, terms in word_list("occupations").items()
        for term in terms
        if "+" not in term and group_of(term.lstrip("*")) != group.removeprefix("none")
    ]
    assert strays == []


def test_it_puts_each_role_in_a_known_field_into_one_group():
    parts = word_list("occupation_words")
    pairs = [term for terms in word_list("occupations").values() for term in terms if "+" in term]
    assert len(pairs) == len(set(pairs))
    for role, field in (pair.split("+") for pair in pairs):
        assert f"role {role}" in parts
        assert field in ("", "*") or f"field {field}" in parts


PIECES = "Leiter|in|/| |-|de |Koch|Sales|(|Engineer|meister|Intern|R&D|für |ß"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.one_of(st.lists(st.sampled_from(PIECES.split("|"))).map("".join), st.text()))
def test_it_gives_a_code_or_none_for_any_title(title):
    code = isco(title)
    assert code is None or code.isdigit()

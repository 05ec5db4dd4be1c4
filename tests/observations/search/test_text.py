import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from observations.search.query import BadQuery
from tests.support.searching import ask, found, ranked, saying

FINDS = {
    "de": [
        ("Entwickler", "Softwareentwicklerin"),
        ("Software", "Softwareentwicklerin"),
        ("Softwareentwickler", "Softwareentwicklerinnen"),
        ("Monteur", "Kältemonteure"),
        ("Kälte", "Kältemonteur"),
        ("Pflege", "Pflegefachfrau"),
        ("Pflegefachmann", "Pflegefachfrau"),
        ("Pflegefachfrau", "Pflegefachmann/-frau"),
        ("Arzt", "Zahnärztin"),
        ("Koch", "Köchin"),
        ("Koechin", "Köche"),
        ("Mitarbeiter", "Mitarbeitende"),
        ("Assistentin", "Assistent*in"),
        ("Qualität", "Qualitätssicherung"),
        ("Buero", "Büro"),
        ("Büro", "Buero"),
        ("buro", "Bu\u0308ro"),
        ("Strasse", "Straße"),
        ("Team", "Teams"),
        ("Verwaltung", "Ver\u00adwaltung"),
        ("verwaltu*", "Verwaltungen"),
        ("Coiffeur", "Coiffeuse"),
        ("Praktikum", "Praktika"),
        ("Gärtner (m/w/d)", "Gärtnerin"),
        ("Genf", "Genève"),
        ('"Angestellter Verkauf"', "Angestellte/r Verkauf"),
    ],
    "fr": [
        ("développeur", "développeuse"),
        ("infirmier", "infirmières"),
        ("infirmiere", "infirmier(ère)"),
        ("educateur", "l’éducatrice"),
        ("chargé", "chargée"),
        ("technicien", "technicienne"),
        ("hôpital", "hôpitaux"),
        ("manoeuvre", "manœuvre"),
        ("Mueller", "Müller"),
        ("conseiller", "conseillère"),
        ("boulangère", "boulanger"),
        ('"chef de projet"', "Chef-fe de projet"),
        ('"mécanicien de précision"', "mécanicien-ne de précision"),
    ],
    "it": [
        ("sviluppatore", "sviluppatrice"),
        ("infermiere", "infermiera"),
        ("cuoco", "cuochi"),
        ("qualita", "qualità"),
        ("impiegata", "impiegato/a"),
        ("ingegnere", "ingegnera"),
        ('"addetto vendite"', "addetta alle vendite"),
    ],
    "en": [
        ("engineers", "engineering"),
        ("company", "companies"),
        ("organisation", "organizations"),
        ("engineeri*", "engineering"),
        ("kuber*", "Kubernetes"),
        ("nodejs", "Node.js"),
        (".net", "ASP.NET"),
        ("c++", "C/C++17"),
        ("R&D", "our R&D."),
        ("Zuerich", "Zurich"),
        ("αθηνα", "Αθήνα"),
        ("R", "Python/R"),
        ("R", "Tableau/R"),
        ("frontend", "Front-End"),
        ("fullstack", "a Full Stack role"),
        ("Back End", "backend"),
        ('"full-stack role"', "a full stack role"),
    ],
}
MISSES = [
    ("de", "Java", "JavaScript"),
    ("de", "Sport", "Transport"),
    ("de", "Leiter", "Begleiter"),
    ("de", "Test", "Du begleitest"),
    ("de", "Bank", "Datenbank"),
    ("en", "Scala", "scale"),
    ("en", "backend", "back office, to the end"),
    ("en", ".NET", "net salary, example.net"),
]


@pytest.mark.parametrize("language", FINDS)
def test_it_finds_other_forms_of_a_word(publish, language):
    pairs = list(enumerate(FINDS[language]))
    publish(*(saying(f"Nr{n}", text, language, city="Bern") for n, (_, text) in pairs))

    results = {n: (found(query), ask(query)["corrections"]) for n, (query, _) in pairs}

    assert [pair for n, pair in pairs if f"Nr{n}" not in results[n][0] or results[n][1]] == []


def test_it_keeps_look_alikes_apart(publish):
    publish(*(saying(f"Nr{n}", text, lang) for n, (lang, _, text) in enumerate(MISSES)))

    assert [miss for n, miss in enumerate(MISSES) if f"Nr{n}" in found(miss[1])] == []


def test_it_tells_c_from_its_descendants(publish):
    names = ["C", "C++", "C#", ".NET"]
    publish(*(f"Entwickler {name}" for name in names))

    assert [found(name) for name in names] == [[f"Entwickler {name}"] for name in names]


def test_it_searches_title_company_place_and_the_end_of_a_long_text(publish):
    long = saying("Maler", "Viele Worte. " * 10_000 + "Gerüst", company="Pinsel AG", city="Thun")
    publish(long, "Maurer")

    assert found("maler pinsel thun gerüst") == ["Maler"]


def test_it_finds_a_compound_that_a_title_writes_apart(publish):
    publish("Software-Entwickler", saying("Koch", "Die Software hilft bei deiner Entwicklung."))

    assert found("Softwareentwickler") == ["Software-Entwickler"]


def test_it_reads_phrases_exclusions_and_choices(publish):
    publish(
        saying("A", "You will do machine learning.", "en"),
        saying("B", "You are learning to run a machine.", "en"),
        saying("C", "You will bake bread.", "en"),
    )

    assert found("machine learning") == ["A", "B"]
    assert found('"machine learning"') == found("«machines learn»") == ["A"]
    assert found('machine -"machine learning"') == ["B"]
    assert found("-machine") == found("will AND NOT machine") == ["C"]
    assert found('bread OR "machine learning"') == ["A", "C"]
    assert found("bread - the bake") == ["C"]


def test_it_lets_no_phrase_run_from_the_title_into_the_company(publish):
    publish({"title": "Maler", "company": "Pinsel AG"})

    assert found("maler pinsel") == ["Maler"]
    assert found('"maler pinsel"') == []


def test_it_corrects_a_word_that_no_ad_has_and_says_so(publish):
    publish("Softwareentwickler", "Maler", "Maurer")

    assert found("Entwikcler") == ["Softwareentwickler"]
    assert ask("Entwikcler")["corrections"] == {"entwikcler": "entwickler"}
    assert (found("Maler Maurer"), ask("Maler Maurer")["corrections"]) == ([], {})
    assert found("Astronaut") == []


def test_it_corrects_a_word_of_the_prose(publish):
    publish(saying("Maler", "Wir bieten Vaterschaftsurlaub und Fachtagungen."), "Koch")

    assert ask("vaterschaftsurluab")["corrections"] == {"vaterschaftsurluab": "vaterschaftsurlaub"}
    assert (found("Fachtagnugen"), found("mieten")) == (["Maler"], [])


def test_it_does_not_correct_a_real_word(publish):
    publish("Makler", "Scale Operator")

    assert found("Maler") == found("Scala") == []


def test_it_ranks_a_title_above_a_mention_and_explains_the_score(publish):
    publish(saying("Kellner", "Du hilfst dem Koch."), "Koch für Bankette und Anlässe", "Koch")

    results = ask("Koch")

    assert ranked("Koch") == ["Koch", "Koch für Bankette und Anlässe", "Kellner"]
    matches = [results["matches"][ad["ad_id"]] for ad in results["hits"]]
    assert ["title" in match["features"] for match in matches] == [True, True, False]
    assert all(m["score"] == pytest.approx(sum(m["features"].values())) for m in matches)


def test_it_marks_a_mention_however_it_is_spelt(publish):
    mentions = {"Zuerich": "Zürich,", "strasse": "Straße", "c#": "C#", "Kaufmann": "Kauffrau"}
    publish(saying("Maler", "In Zürich, an der Straße, mit C# als Kauffrau."))

    for query, mention in mentions.items():
        [match] = ask(query)["matches"].values()
        marked = [piece["text"] for piece in match["snippet"] if piece["matches"]]
        assert [text.rstrip(",.") for text in marked] == [mention.rstrip(",")]


def test_it_ranks_by_a_begun_word_and_by_a_name(publish):
    publish("Maler", saying("Koch", "Beim Maler in Thun."), {"title": "Maurer", "city": "Thun"})

    assert (ranked("male*"), ranked("thun")) == (["Maler", "Koch"], ["Maurer", "Koch"])


def test_it_shows_the_words_around_a_mention(publish):
    publish(saying("Maler", "Anderes " * 80 + "mit Gerüstbau &lt;b&gt; " + "weiter " * 80))

    [match] = ask("Gerüst")["matches"].values()

    assert [piece["text"] for piece in match["snippet"] if piece["matches"]] == ["Gerüstbau"]
    text = "".join(piece["text"] for piece in match["snippet"])
    assert "mit Gerüstbau <b> weiter" in text
    assert (text[0], text[-1], len(text) < 300) == ("…", "…", True)


def test_it_finds_nothing_for_punctuation_and_all_for_no_text(publish):
    publish("Maler")

    assert (found("!!!"), found(""), found("*")) == ([], ["Maler"], ["Maler"])


def test_it_refuses_a_query_of_too_many_words(store):
    with pytest.raises(BadQuery, match="at most 32 words"):
        ask("wort " * 33)


SYNTAX = [*"\"'*-+^:&|!(){}\\%_ \t\x00,.#²½ǅ\ufdfa", "AND", "OR", "NOT", "NEAR", "<->", ":*", "ab"]


def test_no_text_breaks_the_engine(publish):
    publish("Maler")
    pieces = st.sampled_from([*SYNTAX, " maler ", " OR "]) | st.text(max_size=4)

    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    @given(st.lists(pieces, max_size=12).map("".join))
    def survives(text):
        try:
            assert ask(text, facets=[])["total"] in (0, 1)
        except BadQuery as error:
            assert "at most" in str(error)  # noqa: PT017

    survives()
    assert found("softwareentwicklungsleiter " * 18) == found("ab* " * 32) == []

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from scraping.contract.vocabulary import Fields
from scraping.normalize.ad import Ad
from scraping.normalize.locations import find_place, place_claims
from scraping.normalize.posting import Place, Posting


def claims(*places, text="", title="Koch", remote=False, **more):
    places = [Place(place) if isinstance(place, str) else place for place in places]
    posting = Posting(title, text, places=places, **more)
    return TypeAdapter(Fields).validate_python(place_claims(posting, Ad(posting), remote))


def read(*places, **more):
    """Each place as `city/canton/country`."""
    cell = claims(*places, **more).get("locations", {}).get("cell", [])
    return [
        "/".join(place.get(part, "") for part in ("city", "canton", "country")) for place in cell
    ]


def regions(*places, **more):
    return claims(*places, **more).get("applicant_regions", {}).get("cell")


def test_it_gives_every_part_of_a_place():
    assert claims("CH-8005 Zürich")["locations"] == {
        "method": "api",
        "cell": [
            {
                "name": "CH-8005 Zürich",
                "city": "Zürich",
                "canton": "ZH",
                "region": "Zürich",
                "country": "CH",
                "lat": pytest.approx(47.37, abs=0.02),
                "lon": pytest.approx(8.55, abs=0.02),
            }
        ],
    }


@pytest.mark.parametrize(
    ("place", "spellings"),
    [
        ("Genève/GE/CH", "Genf; Ginevra; Geneva; GENEVE; Gene\u0300ve; Genève, GE"),
        ("Zürich/ZH/CH", "Zuerich; Zurigo; Zürich-Oerlikon; Greater Zurich Area; CH-8005"),
        ("Biel/Bienne/BE/CH", "Biel; Bienne; Biel-Bienne; Bienna; 2502 Biel"),
        ("St. Gallen/SG/CH", "St.Gallen; Sankt Gallen; Saint-Gall; San Gallo"),
        ("Milano//IT", "Mailand; Milan; Milano (MI); Italy - Milan; 20145 Milano"),
        ("Lisbon//PT", "Portugal - Lisbon; Lissabon; EMEA - Portugal - Lisboa"),
        ("Paris//FR", "Paris office; Onsite Paris; Paris (75); France, Paris"),
        ("Baar/ZG/CH", "Baar, Zug; Switzerland - Zug - Baar; Baar / Schweiz; CHE - Baar"),
    ],
)
def test_it_knows_a_town_however_it_is_written(place, spellings):
    assert {name: read(name) for name in spellings.split("; ")} == {
        name: [place] for name in spellings.split("; ")
    }


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("Spiez, BE", "Spiez/BE/CH"),
        ("Leuven, BE", "Leuven//BE"),
        ("Emmen, LU", "Emmen/LU/CH"),
        ("Emmen, NL", "Emmen//NL"),
        ("Differdange, LU", "Differdange//LU"),
        ("Romont, FR", "Romont/FR/CH"),
        ("Marly FR", "Marly/FR/CH"),
        ("Dijon, FR", "Dijon//FR"),
        ("Buchs SG", "Buchs/SG/CH"),
        ("Singapore, SG", "Singapore//SG"),
        ("Athens, GR", "Athens//GR"),
        ("Athens, GA", "Athens//US"),
        ("San Francisco, CA", "San Francisco//US"),
        ("Toronto, CA", "Toronto//CA"),
        ("Saronno (VA)", "Saronno//IT"),
        ("Vienna, VA", "Vienna//US"),
        ("Geneva, NY", "Geneva//US"),
        ("Portland, OR", "Portland//US"),
        ("Mumbai, MH", "Mumbai//IN"),
        ("thun, be", "Thun/BE/CH"),
    ],
)
def test_it_reads_a_code_as_what_fits_the_town(written, place):
    assert read(written) == [place]


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("Fribourg", "Fribourg/FR/CH"),
        ("1700 Freiburg", "Fribourg/FR/CH"),
        ("79098 Freiburg", "Freiburg im Breisgau//DE"),
        ("Freiburg i. Br.", "Freiburg im Breisgau//DE"),
        ("5400 Baden", "Baden/AG/CH"),
        ("2500 Baden", "Baden//AT"),
        ("Baden bei Wien", "Baden//AT"),
        ("Baden-Baden", "Baden-Baden//DE"),
        ("Reinach, Basel", "Reinach/BL/CH"),
        ("Cambridge, UK", "Cambridge//GB"),
        ("London, Ontario", "London//CA"),
        ("Baden-Dättwil", "Baden/AG/CH"),
        ("1012 AB Amsterdam", "Amsterdam//NL"),
        ("Berne, IN", "Berne//US"),
        ("Brugg", "Brugg/AG/CH"),
        ("Brügg", "Brügg/BE/CH"),
        ("Rue de Lausanne 12, 1201 Genève", "Genève/GE/CH"),
        ("Agence générale Fribourg\n1762 Givisiez", "Givisiez/FR/CH"),
    ],
)
def test_it_tells_namesakes_apart_by_what_stands_beside_them(written, place):
    assert read(written) == [place]


@pytest.mark.parametrize("written", ["Freiburg", "Baden", "Cambridge", "Georgia", "BE", "Atrium 7"])
def test_it_keeps_only_the_name_of_what_is_ambiguous_or_unknown(written):
    assert claims(written)["locations"]["cell"] == [{"name": written}]


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("Buchs", "//CH"),
        ("Kanton Zürich", "/ZH/CH"),
        ("Tessin", "/TI/CH"),
        ("Suisse romande", "//CH"),
        ("Zurich, Kansas", "//US"),
        ("US, WA, Zermatt", "//US"),
        ("Kleinhausen, Bayern", "//DE"),
        ("Beispielwerke AG", "//"),
    ],
)
def test_it_gives_no_more_than_is_certain(written, place):
    assert read(written) == [place]


def test_it_settles_namesakes_by_the_rest_of_the_ad():
    assert read("Freiburg", text="Lohn ab CHF 6000") == ["Fribourg/FR/CH"]
    assert read("Freiburg", text="Vergütung nach TVöD") == ["Freiburg im Breisgau//DE"]
    assert read("Freiburg", text="Kunden in Deutschland und der Schweiz") == ["//"]
    assert read("London", "Cambridge") == ["London//GB", "Cambridge//GB"]


@pytest.mark.parametrize(
    "written",
    ["Zürich oder Bern", "Zürich | Bern", "Zürich, Bern", "ZURICH OR BERN", "Zürich/Bern"],
)
def test_it_reads_several_places_in_their_order(written):
    assert read(written) == ["Zürich/ZH/CH", "Bern/BE/CH"]


def test_it_reads_a_list_of_cantons():
    assert read("Deutschschweiz (ZH, AG, LU)") == ["/ZH/CH", "/AG/CH", "/LU/CH"]


def test_it_lists_a_town_once():
    assert read("Genf", "Geneva, Switzerland") == ["Genève/GE/CH"]


@pytest.mark.parametrize(
    "written", ["3 Locations", "Remote", "Fully remote", "Hybrid", "Diverse Standorte", "Mobile"]
)
def test_it_takes_a_placeholder_for_no_place(written):
    assert claims(written) == {}
    assert read(written, "Chur") == ["Chur/GR/CH"]


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        (Place(city="Gent", country="be"), "Gent//BE"),
        (Place(city="Buchs", region="AG", country="Schweiz"), "Buchs/AG/CH"),
        (Place(city="Buchs", postcode=9470), "Buchs/SG/CH"),
        (Place("Geneva", city="Geneva", region="Illinois"), "Geneva//US"),
        (Place("Baden", country="AT"), "Baden//AT"),
        (Place(city="Hinterweiler", region="Zürich", country="CH"), "Hinterweiler/ZH/CH"),
        (Place("Lausanne", city="Berlin", country="Germany"), "Lausanne/VD/CH"),
        (Place(city="Spain", region="Spain", country="Spain"), "//ES"),
    ],
)
def test_it_reads_an_address_in_parts(place, expected):
    assert read(place) == [expected]


def test_it_prefers_the_vendors_coordinates_if_they_can_be_real():
    def lat(**where):
        return claims(Place("Bern", **where))["locations"]["cell"][0]["lat"]

    assert lat(lat="46.9", lon="7.4") == 46.9
    assert lat(lat=0, lon=0) == lat(lat="nan", lon=7) == lat(lat=460, lon=7) == lat()


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Remote - EMEA", ["EMEA"]),
        ("Home based - Europe", ["Europe"]),
        ("Remote (EU/UK)", ["EU", "United Kingdom"]),
        ("Homeoffice, Deutschland", ["Germany"]),
        ("Anywhere in the United States", ["United States"]),
        ("Anywhere", ["Worldwide"]),
    ],
)
def test_it_keeps_where_a_remote_worker_may_live_out_of_the_locations(written, expected):
    assert (regions(written), read(written)) == (expected, [])


def test_it_reads_a_workplace_and_a_remote_region_from_one_name():
    written = "Switzerland or Remote (EU)"
    assert (read(written), regions(written)) == (["//CH"], ["EU"])


def test_it_takes_a_country_for_a_home_only_if_the_job_is_remote():
    assert (read("Spain", remote=True), regions("Spain", remote=True)) == ([], ["Spain"])
    for written in ("Spain", "Spain (not remote)", "Spain (hybrid/remote)"):
        assert (read(written), regions(written)) == (["//ES"], None)


def test_it_names_stated_applicant_regions_in_one_way():
    found = claims("Basel", applicant_regions=["DE", "Deutschland", "Suisse", "EMEA"])
    assert found["applicant_regions"]["cell"] == ["Germany", "Switzerland", "EMEA"]
    assert len(found["locations"]["cell"]) == 1


def test_it_reads_a_remote_region_from_the_words():
    text = "We are in Berlin. You must be based in the EU and like cats."
    assert claims("Remote", text=text, remote=True) == {
        "applicant_regions": {"cell": ["EU"], "method": "rule", "quote": "must be based in the EU"}
    }
    assert regions(title="Sales Lead, Nordics (Remote - Europe)", remote=True) == ["Europe"]


@pytest.mark.parametrize(
    ("text", "quote", "place"),
    [
        (
            "Arbeitsort - Poststrasse 5, 7000 Chur",
            "Arbeitsort - Poststrasse 5, 7000 Chur",
            "Chur/GR/CH",
        ),
        ("Sitz in Bern. Arbeitsort: Chur. Mehr", "Arbeitsort: Chur", "Chur/GR/CH"),
        ("Arbeitsort: Thusis Pensum: 80%", "Arbeitsort: Thusis", "Thusis/GR/CH"),
        (
            "Dein Arbeitsort ist unser Büro in Olten.",
            "Arbeitsort ist unser Büro in Olten",
            "Olten/SO/CH",
        ),
        ("<h3>Lieu de travail</h3><p>Sion</p>", "Lieu de travail\nSion", "Sion/VS/CH"),
        ("Sede di lavoro: 6850 Mendrisio", "Sede di lavoro: 6850 Mendrisio", "Mendrisio/TI/CH"),
        ("This role is based in Zug and pays well", "role is based in Zug", "Zug/ZG/CH"),
    ],
)
def test_it_quotes_the_workplace_from_the_text_when_none_is_stated(text, quote, place):
    assert read("2 Locations", text=text) == [place]
    assert claims(text=text)["locations"]["quote"] == quote
    assert read("Basel", text=text) == ["Basel/BS/CH"]


@pytest.mark.parametrize(
    "text",
    [
        "Unser Hauptsitz ist in Zürich, unsere Kunden sind in Basel.",
        "We are a company based in Berlin.",
        "Mit dem Standort in Winterthur sind wir gut aufgestellt.",
        "Kein fixer Arbeitsort in Zürich nötig.",
        "Our office locations: Berlin, Paris",
        "Arbeitsort: nach Vereinbarung",
    ],
)
def test_it_takes_no_other_place_in_the_text_for_the_workplace(text):
    assert claims(text=text) == {}


def test_it_reads_a_town_from_the_title_but_no_market():
    assert read(title="Koch 80% in Luzern") == ["Luzern/LU/CH"]
    assert read(title="Sales Manager - Germany") == []
    assert read(title="Engineer (Phoenix Framework)") == []


@pytest.mark.parametrize(
    ("tags", "places"),
    [
        (["Verkauf", "Schweiz", ["Waadt"]], ["/VD/CH"]),
        (["Schweiz", ["Thun", "Chur"], "Festanstellung"], ["Thun/BE/CH", "Chur/GR/CH"]),
        (["Schweiz"], ["//CH"]),
        (["IT", "HR", ["IT", "Marketing"], "Sales", "Lehre", "Messen", "Vertrieb Schweiz"], []),
    ],
)
def test_it_reads_the_place_from_a_boards_nameless_filters(tags, places):
    assert read(labels=[("", tag) for tag in tags]) == places


def test_it_finds_the_coordinates_of_a_typed_place():
    assert find_place(" genf ")["lat"] == pytest.approx(46.2, abs=0.02)
    assert find_place("8400")["city"] == "Winterthur"
    assert find_place("baden")["canton"] == find_place("baden ag")["canton"] == "AG"
    assert "lat" not in find_place("Tessin")
    assert [find_place(typed) for typed in ("", "Buchs", "Cambridge", "python")] == [None] * 4


PIECES = "Zug|BE|CH|-|8005|, |/|(|)|;| oder | bei |Remote|US|74|Baden|x|İ|\n| |Rue de |EU|Texas"
written = st.one_of(st.lists(st.sampled_from(PIECES.split("|"))).map("".join), st.text())
anything = st.one_of(st.none(), written, st.floats(), st.integers(), st.lists(written, max_size=1))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.tuples(*[anything] * 7), written, st.booleans())
def test_it_gives_valid_fields_for_any_input(parts, text, remote):
    more = {"text": f"Arbeitsort: {text}", "remote": remote, "applicant_regions": [parts[0]]}
    assert set(claims(Place(*parts), **more)) <= {"locations", "applicant_regions"}


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("Pirna, Sächsische Schweiz", "Pirna//DE"),
        ("Forchheim (Fränkische Schweiz), Deutschland", "Forchheim//DE"),
        ("Holsteinische Schweiz", "//"),
        ("Suisse normande", "//"),
    ],
)
def test_it_keeps_a_landscape_named_after_switzerland_out_of_it(written, place):
    assert read(written) == [place]

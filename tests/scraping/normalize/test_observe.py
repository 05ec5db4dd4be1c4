import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraping.contract.errors import ScrapeError
from scraping.normalize.posting import Pay, Place


@pytest.mark.parametrize(
    ("title", "cause"), [(" ", "no title"), ("80% " * 300, "longer than")], ids=["none", "long"]
)
def test_it_refuses_a_job_without_a_usable_title(observed, title, cause):
    with pytest.raises(ScrapeError, match=cause):
        observed(title=title)


def test_it_prefers_what_the_vendor_states_to_the_text(observed):
    fields = observed("This role is fully remote. Pensum 80%.", work_mode="hybrid").fields

    assert fields["work_mode"] == {"cell": "hybrid", "method": "api"}
    assert fields["workload"] == {
        "cell": {"min": 80, "max": 80},
        "method": "rule",
        "quote": "Pensum 80%.",
    }


@pytest.mark.parametrize(
    ("label", "field", "cell"),
    [
        (("Location Type", "On-Site"), "work_mode", "onsite"),
        (("Workplace", ["Hybrid"]), "work_mode", "hybrid"),
        (("Remote", True), "work_mode", "remote"),
        (("Remote?", "Yes"), "work_mode", "remote"),
        (("Remote", "No"), "work_mode", None),
        (("Remote", False), "work_mode", None),
        (("Remote", None), "work_mode", None),
        (("Remote", "n/a"), "work_mode", None),
        (("Remote", "Hybrid"), "work_mode", "hybrid"),
        (("Remote status", "On-site"), "work_mode", "onsite"),
        (("Remote", "Fully"), "work_mode", "remote"),
        (("Hybrid", False), "work_mode", None),
        (("Homeoffice", "Nein"), "work_mode", "onsite"),
        (("Homeoffice", "Ja"), "work_mode", "hybrid"),
        (("Team", "Remote"), "work_mode", None),
        (("Pensum", "80-100%"), "workload", {"min": 80, "max": 100}),
        (("Pensum", "60"), "workload", {"min": 60, "max": 60}),
        (("Pensum", {"min": 60, "max": 80}), "workload", {"min": 60, "max": 80}),
        ((None, "60 – 80 %"), "workload", {"min": 60, "max": 80}),
        (("Employment type", "FULL_TIME"), "workload", {"min": 100, "max": 100}),
        (("Employment type", ["FULL_TIME", "PART_TIME"]), "workload", None),
        (("Travel", "50%"), "workload", None),
        (("Employment type", "Full-time"), "employment_type", None),
        (("Employment type", "Permanent contract"), "employment_type", "permanent"),
        (("Employment type", "fulltime_fixed_term"), "employment_type", "temporary"),
        (("Employment type", "Contractor"), "employment_type", "contract"),
        (("Type de contrat", "Stage"), "seniority", "intern"),
        (("Experience Level", "Entry level"), "seniority", "junior"),
        (("Experience Level", "Mid-Senior level"), "seniority", None),
        (("Berufserfahrung", "2-5 Jahre"), "experience", {"min_years": 2, "max_years": 5}),
        (("Sprachen", ["Deutsch", "Englisch"]), "languages_required", ["de", "en"]),
        (("Bewerbungsfrist", "31.03.2027"), "valid_through", "2027-03-31T21:59:59Z"),
        (("Lohn", "nach Vereinbarung"), "salary", None),
        (("Lohn", "CHF 75'000+"), "salary", {"min": 75000, "currency": "CHF"}),
        (
            ("Compensation", "€50k - €60k / year"),
            "salary",
            {"min": 50000, "max": 60000, "currency": "EUR", "period": "year"},
        ),
        (
            ("Salary range", {"unit": "CHF", "min_value": "90000.0", "max_value": "99000.0"}),
            "salary",
            {"min": 90000, "max": 99000, "currency": "CHF"},
        ),
    ],
)
def test_it_reads_a_vendors_label(cell_of, label, field, cell):
    assert cell_of(field, labels=[label]) == cell


@pytest.mark.parametrize(
    ("pay", "salary"),
    [
        (Pay(29, 29, "chf", "HOUR"), {"min": 29, "max": 29, "currency": "CHF", "period": "hour"}),
        (Pay("52.000", None, "€", "jährlich"), {"min": 52000, "currency": "EUR", "period": "year"}),
        (Pay(None, "6'500.–", "$", "per-month-salary"), {"max": 6500, "period": "month"}),
        (Pay("17,80", "19.5", None, "1 HOUR"), {"min": 17.8, "max": 19.5, "period": "hour"}),
        (Pay("25.000", None, None, "HOUR"), {"min": 25, "period": "hour"}),
        (Pay("80000.000", None, None, "2 WEEK"), {"min": 80000}),
        (Pay(3000, None, None, "bi-week-salary"), {"min": 3000}),
        (Pay(3000, None, None, "semi-month-salary"), {"min": 3000}),
        (Pay(0, 0, "USD", "year"), None),
        (Pay(90, 80, "USD", "hour"), None),
        (Pay("competitive"), None),
    ],
)
def test_it_takes_stated_pay_without_guessing(cell_of, pay, salary):
    assert cell_of("salary", pay=pay) == salary


@pytest.mark.parametrize(("place", "currency"), [("Austin, Texas", "USD"), ("Toronto", None)])
def test_it_reads_a_dollar_sign_as_us_dollars_only_in_the_us(cell_of, place, currency):
    salary = cell_of("salary", "The salary is $90,000 a year.", places=[Place(place)])

    assert salary.get("currency") == currency


def test_it_reads_pay_past_the_end_of_the_stored_text(observed):
    fields = observed("Wir bauen Brücken.\n" * 12_000 + "Jahreslohn CHF 90'000").fields

    assert "Jahreslohn" not in fields["description"]["cell"]
    assert fields["salary"]["cell"]["min"] == 90_000


@pytest.mark.parametrize(
    ("company", "normalized"),
    [
        ("Muster-Meier AG", "Muster-Meier"),
        ("Holz GmbH & Co. KG", "Holz"),
        ("Dupont & Fils Sàrl", "Dupont & Fils"),
        ("Rossi S.p.A.", "Rossi"),
        ("Acme, Inc.", "Acme"),
        ("Acme (Schweiz) AG", "Acme (Schweiz)"),
        ("AG Grid", "AG Grid"),
        ("Alpina Hotel & Spa", "Alpina Hotel & Spa"),
        ("Visa", "Visa"),
    ],
)
def test_it_drops_the_legal_form(cell_of, company, normalized):
    assert cell_of("company_normalized", company=company) == normalized


def test_it_tells_the_industry_from_the_employers_name(cell_of):
    assert cell_of("industry", company="Kantonsspital Obwalden") == "Healthcare"


def test_it_joins_a_minimum_and_a_maximum_from_two_labels(cell_of):
    labels = [("Minimum salary", "CHF 80,000"), ("Maximum salary", "CHF 95,000")]

    assert cell_of("salary", labels=labels) == {"min": 80000, "max": 95000, "currency": "CHF"}


def test_it_gives_stated_languages_as_codes(cell_of):
    stated = ["de-CH", "Englisch", "French (fluent)", "DE", None]

    assert cell_of("languages_required", languages_required=stated) == ["de", "en", "fr"]


def test_it_trusts_a_declared_language_only_without_text(observed):
    text = "Wir suchen eine Köchin für unser Restaurant und freuen uns auf Ihre Bewerbung."

    assert observed(text, language="en").language == "de"
    assert observed("", language="fr-CH").language == "fr"


def test_it_sees_through_long_english_boilerplate(observed):
    boilerplate = "Acme is one of the largest makers of pumps and is at home in all markets. " * 5
    ad = "Sie beraten unsere Kunden und erstellen Offerten. Sie haben Erfahrung im Verkauf. " * 5

    assert observed(f"{boilerplate}\n{ad}\n{boilerplate}").language == "de"


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
JSON = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(JSON, min_size=10, max_size=10))
def test_it_raises_on_no_value_that_a_vendor_may_send(observed, values):
    text, company, name, value, when, *pay, language = values

    observation = observed(
        text,
        company=company,
        labels=[(name, value), ("Salary", value), ("Remote", value), ("Pensum", value)],
        places=[Place(value)],
        pay=Pay(*pay),
        posted_at=when,
        valid_through=when,
        language=language,
        languages_required=[language],
        skills=[value],
        industry=value,
    )

    assert observation.model_dump_json()


def test_it_quotes_the_ad_whatever_words_it_is_made_of(observed):
    cases = Path(__file__).with_name("cases").glob("*.txt")
    words = " ".join(path.read_text(encoding="utf-8") for path in sorted(cases)).split()
    generator = random.Random(1)

    def jumble(phrases):
        starts = (generator.randrange(len(words)) for _ in range(phrases))
        parts = (" ".join(words[at : at + generator.randint(1, 5)]) for at in starts)
        return "".join(part + generator.choice([" ", " ", "", "\n", ". "]) for part in parts)

    claims = 0
    for _ in range(700):
        fields = observed(jumble(20), f"A {jumble(2)}").fields
        sources = (fields["title"]["cell"], fields["description"]["cell"])
        for claim in fields.values():
            if claim["method"] == "rule":
                assert any(claim["quote"] in source for source in sources)
                claims += 1
    assert claims > 2000


@pytest.mark.parametrize(("stated", "period"), [("Mon.", "month"), ("/wk", "week"), ("a", "year")])
def test_it_knows_a_vendors_period_in_short(cell_of, stated, period):
    assert cell_of("salary", pay=Pay(7000, 8000, "EUR", stated))["period"] == period

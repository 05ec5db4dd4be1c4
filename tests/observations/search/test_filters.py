from datetime import timedelta

import pytest

from observations.search.query import FACETS, BadQuery, Query, read_query
from tests.support.factories import BOARD, FRENCH, GERMAN, jobs
from tests.support.searching import ask, found, ranked, saying

LEVER = "https://jobs.lever.co/acme"
RECRUITEE = "https://acme.recruitee.com"


@pytest.fixture
def market(publish, clock):
    publish(
        saying(
            "Senior Softwareentwickler 80-100%",
            "Festanstellung. Du kennst Python und Docker. Lohn: CHF 9'000 pro Monat.",
            posted="2027-02-27T08:00:00Z",
        ),
        saying("Koch 50%", "Lohn: CHF 30'000 pro Jahr.", city="Winterthur", company="Löwen GmbH"),
        saying("Infirmier", "CDD de six mois.", "fr", city="Genève; Lausanne", company="Hôpital Y"),
        saying("Data Analyst", "We use Python. Salary: EUR 70,000 per year.", "en", city="Berlin"),
    )
    publish({"title": "Maler", "city": "Bern", "hybrid": True}, board=LEVER)


def first_words(**filters):
    return {title.split()[0] for title in found(**filters)}


def test_it_filters_by_each_field(market):
    cases = [
        ({"canton": "zh"}, "Senior Koch"),
        ({"canton": ["VD,BE"]}, "Infirmier Maler"),
        ({"country": "DE"}, "Data"),
        ({"language": "fr"}, "Infirmier"),
        ({"occupation": "22"}, "Infirmier"),
        ({"work_mode": "hybrid"}, "Maler"),
        ({"workload": "60-80"}, "Senior"),
        ({"workload": "50"}, "Koch"),
        ({"employment_type": "temporary"}, "Infirmier"),
        ({"seniority": "senior"}, "Senior"),
        ({"salary": "CHF 100000"}, "Senior"),
        ({"salary": "CHF 55000-65000"}, "Koch"),
        ({"salary": "eur 60000"}, "Data"),
        ({"skills": "python"}, "Senior Data"),
        ({"skills": ["Python", "Docker"]}, "Senior"),
        ({"industry": "healthcare"}, "Infirmier"),
        ({"company": "Loewen GmbH"}, "Koch"),
        ({"source": BOARD, "canton": ["ZH", "BE"]}, "Senior Koch"),
        ({"source": LEVER, "age": 400}, "Maler"),
        ({"source": BOARD, "age": 7}, "Senior"),
        ({"near": "Zürich", "radius": 10}, "Senior"),
        ({"near": "8005"}, "Senior Koch"),
        ({"near": "46.52,6.63", "radius": 5}, "Infirmier"),
    ]

    assert [(f, first_words(**f)) for f, _ in cases] == [(f, set(w.split())) for f, w in cases]


def test_each_facet_count_is_what_its_filter_finds(market):
    facets = ask()["facets"]

    assert [name for name in FACETS if not facets[name]] == []
    for name, counts in facets.items():
        for count in counts:
            assert ask(**{name: count["value"]})["total"] == count["count"], (name, count)


def test_a_facet_ignores_its_own_filter_and_follows_the_others(market):
    facets = ask(canton="ZH", language="de")["facets"]

    assert {c["value"]: c["count"] for c in facets["canton"]} == {"ZH": 2, "BE": 1}
    assert {c["value"]: c["count"] for c in facets["language"]} == {"de": 2}


def test_it_labels_the_yearly_figure(market):
    [match] = ask("Koch")["matches"].values()

    assert match["annual_salary"] == {
        "min": 60_000,
        "max": 60_000,
        "currency": "CHF",
        "basis": "stated per year, scaled from 50% to full time",
    }


def test_it_does_not_scale_pay_that_is_stated_for_full_time(publish):
    publish(saying("Koch 50%", "Lohn: CHF 5'000 pro Monat bei 100%."))

    assert [match["annual_salary"]["max"] for match in ask()["matches"].values()] == [60_000]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"kanton": ["ZH"]}, "kanton: there is no such filter"),
        ({"canton": ["XX"]}, "no canton's code"),
        ({"work_mode": ["afar"]}, "'remote', 'hybrid' or 'onsite'"),
        ({"salary": ["100000"]}, "give a currency"),
        ({"workload": ["90-20"]}, "give a percentage"),
        ({"age": ["1", "7"]}, "it takes one value"),
        ({"near": ["Nirgendwoburg"]}, "no known town"),
        ({"radius": ["5"]}, "needs a place"),
        ({"source": ["99"]}, "neither the id nor the URL"),
        ({"cursor": ["x"]}, "cursor"),
    ],
)
def test_it_refuses_a_filter_that_it_cannot_apply(store, given, message):
    with pytest.raises(BadQuery, match=message):
        ask(**dict(read_query(Query, given)))


def test_it_counts_a_role_in_two_languages_once_and_shows_the_ad_that_fits(publish):
    translations = {
        "de": {"title": "Koch", "description": GERMAN},
        "fr": {"title": "Cuisinier", "description": FRENCH},
    }
    publish({"title": "Koch", "translations": translations}, board=RECRUITEE)

    results = ask()

    assert (results["total"], len(results["hits"])) == (1, 1)
    assert [c["count"] for c in results["facets"]["language"]] == [1, 1]
    assert [c["count"] for c in results["facets"]["country"]] == [1]
    assert found("cuisinier") == found(language="fr") == ["Cuisinier"]


def test_it_sorts_by_date_on_request(publish, clock):
    publish("Koch", saying("Kellner", "Mit dem Koch.", posted="2027-02-01T08:00:00Z"))

    assert (ranked("Koch"), ranked("Koch", sort="newest")) == (
        ["Koch", "Kellner"],
        ["Kellner", "Koch"],
    )


def test_its_pages_neither_skip_nor_repeat_while_ads_come_and_go(publish, clock):
    old = publish(*jobs(9))
    page = ask(limit=3)
    seen = [ad["url"] for ad in page["hits"]]
    staying = [job for job in old if not seen[0].endswith(str(job.id))]
    clock.shift(timedelta(hours=1))
    for _ in range(2):
        publish(*staying, *jobs(2, posted="2027-03-01T09:30:00Z"))

    while page["next"]:
        page = ask(limit=3, cursor=page["next"])
        seen += [ad["url"] for ad in page["hits"]]

    assert ask(status="closed")["total"] == 1
    assert sorted(int(url.rpartition("/")[2]) for url in seen) == [job.id for job in old]


def test_it_counts_the_spellings_of_a_company_as_the_filter_finds_them(publish):
    publish(*({"company": name} for name in ("Müller AG", "MUELLER GmbH", "Meier AG")))

    counts = ask()["facets"]["company"]

    assert [count["count"] for count in counts] == [2, 1]
    assert [ask(company=count["value"])["total"] for count in counts] == [2, 1]


def test_it_takes_skills_with_commas(publish):
    publish("Entwickler Python und SQL", "Entwickler Python")

    assert ask(skills="python, sql")["total"] == 1

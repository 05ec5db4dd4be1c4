"""Fields that each employer names and fills in its own way."""

import pytest

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN
from tests.scraping.families.examples import prospective, successfactors
from tests.support.product import cell


def portal_job(number, fields):
    pairs = "".join(f"<f><label>{n}</label><value>{v}</value></f>" for n, v in fields.items())
    text = f"<Job-Description>{ENGLISH}</Job-Description>"
    return f"<JobTitle>Buyer {number}</JobTitle><ReqId>{number}</ReqId>{text}{pairs}"


def test_it_reads_the_portals_fields_by_their_many_names(jobcache, internet):
    fields = [
        {"Internal Posting Location": "Bern", "Additional Locations": "Chur", "Work Area": "Sales"},
        {"City": "Geneva|Zurich", "Country": "Switzerland", "Activity area": "Tax|Legal"},
        {"City": "Basel|Vienna", "Country": "Austria|Switzerland"},
    ]
    example = successfactors.Portal()
    example.publish(internet, [portal_job(*pair) for pair in enumerate(fields, 1)])

    jobcache.read(example.url)
    ads = sorted(jobcache.ads(), key=lambda ad: cell(ad, "title"))
    places = [[p.get("canton", p["country"]) for p in cell(ad, "locations")] for ad in ads]
    assert places == [["BE", "GR"], ["GE", "ZH"], ["BS", "AT"]]
    assert [cell(ad, "department") for ad in ads] == ["Sales", "Tax", None]


@pytest.mark.parametrize(
    ("german", "french", "roles"),
    [("de/apply?id=417", "fr/apply?id=417", 1), ("apply?id=417", "apply?id=418", 2), ("", "", 2)],
)
def test_it_links_prospective_ads_that_apply_to_one_job(jobcache, internet, german, french, roles):
    versions = [("Koch", GERMAN, german), ("Cuisinier", FRENCH, french)]
    jobs = [
        prospective.job(
            number,
            title,
            sza_tasks=text,
            sza_location="Biel",
            sza_apply_link=f"https://ats.example/1234/{path}",
        )
        for number, (title, text, path) in enumerate(versions, 1)
    ]
    prospective.Medium().publish(internet, jobs)

    jobcache.read(prospective.Medium.url)
    jobcache("roles")
    assert len({ad["role_id"] for ad in jobcache.ads()}) == roles

"""What the contract suite does not ask: the cost of translations, their failures, near misses."""

from datetime import timedelta

import pytest

from observations.models import RoleLink
from sources import services
from sources.configs import check_config
from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN
from tests.scraping.families.examples import (
    hibob,
    oracle,
    phenom,
    successfactors,
    teamtailor,
    workable,
    workday,
)
from tests.scraping.families.examples.smartrecruiters import Board as SmartRecruiters
from tests.scraping.families.examples.smartrecruiters import of_job
from tests.support.internet import Reply
from tests.support.product import cell

COOK = of_job("a", 1, "Koch", GERMAN)
# Each with a sign of the request that brings its translation.
BY_LOCALE = [
    pytest.param(workday.Board(), "de-DE", id="workday"),
    pytest.param(oracle.Board(), "'fr'", id="oracle"),
    pytest.param(phenom.Board(), "/ch/de/", id="phenom"),
    pytest.param(teamtailor.BothFeeds(), "/fr/", id="teamtailor"),
    pytest.param(successfactors.Portal(), "fr_FR", id="portal"),
]


def translated(example, jobcache, internet, **config):
    example.publish_translated(internet)
    source = example.add(jobcache)
    if config:
        services.reconfigure(source, by="tests", config=config)
    jobcache.read()


def shows(request, sign):
    return sign in f"{request.url} {dict(request.headers)}"


def answer(internet, sign, reply):
    usual = internet.reply
    internet.reply = lambda request: reply if shows(request, sign) else usual(request)


def roles(jobcache):
    return len({ad["role_id"] for ad in jobcache.ads()})


def states():
    return sorted(RoleLink.objects.values_list("state", flat=True))


@pytest.mark.parametrize(("example", "sign"), BY_LOCALE)
def test_it_withdraws_a_translation_when_it_is_gone_and_not_when_it_fails(
    jobcache, internet, clock, example, sign
):
    translated(example, jobcache, internet)
    urls = {cell(ad, "title"): ad["url"] for ad in jobcache.ads()}
    assert len({urls[title] for title in example.translated}) == 2

    for status, is_open in [(500, True), (500, True), (404, False)]:
        answer(internet, sign, Reply(status=status))
        clock.shift(timedelta(days=8))
        jobcache("run")
        assert (example.translated[1] in jobcache.titles()) == is_open
        assert example.translated[0] in jobcache.titles()
        assert not (is_open and jobcache.titles("closed"))


@pytest.mark.parametrize(("example", "sign"), BY_LOCALE)
def test_it_asks_for_no_translation_if_the_source_wants_none(jobcache, internet, example, sign):
    translated(example, jobcache, internet, languages=[])

    assert len(jobcache.ads()) == roles(jobcache) == 2
    assert not any(shows(request, sign) for request in internet.requests)


@pytest.mark.parametrize("languages", ["de", ["German"], [None]])
def test_it_refuses_languages_that_are_no_list_of_locales(languages):
    with pytest.raises(ValueError, match="list of locales"):
        check_config("workday", {"languages": languages})


def test_it_asks_workday_only_for_the_languages_of_both_site_and_country(jobcache, internet):
    translated(workday.Board(), jobcache, internet)

    asked = [(r.url.path[-3:], r.headers.get("Accept-Language")) for r in internet.requests]
    assert [pair for pair in asked if pair[1]] == [("R_1", "de-DE"), ("R_1", "fr-FR")]


def test_it_takes_no_other_workday_job_for_a_translation(jobcache, internet):
    other = workday.posting(7, "Einkäuferin", jobDescription=GERMAN)
    answer(internet, "de-DE", Reply(workday.Tenant([]).detail(other)))

    translated(workday.Board(), jobcache, internet)
    assert jobcache.titles() == ["Buyer", "Chemist"]


@pytest.mark.parametrize(
    ("example", "useless"), [(teamtailor.BothFeeds(), "/it/"), (successfactors.Portal(), "it_IT")]
)
def test_it_reads_a_feed_that_adds_nothing_only_once_a_day(
    jobcache, internet, clock, example, useless
):
    translated(example, jobcache, internet)
    for hours, is_tried in [(1, False), (24, True)]:
        internet.requests.clear()
        clock.shift(timedelta(hours=hours))
        jobcache.read()
        assert any(useless in url for url in internet.urls) == is_tried
        assert (len(jobcache.ads()), jobcache.source()["last_read"]) == (4, "complete")
    assert "Juriste" in jobcache.titles()


def test_it_joins_teamtailor_translations_across_pages(jobcache, internet):
    example = teamtailor.BothFeeds()
    example.publish_translated(internet, [example.numbered(n) for n in range(teamtailor.PAGE)])
    example.add(jobcache)

    for _ in range(2):
        jobcache.read()
        assert (len(jobcache.ads("all")), roles(jobcache)) == (104, 103)
        assert jobcache.source()["last_read"] == "complete"
    [french] = [ad for ad in jobcache.ads() if cell(ad, "title") == "Conseiller·ère"]
    assert cell(french, "salary")["min"] == 6500


def test_it_links_one_phenom_job_across_the_sources_of_two_locales(jobcache, internet):
    english = phenom.record(1, "Cook", city="Biel")
    versions = {"global/en": english, "ch/de": english | {"title": "Koch", "description": GERMAN}}
    listing = {"refineSearch": {"totalHits": 1, "data": {"jobs": [english]}}}
    internet.pages = {f"{phenom.SITE}/widgets": listing} | {
        f"{phenom.SITE}/{path}/job/R1": phenom.page({"jobDetail": {"data": {"job": job}}})
        for path, job in versions.items()
    }

    jobcache.read(*(f"{phenom.SITE}/{path}/search-results" for path in versions))
    assert (jobcache.titles(), roles(jobcache)) == (["Cook", "Koch"], 1)


def test_it_links_three_languages_as_they_come_without_a_second_command(jobcache, internet):
    jobs = [COOK, of_job("a", 2, "Cuisinier", FRENCH), of_job("a", 3, "Kitchen Wizard", ENGLISH)]
    for count in (1, 2, 3):
        SmartRecruiters().publish(internet, jobs[:count])
        jobcache.read(SmartRecruiters.url)
        assert (len(jobcache.ads()), roles(jobcache)) == (count, 1)


@pytest.mark.parametrize(
    "others",
    [
        pytest.param([of_job("b", 2, "Cuisinier", FRENCH)], id="another job"),
        pytest.param([of_job("a", 2, "Cuisinier", FRENCH, city="Sion")], id="another town"),
        pytest.param([of_job("a", 2, "Cuisinier", FRENCH, city="", country="fr")], id="abroad"),
        pytest.param([of_job("a", 2, "Cuisinier", FRENCH, latitude="47.1")], id="another address"),
        pytest.param([of_job("a", 2, "Comptable", FRENCH)], id="another trade"),
        pytest.param([of_job("a", 2, "Cuisinier senior", FRENCH)], id="another level"),
        pytest.param([of_job("a", 2, "Koch", GERMAN)], id="the same language"),
        pytest.param(
            [of_job("a", 2, "Cuisinier", FRENCH), of_job("a", 3, "Diätkoch", f"Neu: {GERMAN}")],
            id="two candidates",
        ),
    ],
)
def test_it_keeps_apart_what_may_be_two_jobs(jobcache, internet, others):
    SmartRecruiters().publish(internet, [COOK, *others])
    jobcache.read(SmartRecruiters.url)
    jobcache("roles")

    assert roles(jobcache) == 1 + len(others)


@pytest.mark.parametrize(("title", "expected"), [("Comptable", []), ("Fée du midi", ["suggested"])])
def test_it_wants_the_same_trade_where_the_employer_types_the_key(
    jobcache, internet, title, expected
):
    jobs = [
        workable.record(1, "Koch", description=GERMAN, code="2027"),
        workable.record(2, title, description=FRENCH, code="2027"),
    ]
    workable.Widget().publish(internet, jobs)
    jobcache.read(workable.Widget.url)
    jobcache("roles")

    assert states() == expected


def test_it_offers_translations_without_a_shared_key_for_review(jobcache, internet):
    job = {"site": "Biel", "publishedAt": "2026-12-01T08:00:00Z"}
    jobs = [
        job | {"id": hibob.FIRST, "title": "Koch", "description": GERMAN},
        job | {"id": hibob.SECOND, "title": "Cuisinier", "description": FRENCH},
    ]
    hibob.Board().publish(internet, jobs)
    jobcache.read(hibob.Board.url)
    jobcache("roles")

    assert states() == ["suggested"]

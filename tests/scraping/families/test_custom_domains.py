"""A board on the employer's own domain is found by its markers, and read in the page's place."""

import pytest

from sources.models import JobSource, Suggestion
from sources.switching import accept, switch_back
from tests.scraping.families.examples import oracle, phenom, successfactors, teamtailor
from tests.support.product import cell

LOGIN = '<a href="https://career5.successfactors.eu/career?company=AlpinaP">Your profile</a>'


def reads(jobcache):
    source = jobcache.source()
    return source["family"], source["last_read"], source["open_ads"]


def test_it_switches_a_search_page_to_the_board_at_the_same_url(jobcache, internet):
    example, url = successfactors.Feed(), f"{successfactors.SITE}/search/"
    example.publish(internet, example.jobs)
    link = f'<h1>Jobs</h1><a href="{example.job_forms[0]}">Welder</a>'
    internet.pages[url] = successfactors.framed(link + LOGIN)
    jobcache.read(url)
    [before] = jobcache.ads()

    accept(Suggestion.objects.get(), by="tests")
    jobcache("run")
    assert reads(jobcache) == ("successfactors", "complete", 2)
    assert before["ad_id"] in [ad["ad_id"] for ad in jobcache.ads()]

    assert switch_back(JobSource.objects.get(), by="tests").family_id == "page"


def test_it_follows_a_bare_domain_to_its_phenom_site(jobcache, internet):
    example = phenom.Board()
    example.publish(internet, example.jobs)
    internet.pages["https://alpina.example"] = internet.pages["https://alpina.example/"] = (
        f'<h1>Alpina</h1><a href="{phenom.BASE}/c/sales-jobs">Careers</a>'
    )

    jobcache.read("alpina.example")
    assert reads(jobcache) == ("phenom", "complete", 2)


def test_it_suggests_the_oracle_site_behind_a_branded_one(jobcache, internet):
    [(url, head)] = oracle.Board.marked_pages.items()
    internet.pages[url] = f"<html><head>{head}<script src='/main.js'></script></head></html>"

    jobcache.read(url)
    assert [found["url"] for found in jobcache.source()["suggestions"]] == [oracle.SITE]


def publish_twice(internet, at_vendor, at_employer):
    vendor, employer = teamtailor.BothFeeds(), teamtailor.JsonFeedOnCustomDomain()
    vendor.publish(internet, [at_vendor])
    pages = internet.pages
    employer.publish(internet, [at_employer])
    internet.pages |= pages
    return vendor, employer


def naming(site, title="Buyer"):
    return teamtailor.job(7, title, stated={"hiringOrganization": {"sameAs": site}})


@pytest.mark.parametrize("order", [1, -1], ids=["vendor first", "employer first"])
def test_it_has_one_ad_for_a_board_that_was_added_by_both_its_names(jobcache, internet, order):
    job = naming(teamtailor.JsonFeedOnCustomDomain.site)
    for example in publish_twice(internet, job, job)[::order]:
        example.add(jobcache)
        jobcache.read()

    for _ in range(2):
        jobcache.read()
    [ad] = jobcache.ads()
    assert len(ad["sources"]) == 2


def test_it_lets_no_site_claim_the_job_of_a_vendors_tenant(jobcache, internet):
    claim = naming(teamtailor.BothFeeds.site, "Impostor")
    for example in publish_twice(internet, teamtailor.job(7, "Buyer"), claim):
        example.add(jobcache)
        jobcache.read()

    assert sorted(cell(ad, "title") for ad in jobcache.ads()) == ["Buyer", "Impostor"]

from datetime import timedelta

import pytest

from runs import messages
from scraping.adapters.oracle import Oracle
from sources import services
from tests.scraping.families.example import ENGLISH
from tests.scraping.families.examples.oracle import API, Board, requisition
from tests.support.internet import Reply
from tests.support.product import cell

WINDOW = 6
COUNTRIES = [("Switzerland", "CH"), ("India", "IN"), ("India", "IN")]


@pytest.fixture
def board(monkeypatch):
    monkeypatch.setattr(Oracle, "window", WINDOW)
    monkeypatch.setattr(Board, "window", WINDOW)
    return Board()


def read(jobcache, internet, board, jobs, countries=None):
    board.publish(internet, jobs)
    services.reconfigure(board.add(jobcache), by="tests", config={"countries": countries})
    jobcache.read()
    source = jobcache.source()
    return source["last_read"], source["open_ads"], source["error"] or ""


def details(internet):
    untranslated = [str(r.url) for r in internet.requests if "Ora-Irc-Language" not in r.headers]
    return [url for url in untranslated if "RequisitionDetails" in url]


def test_it_splits_a_search_that_exceeds_the_window(jobcache, internet, board):
    jobs = [
        requisition(n, f"Teller {n}", Category="Retail" if n < 10 else "Risk", Country=f"C{n % 2}")
        for n in range(14)
    ]

    assert read(jobcache, internet, board, jobs) == ("complete", 14, "")


def test_it_says_how_many_jobs_no_facet_could_reach(jobcache, internet, board):
    jobs = [requisition(n, f"Teller {n}") for n in range(9)]
    jobs += [requisition(n, f"Teller {n}", Category=f"Field {n}") for n in (10, 11)]

    assert read(jobcache, internet, board, jobs) == ("partial", 8, "Read 8 of a stated 11 jobs.")


@pytest.mark.parametrize(("countries", "is_narrowed"), [(["CH"], True), (["CH", "LI"], False)])
def test_it_narrows_only_by_a_facet_that_shows_each_country(
    jobcache, internet, countries, is_narrowed
):
    jobs = [
        requisition(n, f"Teller {n}", Country=name, PrimaryLocationCountry=code)
        for n, (name, code) in enumerate(COUNTRIES * 2)
    ]

    assert read(jobcache, internet, Board(), jobs, countries) == ("complete", 2, "")
    assert any("selectedLocationsFacet" in url for url in internet.urls) == is_narrowed
    assert len(details(internet)) == 2


def test_it_takes_a_new_rank_for_no_change(jobcache, internet):
    read(jobcache, internet, Board(), Board.jobs)
    jobcache.read()

    assert len(details(internet)) == len(Board.jobs)


def test_it_asks_for_recent_jobs_between_full_reads(jobcache, internet, clock, monkeypatch):
    monkeypatch.setattr(messages, "JOBS_WORTH_A_WINDOW", 2)
    read(jobcache, internet, Board(), Board.jobs)
    Board().publish(internet, [*Board.jobs, requisition(9, "Newcomer", is_recent=True)])
    clock.shift(timedelta(hours=6))

    jobcache("run")
    assert (jobcache.source()["last_read"], len(jobcache.ads())) == ("partial", 3)


def test_it_closes_an_imported_job_that_oracle_no_longer_has(jobcache, internet):
    Board().publish(internet, Board.jobs)
    jobcache("import", Board.job_forms[0])
    Board().publish(internet, [])

    jobcache("import", Board.job_forms[0])
    assert jobcache.titles("closed") == ["Risk Analyst"]


def test_it_stores_a_teaser_while_the_details_fail(jobcache, internet):
    jobs = [requisition(1, "Teller", ShortDescriptionStr=ENGLISH[:64]), requisition(2, "Auditor")]
    Board().publish(internet, jobs)
    internet.pages[f"{API}/recruitingCEJobRequisitionDetails"] = Reply(status=403)

    jobcache.read(Board.url)
    [teaser] = jobcache.ads()
    assert cell(teaser, "description") == ENGLISH[:64]

    Board().publish(internet, jobs)
    jobcache.read()
    texts = {ad["ad_id"]: cell(ad, "description") for ad in jobcache.ads("all")}
    assert (len(texts), texts[teaser["ad_id"]]) == (2, ENGLISH)


@pytest.mark.parametrize(
    ("primary", "country", "city"),
    [("Switzerland", "CH", "Basel"), ("Bern, Switzerland", "CH", "Bern"), ("Austria", "AT", None)],
)
def test_it_takes_the_town_from_the_work_address(jobcache, internet, primary, country, city):
    where = {"PrimaryLocation": primary, "PrimaryLocationCountry": country}
    address = {"TownOrCity": "Basel", "Country": "CH"}
    Board().publish(internet, [requisition(1, "Teller", workLocation=[address], **where)])

    jobcache.read(Board.url)
    assert [place.get("city") for place in cell(jobcache.ads()[0], "locations")] == [city]


def test_it_stores_no_job_under_the_id_of_another(jobcache, internet):
    Board().publish(internet, Board.jobs)
    internet.pages[f"{API}/recruitingCEJobRequisitionDetails"] = {"items": Board.jobs[:1]}

    jobcache.read(Board.url)
    assert jobcache.titles() == ["Risk Analyst"]

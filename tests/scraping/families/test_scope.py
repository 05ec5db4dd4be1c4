"""What a source costs: its country filter, its details, and its windows between full reads."""

from datetime import timedelta

import pytest

from runs import messages
from sources import services
from sources.models import JobSource
from tests.scraping.families.example import ENGLISH
from tests.scraping.families.examples import greenhouse, smartrecruiters
from tests.scraping.families.examples.smartrecruiters import posting

GREENHOUSE, SMARTRECRUITERS = greenhouse.Board(), smartrecruiters.Board()
PLACES = ["Zurich", "Berlin", "Boston, MA", "Remote - US", "Remote - Europe", "Boston; Basel", ""]


def limit(example, countries):
    source = example.add(None)
    services.reconfigure(source, by="tests", config={"countries": countries})


def details(internet):
    return [url for url in internet.urls if "/postings/" in url]


@pytest.fixture
def worldwide(internet):
    jobs = [
        {"id": n, "title": f"Buyer {n}", "location": {"name": place}, "content": ENGLISH}
        for n, place in enumerate(PLACES)
    ]
    GREENHOUSE.publish(internet, jobs)


@pytest.mark.parametrize(
    ("countries", "kept"),
    [(["CH"], [0, 4, 5, 6]), (["ch", "EU"], [0, 1, 4, 5, 6]), ("US", [2, 3, 4, 5, 6])],
)
def test_it_keeps_the_wanted_countries_and_the_unknown(jobcache, worldwide, countries, kept):
    limit(GREENHOUSE, countries)

    assert jobcache.read().code == 0
    assert jobcache.titles() == [f"Buyer {n}" for n in kept]
    assert jobcache.source()["last_read"] == "complete"
    assert jobcache.source()["open_ads"] == len(kept)


def test_it_refuses_a_country_that_it_does_not_know(jobcache, worldwide):
    limit(GREENHOUSE, ["CH", "Swizzerland"])

    assert jobcache.read().code == 1
    assert "'Swizzerland'" in jobcache.source()["error"]


def test_it_brings_in_what_a_wider_filter_allows(jobcache, worldwide):
    limit(GREENHOUSE, ["CH"])
    jobcache.read()
    limit(GREENHOUSE, [])
    jobcache.read()

    assert len(jobcache.ads()) == len(PLACES)


def test_it_imports_a_job_that_the_filter_leaves_out(jobcache, worldwide):
    limit(GREENHOUSE, ["CH"])
    jobcache.read()

    assert jobcache("import", f"{GREENHOUSE.url}/jobs/2").code == 0
    assert "Buyer 2" in jobcache.titles()


def test_it_asks_the_api_for_each_country(jobcache, internet):
    jobs = [posting(n, f"Buyer {n}", "ch" if n < 4 else "at" if n < 5 else "us") for n in range(40)]
    SMARTRECRUITERS.publish(internet, jobs)
    limit(SMARTRECRUITERS, ["CH", "AT", "LI"])

    jobcache.read()
    assert jobcache.titles() == [f"Buyer {n}" for n in range(5)]
    assert jobcache.source()["last_read"] == "complete"
    asked = [r.url.params.get("country") for r in internet.requests if r.url.params]
    assert asked == [None, "at", "ch", "ch", "li"]


def test_it_notices_a_short_answer_for_one_of_the_countries(jobcache, internet):
    SMARTRECRUITERS.publish(internet, [posting(n, f"Buyer {n}") for n in range(8)])
    internet.pages[f"{smartrecruiters.API}?limit=100&offset=6&country=ch"] = {
        "totalFound": 8,
        "content": [],
    }
    limit(SMARTRECRUITERS, ["CH", "AT"])

    jobcache.read()
    assert jobcache.source()["last_read"] == "partial"
    assert "6 of a stated 8" in jobcache.source()["error"]


def test_it_fetches_no_detail_of_a_job_listed_in_another_country(jobcache, internet):
    SMARTRECRUITERS.publish(internet, [posting(1, "Here"), posting(2, "There", "us")])
    limit(SMARTRECRUITERS, ["CH"])

    jobcache.read()
    assert jobcache.titles() == ["Here"]
    assert len(details(internet)) == 1


def test_it_fetches_a_job_once_to_learn_that_it_is_elsewhere(jobcache, internet, clock):
    job = posting(1, "There", "us")
    SMARTRECRUITERS.publish(internet, [job | {"location": {"country": None}}])
    internet.pages[f"{smartrecruiters.API}/{job['id']}"] = job
    limit(SMARTRECRUITERS, ["CH"])

    for _ in range(3):
        assert jobcache.read().code == 0
        clock.shift(timedelta(days=8))
    assert (jobcache.ads("all"), len(details(internet))) == ([], 1)

    limit(SMARTRECRUITERS, ["CH", "US"])
    jobcache.read()
    assert jobcache.titles() == ["There"]


def test_it_closes_nothing_when_the_filter_changes(jobcache, internet):
    jobs = [posting(n, f"Buyer {n}", "us" if n else "ch") for n in range(5)]
    SMARTRECRUITERS.publish(internet, jobs)
    jobcache.read(SMARTRECRUITERS.url)
    limit(SMARTRECRUITERS, ["CH"])

    for _ in range(3):
        jobcache.read()
    assert "country=ch" in internet.urls[-1]
    assert len(jobcache.ads()) == 5


def test_it_fetches_details_of_new_changed_and_old_jobs_only(jobcache, internet, clock):
    jobs = [posting(1, "Buyer"), posting(2, "Seller")]
    SMARTRECRUITERS.publish(internet, jobs)
    jobcache.read(SMARTRECRUITERS.url)
    SMARTRECRUITERS.publish(internet, [jobs[0], posting(2, "Senior Seller"), posting(3, "Cook")])
    internet.requests.clear()

    jobcache.read()
    assert sorted(url[-1] for url in details(internet)) == ["2", "3"]
    clock.shift(timedelta(days=7, hours=1))
    jobcache("run")
    assert len(details(internet)) == 2 + 3


class TestWindows:
    JOBS = [posting(n, f"Buyer {n}") for n in range(7)]
    NEW = posting(9, "Newcomer") | {"releasedDate": "2027-03-01T12:00:00.000Z"}

    @pytest.fixture(autouse=True)
    def large_board(self, jobcache, internet, clock, monkeypatch):
        monkeypatch.setattr(messages, "JOBS_WORTH_A_WINDOW", 5)
        SMARTRECRUITERS.publish(internet, self.JOBS)
        jobcache.read(SMARTRECRUITERS.url)
        SMARTRECRUITERS.publish(internet, [self.NEW, *self.JOBS[1:]])
        internet.requests.clear()

    def test_it_reads_only_new_jobs_between_full_reads(self, jobcache, internet, clock):
        for _ in range(3):
            clock.shift(timedelta(hours=6))
            assert jobcache("run").code == 0

        assert len(jobcache.ads()) == 8
        assert len(internet.urls) == 3 + 1
        assert (jobcache.source()["last_read"], jobcache.source()["state"]) == ("partial", "ok")
        assert not JobSource.objects.get().presences.exclude(last_seen=None, misses=0).exists()

    def test_it_closes_by_the_full_reads_alone(self, jobcache, clock):
        closed = []
        for _ in range(8):
            clock.shift(timedelta(hours=6))
            jobcache("run")
            closed.append(len(jobcache.ads("closed")))

        assert closed == [0] * 7 + [1]

    def test_it_reads_everything_when_asked_to(self, jobcache, clock):
        clock.shift(timedelta(hours=1))
        jobcache.read()

        assert jobcache.source()["last_read"] == "complete"

from observations.models import Ad, Observation
from runs.models import Task, Trend
from runs.renaming import rename_source
from runs.statistics.rollup import roll_up
from sources.models import Binding, JobSource
from tests.support.factories import BOARD, jobs

NAMELESS = "https://jobs.lever.co/acme"


def companies():
    return [ad.cell("company") for ad in Ad.objects.all()]


def test_it_brings_a_new_name_to_unchanged_ads_without_a_request(jobcache, internet):
    internet.boards[NAMELESS] = jobs(2)
    jobcache.read(NAMELESS)
    roll_up()
    asked = len(internet.requests)
    for name in ("Acme AG", "Acme Holding AG", ""):
        rename_source(JobSource.objects.get(), name, by="test")
        jobcache("run")
        assert companies() == [name or None] * 2
        roll_up()
        [sample] = Trend.objects.get().fill.values()
        assert sample.get("company") == (100 if name else None)
    assert len(internet.requests) == asked


def test_it_leaves_a_company_that_the_ad_states(jobcache, internet):
    internet.boards[BOARD] = jobs(1, company="Tochter GmbH")
    jobcache.read(BOARD)
    rename_source(JobSource.objects.get(), "Acme AG", by="test")
    jobcache("run")
    assert (companies(), Observation.objects.count()) == (["Tochter GmbH"], 1)


def test_it_outdates_only_a_read_that_is_under_way(jobcache, internet):
    internet.boards[NAMELESS] = jobs(1)
    jobcache.read(NAMELESS)
    for state, revision in ((Task.State.DONE, 1), (Task.State.LEASED, 2)):
        Task.objects.filter(kind="discover").update(state=state)
        rename_source(JobSource.objects.get(), state, by="test")
        assert Binding.objects.get().revision == revision

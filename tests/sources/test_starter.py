from urllib.parse import urlsplit

from sources.models import JobSource
from sources.starter import add_starter_list
from tests.scraping.families.examples.personio import SITE, Feed


def test_it_adds_each_employer_once_as_a_bare_domain(jobcache, internet):
    assert jobcache("add", "--starter").code == 0

    sources = list(JobSource.objects.filter(tags__name="starter"))
    assert len({source.name for source in sources}) == len(sources) >= 300
    assert {(s.family_id, urlsplit(s.url).path) for s in sources} == {("page", "")}
    assert add_starter_list(by="tests").counts == {"known": len(sources)}
    assert internet.requests == []


def test_it_leads_from_an_employer_to_its_ads(jobcache, internet):
    add_starter_list(by="tests")
    source = JobSource.objects.earliest("id")
    JobSource.objects.exclude(pk=source.pk).update(paused=True)
    Feed().publish(internet, Feed.jobs)
    internet.pages[source.url] = internet.pages[f"{source.url}/"] = '<a href="/jobs">Karriere</a>'
    internet.pages[f"{source.url}/jobs"] = f'<h1>Offene Stellen</h1><iframe src="{SITE}"></iframe>'

    jobcache("run")
    assert len(jobcache.ads()) == len(Feed.expected)
    assert add_starter_list(by="tests").counts.keys() == {"known"}

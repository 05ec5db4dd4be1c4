from urllib.parse import urlsplit

import pytest

from scraping import adapters
from sources.models import JobSource, OperatorAction
from tests.scraping.families.example import GERMAN
from tests.scraping.families.examples import job_room, jobs_ch
from tests.scraping.families.examples.refline import ad_page
from tests.scraping.families.test_feeds import FEED, item, rss
from tests.support.internet import Reply

AD = jobs_ch.Search.job_forms[0]


def asked_them(internet):
    return [url for url in internet.urls if not url.startswith("https://alpina.example")]


@pytest.mark.parametrize(
    "url", [jobs_ch.Search.url, jobs_ch.Employer.url, job_room.Search.url, "jobup.ch/fr/conseils/x"]
)
def test_it_makes_no_request_for_a_source_that_is_not_permitted(jobcache, internet, url):
    assert jobcache.read(url).code == 1

    assert JobSource.objects.get().error_category == "not_permitted"
    assert "jobcache permit job" in jobcache.source()["error"]
    assert internet.requests == []


@pytest.mark.parametrize("url", [AD, job_room.Search.job_forms[0], "https://alpina.example/go/12"])
def test_it_makes_none_for_an_import_or_a_redirect(jobcache, internet, url):
    internet.pages["https://alpina.example/go/12"] = Reply(status=302, headers={"Location": AD})

    done = jobcache("import", url)
    assert (done.code, asked_them(internet)) == (1, [])
    assert "not_permitted" in done.err


def test_it_makes_none_for_a_link_in_a_feed(jobcache, internet):
    internet.pages[FEED] = rss(item("Koch", AD, "Kurz"))

    jobcache.read(FEED)
    assert (jobcache.titles(), asked_them(internet)) == (["Koch"], [])


def test_it_reads_from_the_permission_until_it_is_revoked(jobcache, internet):
    found = [{"jobAdvertisement": job_room.ad(1, "Polisseur")}]
    internet.pages[f"{job_room.API}/_search"] = found
    jobcache.read(job_room.Search.url, jobs_ch.Search.url)

    done = jobcache("permit", "job-room", "Letter of 3 May")
    assert done.out.splitlines() == ["job-room\tpermitted\tLetter of 3 May", "jobs-ch\toff\t"]
    jobcache("run")
    assert jobcache.titles() == ["Polisseur"]
    assert not [url for url in internet.urls if "jobs.ch" in url]

    jobcache("permit", "job-room", "--revoke")
    internet.requests.clear()
    jobcache.read()
    assert (jobcache.titles(), internet.requests) == (["Polisseur"], [])
    actions = OperatorAction.objects.filter(subject="job-room").order_by("at")
    assert [(action.action, action.detail) for action in actions] == [
        ("permit", {"note": "Letter of 3 May"}),
        ("revoke permission", {}),
    ]


@pytest.mark.parametrize("arguments", [["jobs-ch"], ["jobs-ch", " "], ["lever", "Asked"]])
def test_it_wants_a_restricted_family_and_a_note(jobcache, arguments):
    assert jobcache("permit", *arguments).code == 2
    assert not OperatorAction.objects.exists()


def test_it_reads_a_careers_page_that_also_links_to_a_portal(jobcache, internet):
    site = "https://alpina.example"
    portals = f'<a href="{jobs_ch.Employer.url}">Profil</a><a href="{AD}">Maler/in 80%</a>'
    internet.pages = {
        f"{site}/jobs": f'<h1>Offene Stellen</h1><a href="/jobs/4711">Koch/Köchin</a>{portals}',
        f"{site}/jobs/4711": ad_page("Koch/Köchin", GERMAN * 9),
    }

    jobcache.read(f"{site}/jobs")
    assert (jobcache.titles(), asked_them(internet)) == (["Koch/Köchin"], [])
    assert jobcache.source()["suggestions"] == []


def test_it_has_no_restricted_site_under_another_familys_domain():
    """A task trusts its own family with every address under that family's domains."""
    families = adapters.registry().values()
    restricted = {d: a for a in families if a.needs_permission for d in a.domains}
    assert restricted
    for domain, owner in restricted.items():
        assert [a for a in families if a.domain_of(urlsplit(f"https://{domain}"))] == [owner]

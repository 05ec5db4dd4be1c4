"""Careers pages through the whole pipeline."""

import gzip
from datetime import timedelta
from itertools import count

import httpx
import pytest

from observations.models import Job, ObjectRef
from scraping.fetch.guard import Guard, GuardedTransport
from sources import services
from tests.support.factories import BOARD, FakeJobFactory
from tests.support.internet import Reply
from tests.support.pages import (
    ABOUT,
    AD,
    JOBS,
    PAGE,
    SCRIPT,
    SITE,
    frame,
    greenhouse_widget,
    html,
    job_page,
    json_ld,
    link,
    listing,
    posting,
    publish,
    redirect,
    urlset,
)
from tests.support.product import cell
from tests.support.servers import handler_for, serving

WALL = "<html><title>Einen Moment bitte</title><p>Wir prüfen Ihren Browser.</p></html>"
WIDGET = greenhouse_widget("acme")


def configure(**settings):
    source, _ = services.add_source(PAGE, by="tests")
    services.reconfigure(source, by="tests", **settings)


def test_it_stores_one_ad_for_each_job_whatever_its_links_carry(jobcache, internet):
    jobs = {"/jobs/41": "Koch", "/jobs/41/?utm_source=mail": "Koch", "/jobs/41?gh_src=x": "Koch"}
    publish(internet, jobs | {"/stelle.php?id=7": "Maler", "/stelle.php?id=8": "Maurer"})

    assert jobcache.read(PAGE).code == 0
    assert jobcache.titles() == ["Koch", "Maler", "Maurer"]
    assert len({ad["role_id"] for ad in jobcache.ads()}) == 3


def test_it_keeps_hash_routed_jobs_apart(jobcache, internet):
    paths = ("/app#/job/71", "/app#/job/72", "/jobs/9#apply", "/jobs/9")
    internet.pages[PAGE] = listing(dict.fromkeys(paths, "Koch"))
    for path in paths:
        internet.pages[SITE + path] = job_page("Koch", head='<link rel="canonical" href="/app">')

    jobcache.read(PAGE)
    assert len(jobcache.ads()) == 3


def test_it_is_not_troubled_by_a_link_that_is_no_job(jobcache, internet):
    publish(internet, JOBS | {"/stellen/einblicke": "Einblicke", "/stellen/alt": "Gipser"})
    internet.pages[f"{PAGE}/einblicke"] = job_page("Einblicke", ABOUT)
    del internet.pages[f"{PAGE}/alt"]

    assert (jobcache.read(PAGE).code, jobcache.read().code) == (0, 0)
    assert (jobcache.source()["state"], jobcache.titles()) == ("ok", ["Koch", "Maler"])


def test_it_spends_nothing_on_pages_that_change_only_their_nonces(jobcache, internet, clock):
    nonces = count()

    def salted(page):
        return lambda request: page.replace("<main>", f'<main data-nonce="{next(nonces)}">')

    publish(internet, JOBS)
    internet.pages = {url: salted(page) for url, page in internet.pages.items()}
    jobcache.read(PAGE)
    evidence = list(ObjectRef.objects.values_list("digest", "bundle"))

    internet.requests.clear()
    jobcache.read()
    assert internet.urls == [PAGE]
    clock.shift(timedelta(days=8))
    jobcache.read()
    assert f"{PAGE}/koch" in internet.urls
    assert list(ObjectRef.objects.values_list("digest", "bundle")) == evidence


def test_it_repeats_an_unchanged_pages_jobs_and_boards(jobcache, internet):
    internet.sends_etags = True
    publish(internet, JOBS, after=WIDGET)
    jobcache.read(PAGE)

    jobcache.read()
    source = jobcache.source()
    assert internet.statuses[-1] == 304
    assert (source["last_read"], source["open_ads"], len(source["suggestions"])) == (
        "complete",
        2,
        1,
    )


def test_it_stops_at_the_page_limit_and_is_partial(jobcache, internet):
    publish(internet, {"/stellen/koch": "Koch"}, after=link("?seite=2", "Weiter"))
    publish(internet, {"/stellen/maler": "Maler"}, at=f"{PAGE}?seite=2")
    configure(max_pages=1)

    jobcache.read()
    assert (jobcache.source()["last_read"], jobcache.titles()) == ("partial", ["Koch"])


@pytest.mark.parametrize(
    ("instead", "words"),
    [
        (WALL, "bot check"),
        (html('<h1>Anmelden</h1><input type="password">'), "login"),
        (html("<h1>Seite nicht gefunden</h1>"), "does not exist"),
        (f'<html><body><div id="app"></div>{SCRIPT}</body></html>', "JOBCACHE_BROWSER"),
        (listing({}, ABOUT), "No job links"),
        (Reply({"jobs": []}), "not a web page"),
    ],
    ids=["wall", "login", "soft 404", "shell", "no links", "json"],
)
def test_it_closes_nothing_when_the_listing_is_not_itself(jobcache, internet, instead, words):
    publish(internet, JOBS)
    jobcache.read(PAGE)
    internet.pages[PAGE] = instead

    for _ in range(3):
        jobcache.read()
    assert words in jobcache.source()["error"]
    assert jobcache.titles() == ["Koch", "Maler"]


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (WALL, "open"),
        (Reply("Slow down.", 429), "open"),
        (Reply("Forbidden", 403), "open"),
        (Reply("Oops", 500), "open"),
        (html("<p>Ce poste n’est plus à pourvoir</p>"), "closed"),
        (redirect(PAGE), "closed"),
        (Reply(status=410), "closed"),
    ],
    ids=["wall", "429", "403", "500", "notice", "redirect", "410"],
)
def test_it_closes_an_ad_only_on_its_pages_own_word(jobcache, internet, clock, later, status):
    publish(internet, JOBS)
    jobcache("import", f"{PAGE}/koch")
    [before] = jobcache.ads()
    internet.pages[f"{PAGE}/koch"] = later

    clock.shift(timedelta(days=2))
    jobcache("run")
    [after] = jobcache.ads("all")
    assert (after["status"], after["fields"]) == (status, before["fields"])


def test_it_asks_a_missing_page_once_and_waits_as_long_as_it_is_told(jobcache, internet, clock):
    busy = "https://busy.example/jobs"
    internet.pages[busy] = Reply("Later.", 429, {"Retry-After": "7200"})

    jobcache.read(PAGE, busy)
    clock.shift(timedelta(minutes=110))
    jobcache("run")
    assert (internet.urls.count(PAGE), internet.urls.count(busy)) == (1, 1)
    clock.shift(timedelta(minutes=20))
    jobcache("run")
    assert internet.urls.count(busy) == 2


def test_it_obeys_wildcards_in_robots_txt(jobcache, internet):
    internet.pages[f"{SITE}/robots.txt"] = "User-agent: *\nDisallow: /*/intern$"
    publish(internet, {"/jobs/3": "Koch", "/jobs/4/intern": "Maler"})

    jobcache.read(PAGE)
    assert jobcache.titles() == ["Koch"]
    assert f"{SITE}/jobs/4/intern" not in internet.urls
    assert all(
        request.headers["User-Agent"].startswith("JobCache") for request in internet.requests
    )


def test_it_gives_one_ad_to_a_job_that_is_imported_by_its_canonical_url(jobcache, internet, api):
    head = '<link rel="canonical" href="/jobs/4412/koch">'
    internet.pages[PAGE] = listing({"/jobs/4412/koch?in_frame=1": "Koch"})
    internet.pages[f"{SITE}/jobs/4412/koch"] = job_page("Koch", head=head)

    jobcache("import", f"{SITE}/jobs/4412/koch")
    jobcache.read(PAGE)
    jobcache.read()
    assert (jobcache.titles("all"), jobcache.source()["open_ads"]) == (["Koch"], 1)
    assert api("lookup", url=f"{SITE}/jobs/4412/koch?in_frame=1").status_code == 200


@pytest.mark.parametrize("canonical", ["/stellen", "/stellen/detail", "/stellen/inserat.php"])
def test_it_does_not_trust_a_canonical_url_that_all_jobs_share(jobcache, internet, canonical):
    jobs = {f"{canonical}?name={title}": title for title in ("Koch 80%", "Maler 80%")}
    jobs = {url.replace(" 80%", ""): title for url, title in jobs.items()}
    internet.pages[f"{SITE}/karriere"] = listing(jobs)
    for url, title in jobs.items():
        internet.pages[SITE + url] = job_page(
            title, head=f'<link rel="canonical" href="{canonical}">'
        )

    jobcache.read(f"{SITE}/karriere")
    assert jobcache.titles() == ["Koch 80%", "Maler 80%"]


@pytest.mark.parametrize("listing_has_the_widget", [True, False])
def test_it_reads_a_wrapped_ats_job_through_the_api(
    jobcache, internet, api, listing_has_the_widget
):
    internet.boards[BOARD] = [FakeJobFactory(id=5501, title="Koch")]
    wrapped = f"{SITE}/careers?gh_jid=5501"
    internet.pages[PAGE] = listing({wrapped: "Koch"}, WIDGET * listing_has_the_widget)
    internet.pages[wrapped] = html(f'<div id="grnhse_app"></div>{WIDGET}')

    jobcache.read(PAGE, BOARD)
    [ad] = jobcache.ads("all")
    assert ad["fields"]["title"]["evidence"][0]["method"] == "api"
    for url in (wrapped, f"{BOARD}/jobs/5501", "https://boards.greenhouse.io/acme/jobs/5501"):
        assert api("lookup", url=url).json()["role_id"] == ad["role_id"]


def test_it_gives_a_partners_job_its_own_employer(jobcache, internet):
    internet.boards[BOARD] = [FakeJobFactory(id=5501, company="Partner SA")]
    internet.pages[PAGE] = listing({f"{BOARD}/jobs/5501": "Koch"})
    configure(config={"company": "Talwerk AG"})

    jobcache.read()
    assert [cell(ad, "company") for ad in jobcache.ads()] == ["Partner SA"]


def test_it_does_not_publish_a_job_that_its_ats_keeps_unlisted(jobcache, internet):
    job = FakeJobFactory()
    secret = {"id": job.uuid, "title": "Koch", "descriptionHtml": AD, "isListed": False}
    internet.pages["https://api.ashbyhq.com/posting-api/job-board/acme"] = {"jobs": [secret]}
    wrapped = f"{SITE}/careers?ashby_jid={job.uuid}"
    embed = '<script src="https://jobs.ashbyhq.com/acme/embed"></script>'
    internet.pages[PAGE] = listing({wrapped: "Koch"})
    internet.pages[wrapped] = job_page("Koch", AD + embed, json_ld(posting("Koch")))

    jobcache.read(PAGE)
    assert jobcache.ads("all") == []


def test_it_reads_an_ad_in_a_frame(jobcache, internet):
    internet.pages[f"{PAGE}/koch"] = html(frame("/embed/7"), head=SCRIPT)
    internet.pages[f"{SITE}/embed/7"] = job_page("Koch")

    jobcache("import", f"{PAGE}/koch")
    assert jobcache.titles() == ["Koch"]


def test_it_reads_changes_and_closes_ads_that_stand_on_the_page_itself(jobcache, internet):
    def page(*titles, text=AD):
        ads = (f"<details><summary>{title}</summary>{text}</details>" for title in titles)
        return listing({}, "".join(ads))

    internet.pages[PAGE] = page("Koch 80%", "Maler/in")
    jobcache.read(PAGE)
    assert jobcache.titles() == ["Koch 80%", "Maler/in"]
    assert not any("Maler" in cell(ad, "description") for ad in jobcache.ads())

    internet.pages[PAGE] = page("Maler/in", text=f"{AD}<p>Neu mit Dienstwagen.</p>")
    jobcache.read()
    jobcache.read()
    [ad] = jobcache.ads()
    assert cell(ad, "description").endswith("Dienstwagen.")


def test_it_adds_the_site_maps_jobs_to_the_pages(jobcache, internet):
    publish(internet, JOBS)
    internet.pages[f"{SITE}/robots.txt"] = f"Sitemap: {SITE}/maps/all.xml.gz"
    paths = ("/stellen/koch", "/stellen/auditor-iso-27001", "/produkte/saege", "/stellen/alt")
    mapped = urlset(*(SITE + path for path in paths))
    internet.pages[f"{SITE}/maps/all.xml.gz"] = gzip.compress(mapped.encode())
    internet.pages[f"{PAGE}/auditor-iso-27001"] = job_page("Auditor für ISO 27001")
    configure(config={"use_sitemap": True})

    assert jobcache.read().code == 0
    assert jobcache.titles() == ["Auditor für ISO 27001", "Koch", "Maler"]
    assert (jobcache.source()["last_read"], jobcache.source()["error"]) == ("partial", None)
    assert f"{SITE}/produkte/saege" not in internet.urls


@pytest.mark.parametrize("config", [{"selector": "a[["}, {"allowed_hosts": "jobs.example"}])
def test_it_names_a_setting_that_is_wrong(jobcache, internet, config):
    source, _ = services.add_source(PAGE, by="tests")
    source.binding.config = config
    source.binding.save()

    assert jobcache.read().code == 1
    assert next(iter(config)) in jobcache.source()["error"]


def test_it_refuses_a_private_address_that_a_page_leads_to(jobcache, internet, monkeypatch):
    """The careers page is made up. The address that it names is this test's own server."""
    asked = []
    with serving(
        handler_for(lambda request: asked.append(request) or Reply(job_page("Koch")))
    ) as own:
        providers, guarded = internet.providers(), GuardedTransport(Guard(()))
        made_up = providers.transport
        providers.transport = httpx.MockTransport(
            lambda r: (guarded if r.url.host == "127.0.0.1" else made_up).handle_request(r)
        )
        monkeypatch.setattr(internet, "providers", lambda: providers)
        internet.pages[PAGE] = listing({f"{own}/jobs/1": "Koch", "/jobs/2": "Maler"})
        internet.pages[f"{SITE}/jobs/2"] = redirect(f"{own}/jobs/2")
        configure(config={"allowed_hosts": ["127.0.0.1"]})

        jobcache.read()
    assert (asked, jobcache.ads()) == ([], [])
    assert list(Job.objects.values_list("error_category", flat=True)) == ["not_permitted"] * 2

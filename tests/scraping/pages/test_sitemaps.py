import gzip
from datetime import timedelta

import pytest

from scraping.contract.errors import ScrapeError
from scraping.pages.sitemaps import MAX_BYTES, read_map
from scraping.pages.sites import Employer
from tests.scraping.families.example import FRENCH
from tests.support.pages import AD, SITE, job_page, response, urlset

MAP = f"{SITE}/sitemap.xml"
JOB = f"{SITE}/stellen/koch"


def read(body, url=MAP):
    return read_map(response(body, url), Employer([SITE]), near=url)


def urls(body, url=MAP):
    return [item["url"] for item in read(body, url).items]


@pytest.mark.parametrize(
    "body",
    [
        urlset(JOB, namespace="https://www.sitemaps.org/schemas/sitemap/0.9"),
        urlset(f"<loc>\n <![CDATA[{JOB}]]>\n</loc>"),
        "\ufeff\n<?xml version='1.0'?>" + urlset(JOB),
        f"<?xml version='1.0' encoding='UTF-16'?>{urlset(JOB)}".encode("utf-16"),
        gzip.compress(urlset(JOB).encode()),
        f"\ufeff{SITE}/\r\n{JOB}\r\n\r\n",
        urlset("<loc></loc>", "ftp://x", "https://other.example/jobs/1", f"{SITE}/news/2026", JOB),
    ],
)
def test_it_reads_a_map_in_any_form(body):
    assert urls(body) == [JOB]


@pytest.mark.parametrize(
    "body",
    [b"", urlset(JOB)[:-20], "<html><body>Hallo</body></html>", b"\x1f\x8bxx"],
)
def test_it_refuses_what_is_no_whole_map(body):
    with pytest.raises(ScrapeError, match="site map"):
        read(body)


def test_it_refuses_a_map_that_unpacks_past_the_limit():
    with pytest.raises(ScrapeError, match="over 50 MB"):
        read(gzip.compress(b" " * (MAX_BYTES + 9), compresslevel=1))


def test_it_reads_only_the_job_maps_of_an_index_and_all_that_they_hold():
    names = ("post-sitemap.xml", "job-sitemap.xml", "product-sitemap.xml")
    index = "".join(f"<sitemap><loc>{SITE}/{name}</loc></sitemap>" for name in names)
    [chosen] = read(f"<sitemapindex>{index}</sitemapindex>").next
    assert urls(urlset(f"{SITE}/gute-seele"), chosen.url) == [f"{SITE}/gute-seele"]
    assert urls(urlset(f"{SITE}/gute-seele")) == []


def test_it_gives_a_jobs_translations_one_role(jobcache, internet, api):
    pages = {"de": f"{SITE}/de/stellen/koch", "fr": f"{SITE}/fr/emplois/cuisinier"}
    twins = "".join(f'<x:link hreflang="{code}" href="{url}"/>' for code, url in pages.items())
    head = twins.replace("x:link", 'link rel="alternate"')
    internet.pages[MAP] = urlset(*(f"<loc>{url}</loc>{twins}" for url in pages.values()))
    internet.pages[pages["de"]] = job_page("Koch", AD, head)
    internet.pages[pages["fr"]] = job_page("Cuisinier", f"<h2>Missions</h2><p>{FRENCH}</p>", head)

    jobcache.read(MAP)
    ads = api("lookup", url=pages["fr"]).json()["ads"]
    assert {ad["language"]: ad["url"] for ad in ads} == pages
    assert len(jobcache.ads()) == 2


def test_it_sees_edits_by_their_date_and_closes_a_job_by_its_page(jobcache, internet, clock):
    def publish(day, title):
        internet.pages[MAP] = urlset(f"<loc>{JOB}</loc><lastmod>2027-03-0{day}</lastmod>")
        internet.pages[JOB] = job_page(title)

    publish(1, "Koch")
    jobcache.read(MAP)
    publish(2, "Chefkoch")
    jobcache.read()
    assert jobcache.titles() == ["Chefkoch"]

    del internet.pages[JOB]
    clock.shift(timedelta(days=2))
    jobcache("run")
    assert jobcache.titles("closed") == ["Chefkoch"]

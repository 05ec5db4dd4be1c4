import pytest

from scraping import adapters
from tests.scraping.families.example import ENGLISH, GERMAN
from tests.scraping.families.examples.refline import ad_page
from tests.support.internet import Reply
from tests.support.product import cell

SITE = "https://alpina.example"
FEED = f"{SITE}/jobs.rss"


def rss(*items):
    return f"<rss><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def item(title, link, text=GERMAN * 9, more=""):
    return f"<title>{title}</title><link>{link}</link><description>{text}</description>{more}"


@pytest.mark.parametrize(
    ("path", "family"),
    [
        *((path, "rss") for path in ("/a.rss?x=1", "/a.ATOM", "/feed/", "/rss.xml", "/?feed=jobs")),
        *((path, "page") for path in ("/feedback", "/animal-feed", "/rss/about")),
    ],
)
def test_it_knows_a_feed_by_its_url(path, family):
    assert adapters.board_for(SITE + path).family == family


def test_it_reads_the_page_behind_a_teaser_and_keeps_the_teasers_facts(jobcache, internet):
    def publish(place):
        teaser = item("Gardener", "/j/1", GERMAN + " …", f"<location>{place}</location>")
        internet.pages = {FEED: rss(teaser), f"{SITE}/j/1": ad_page("Gardener", ENGLISH * 9)}

    publish("Aarau")
    jobcache.read(FEED)
    [ad] = jobcache.ads()
    assert (ad["language"], cell(ad, "description")) == ("en", ENGLISH * 9)
    assert cell(ad, "locations")[0]["city"] == "Aarau"

    publish("Zofingen")
    jobcache.read()
    [ad] = jobcache.ads()
    assert (cell(ad, "locations")[0]["city"], cell(ad, "description")) == ("Zofingen", ENGLISH * 9)


def test_it_closes_a_teaser_only_when_its_page_stays_gone(jobcache, internet, clock):
    internet.pages[FEED] = rss(item("Gärtner", "/j/1", GERMAN))

    jobcache.read(FEED)
    assert jobcache.titles() == ["Gärtner"]
    clock.shift(600)
    jobcache("run")
    assert jobcache.titles("closed") == ["Gärtner"]


def test_it_tells_items_apart_that_share_a_link(jobcache, internet):
    items = [
        item(t, "/jobs", more=f'<guid isPermaLink="false">{t}</guid>') for t in ("Koch", "Maler")
    ]
    internet.pages[FEED] = rss(*items)

    jobcache.read(FEED)
    assert jobcache.titles() == ["Koch", "Maler"]


@pytest.mark.parametrize(
    "body",
    [
        b'<?xml version="1.0" encoding="ISO-8859-1"?>'
        + rss(item("Gärtner", "/j/1")).encode("latin-1"),
        b"\xef\xbb\xbf\n" + rss(item("G&auml;rtner\x0b", "/j/1?a=1&b=2")).encode(),
        f'<rdf:RDF xmlns:rdf="urn:r" xmlns="urn:1"><channel/>'
        f"<item>{item('Gärtner', '/j/1')}</item></rdf:RDF>",
        {"items": [{"title": "Gärtner", "url": "/j/1", "content_text": GERMAN * 9}]},
    ],
    ids=["Latin-1", "ill-formed", "RSS 1.0", "JSON Feed"],
)
def test_it_reads_feeds_as_sites_write_them(jobcache, internet, body):
    internet.pages[FEED] = Reply(body)

    jobcache.read(FEED)
    assert jobcache.titles() == ["Gärtner"]


def test_it_does_not_read_a_file_that_a_feed_names_as_an_entity(jobcache, internet, tmp_path):
    (file := tmp_path / "private.txt").write_text("hush")
    doctype = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{file.as_uri()}">]>'
    internet.pages[FEED] = doctype + rss(item("Koch", "/j/1", GERMAN * 9 + "&e;"))

    jobcache.read(FEED)
    assert jobcache.titles() == ["Koch"]
    assert "hush" not in jobcache("export").out


def test_it_fails_on_a_feed_that_is_cut_short(jobcache, internet):
    internet.pages[FEED] = rss(item("Koch", "/j/1"))[:-30]

    jobcache.read(FEED)
    assert jobcache.source()["last_read"] == "failed"


def test_it_reads_a_page_that_turns_out_to_be_a_feed(jobcache, internet):
    internet.pages[f"{SITE}/export.php"] = rss(item("Koch", "/j/1"))

    assert jobcache.read(f"{SITE}/export.php").code == 0
    assert (jobcache.titles(), jobcache.source()["family"]) == (["Koch"], "rss")

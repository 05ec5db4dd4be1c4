import shutil

import pytest
from lxml import html

from config.templatetags.cells import cell_text
from observations.models import Ad
from observations.views.diffs import diff
from tests.support.factories import BOARD, FRENCH, GERMAN, jobs


def page_of(client, path):
    return html.fromstring(client.get(path).text)


def test_it_shows_what_changed_and_why_an_ad_closed(console, jobcache, internet):
    [job] = internet.boards[BOARD] = jobs(1, title="Koch in Bern")
    jobcache.read(BOARD)
    job.title = "Chefkoch in Bern"
    jobcache.read()
    internet.boards[BOARD] = []
    jobcache.read()
    jobcache.read()
    page = page_of(console, f"/ads/{Ad.objects.get().pk}/")
    title = page.xpath("//*[@id='timeline']//dd")[0]
    assert (title.xpath(".//del/text()"), title.xpath(".//ins/text()")) == (["Koch"], ["Chefkoch"])
    assert page.xpath("//*[@id='timeline']//strong/text()") == ["Closed", "Changed", "Opened"]
    assert "missed it in complete reads" in page.text_content()
    assert "Chefkoch" in console.get("/ads/?status=closed").text
    assert "Chefkoch" not in console.get("/ads/").text


def test_it_links_the_other_languages_and_finds_them_by_address(console, jobcache, internet):
    versions = {
        "de": {"title": "Köchin", "description": GERMAN},
        "fr": {"title": "Cuisinière", "description": FRENCH},
    }
    internet.boards["https://acme.recruitee.com"] = jobs(1, translations=versions)
    jobcache.read("acme.recruitee.com")
    german, french = Ad.objects.order_by("language")
    link = f"//a[@href='/ads/{french.pk}/']/text()"
    assert page_of(console, f"/ads/{german.pk}/").xpath(link) == ["Cuisinière"]
    for asked in (german.url, german.pk, german.job.role_id):
        assert page_of(console, f"/ads/?find={asked}").xpath(link) == ["Cuisinière"]
    assert "No ad has that address" in console.get("/ads/?find=%00 x").text


def test_it_says_when_evidence_is_lost(console, jobcache, internet, tmp_path):
    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    [link] = page_of(console, f"/ads/{Ad.objects.get().pk}/").xpath("//tr[@id='title']//a/@href")
    assert "absolute_url" in console.get(link).text
    shutil.rmtree(tmp_path / "evidence")
    assert "no longer stored" in console.get(link).text


def test_it_marks_only_the_words_that_differ():
    assert diff("Same\nPay is 80\nSame too", "Same\nPay is 90\nSame too") == [
        ("same", "…\n"),
        ("same", "Pay is"),
        ("old", " 80"),
        ("new", " 90"),
        ("same", "\n"),
        ("same", "…\n"),
    ]


def test_it_keeps_a_word_that_is_no_longer_the_first():
    assert diff("Koch", "Junior Koch") == [("new", "Junior"), ("same", " Koch"), ("same", "\n")]


def test_it_shows_a_huge_text_as_replaced_whole():
    old, new = "a b\n" * 20_000, "b a\n" * 20_000
    assert [kind for kind, _ in diff(old, new)] == ["old", "new", "same"]


@pytest.mark.parametrize(
    ("name", "cell", "text"),
    [
        ("salary", {"min": 17.4, "max": 17.4, "currency": "EUR"}, "17.40 EUR"),
        ("salary", {"max": 90_000, "period": "year"}, "up to 90,000 per year"),
        ("experience", {"min_years": 0}, "from 0 years"),
        ("locations", [{"city": "Thun", "canton": "BE"}, {"name": "Remote"}], "Thun, BE; Remote"),
    ],
)
def test_it_writes_cells_as_stated(name, cell, text):
    assert cell_text(cell, name) == text


def test_it_writes_a_moment_in_local_time():
    assert cell_text("2026-09-13T22:00:00Z", "posted_at") == "2026-09-14 00:00"

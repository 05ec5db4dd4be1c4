"""Rules over the whole registry, so that a new table cannot be added without a useful list."""

import re

import pytest
from django.contrib import admin
from django.utils import timezone
from lxml import html
from playwright.sync_api import expect

from config.admin.base import OneRowAdmin
from config.admin.lists import BoundedList
from observations.models import Ad, Chunk, Job, Observation
from runs.models import Run, ScrapeEvent
from sources.models import JobSource
from tests.support.crowd import add_crowd, console_pages, narrowed_lists

FOCUSED = "(e => e === document.body ? '' : e.ariaLabel || e.innerText)(document.activeElement)"
NOTHING_TO_FILTER = {Chunk}  # a hash and a vector
ATTEMPTS, ADS = "/admin/runs/scrapeevent/", "/admin/observations/ad/"


@pytest.fixture
def root(store, operator, client):
    add_crowd(sources=4, ads_each=10)
    client.force_login(operator)
    return client


def listed(client, path, **parameters):
    return list(client.get(path, parameters or None).context["cl"].result_list)


def test_it_gives_every_table_columns_a_search_and_a_filter():
    admin.autodiscover()
    lacking = [
        f"{model.__name__} lacks {what}"
        for model, table in admin.site._registry.items()
        for what, is_there in {
            "list_display": len(table.list_display) > 1,
            "search_fields": table.search_fields,
            "list_filter": table.list_filter or model in NOTHING_TO_FILTER,
        }.items()
        if not (is_there or isinstance(table, OneRowAdmin))
    ]
    assert lacking == []


def test_it_answers_every_filter_and_search(root):
    paths = narrowed_lists(root)
    assert len(paths) > 150
    for name, path in paths.items():
        assert root.get(path).status_code == 200, name


@pytest.mark.parametrize("text", ["\x00", "9" * 30, '"', "%", "a " * 400])
def test_it_takes_odd_text_for_a_search(root, text):
    for path in (ADS, ATTEMPTS, "/admin/observations/chunk/", "/admin/runs/outage/"):
        for name in ("q", "source"):
            assert root.get(path, {name: text}).status_code in (200, 302), (path, name)


def test_it_leads_from_a_table_of_one_row_to_that_row(root):
    assert "Summed up" in root.get("/admin/runs/rollup/", follow=True).text


def test_it_shows_no_raw_json(root):
    Run.objects.update(tally={"new": 1200})
    assert "new: 1,200" in root.get("/admin/runs/run/").text
    for name, path in console_pages().items():
        if name.startswith("admin:") and "binding row" not in name:  # which is a form
            text = html.fromstring(root.get(path).text).get_element_by_id("content").text_content()
            assert not re.search(r"""[{\[]\s*["']\w|\bNone\b|<memory|\bb'""", text), name


def test_it_heads_a_page_with_its_name(root):
    source, row = JobSource.objects.get(name="Firm 1"), Observation.objects.first()
    for path, name in {
        f"/sources/{source.pk}/": "Firm 1",
        f"/admin/observations/observation/{row.pk}/change/": f"{row.ad_id[:11]}… opened",
    }.items():
        heading = html.fromstring(root.get(path).text).find(".//h1")
        assert heading.text_content().strip().endswith(name)


def test_it_finds_ads_by_their_words_open_or_closed(root):
    assert len(listed(root, ADS)) == 36
    assert len(listed(root, ADS, q="werkstatt")) == 40
    assert len(listed(root, ADS, q="werkstatt", status="closed", source="firm 2")) == 1
    assert listed(root, ADS, q="xylophon") == []


def test_it_finds_rows_by_a_source_and_else_by_their_text(root):
    source = JobSource.objects.get(name="Firm 1")
    for parameters in ({"q": "firm 1"}, {"source": source.url}, {"source": source.pk}):
        assert {row.source for row in listed(root, ATTEMPTS, **parameters)} == {source}
    assert listed(root, ATTEMPTS, source="nobody") == []
    ScrapeEvent.objects.filter(source=source).update(error="A bad certificate")
    assert len(listed(root, ATTEMPTS, q="certificate")) == 4


def test_it_says_when_it_has_not_looked_through_all(root, monkeypatch):
    monkeypatch.setattr(BoundedList, "reach", 5)
    path, oldest = "/admin/observations/observation/", Observation.objects.earliest("pk")
    Observation.objects.filter(pk=oldest.pk).update(cause="replay")
    page = root.get(path, {"cause__exact": "replay"})
    assert not page.context["cl"].result_list
    [whole] = html.fromstring(page.text).xpath("//a[. = 'Look through all']/@href")
    assert listed(root, path + whole) == [oldest]
    assert listed(root, path, cause__exact="replay", q=oldest.ad_id) == [oldest]
    assert "Look through all" not in root.get(path).text


def test_it_lists_every_failing_job_however_many_others_there_are(root, monkeypatch):
    monkeypatch.setattr(BoundedList, "reach", 1)
    Job.objects.filter(ads__status="closed").update(error_category="timeout")
    for parameters in ({"state": "failing"}, {"error": "timeout"}):
        assert len(listed(root, "/admin/observations/job/", **parameters)) == 4


def test_it_finds_a_day_by_its_date(root):
    today = timezone.localdate()
    assert [row.day for row in listed(root, "/admin/runs/daytotal/", q=str(today))] == [today]


def test_it_shows_history_whose_source_was_deleted(root):
    row = Observation.objects.filter(ad=Ad.objects.first()).get()
    Observation.objects.update(source=10**6)
    assert "Deleted" in root.get(f"/admin/observations/observation/{row.pk}/change/").text


def test_it_filters_and_acts_by_keyboard(tab):
    add_crowd(sources=4, ads_each=1)
    tab.open(ATTEMPTS)
    tab_to(tab, "Filters").press("Enter")
    expect(tab.get_by_label("By source")).to_be_focused()
    tab.keyboard.type("firm 2\n")
    expect(tab.locator("#result_list tbody tr")).to_have_count(4)
    tab.open("/admin/sources/jobsource/")
    tab_to(tab, "Select record").press("Space")
    tab_to(tab, "Select action").type("Pause")
    tab_to(tab, "Run$").press("Enter")
    tab.get_by_text("Paused 1 source").wait_for()


def tab_to(tab, name):
    for _ in range(80):
        tab.keyboard.press("Tab")
        if re.search(name, tab.evaluate(FOCUSED).strip()):
            return tab.keyboard
    raise AssertionError(f"No key leads to {name}")

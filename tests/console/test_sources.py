from datetime import timedelta
from pathlib import Path

import pytest
from lxml import html

from observations.models import Ad, Job
from runs import planner
from runs.statistics.rollup import roll_up
from scraping.contract.errors import Category
from scraping.urls import BadURL
from sources import services
from sources.advice import ADVICE
from sources.models import Binding, JobSource, OperatorAction, Suggestion
from sources.pasted import address_of
from tests.support.factories import BOARD, GERMAN, jobs

CAREERS = "https://acme.example/karriere"
WITH_DETAILS = "https://jobs.smartrecruiters.com/acme"


def added(*urls):
    return [services.add_source(url, by="test")[0] for url in urls]


def listed(client, query=""):
    page = html.fromstring(client.get(f"/sources/?{query}").text)
    return page.xpath("//td[@class='jc-who']/a[@class='jc-name']/text()")


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("acme.ch", "acme.ch"),
        ("jobs.ashbyhq.com/Acme Labs", "jobs.ashbyhq.com/Acme Labs"),
        ("javascript:alert(1)", "javascript:alert(1)"),  # to be refused, not searched for
        (" Koch  Bern ", "search:Koch Bern"),
        ("Koch", "search:Koch"),
        ("Node.js Zürich", "search:Node.js Zürich"),
        ("UX/UI Designerin", "search:UX/UI Designerin"),
        ("search: Koch", "search: Koch"),
    ],
)
def test_it_tells_an_address_from_a_search(typed, address):
    assert address_of(typed) == address


def test_it_sends_several_addresses_to_the_import():
    with pytest.raises(BadURL, match="Import"):
        address_of("acme.ch https://jobs.lever.co/acme")


def test_it_adds_words_as_a_search_and_a_known_source_once(console):
    for typed in ("Koch Bern", "koch  bern", "ftp://acme.ch"):
        page = console.post("/sources/add/", {"url": typed}).text
    assert "is not an http or https URL" in page
    assert JobSource.objects.values_list("family", "key").get() == ("search", "koch bern")


def test_it_explains_every_error_here_and_in_the_manual():
    manual = Path(__file__).parents[2].joinpath("docs/troubleshooting.md").read_text()
    for category in Category:
        meaning, remedy = ADVICE[category]
        assert f"| `{category}` | {meaning} | {remedy} |" in manual


def test_it_lists_failing_sources_first_with_what_to_do(console, jobcache, internet):
    internet.boards[BOARD] = jobs(1)
    jobcache.read(f"{BOARD}-typo", BOARD)
    assert [name.rpartition("/")[2] for name in listed(console)] == ["acme-typo", "acme"]
    assert "Check its spelling." in console.get("/sources/").text


def test_it_filters_and_searches(console):
    board, page = added(BOARD, CAREERS)
    services.rename(board, "Ärztehaus", by="test")
    services.tag(board, ["health"], by="test")
    services.pause(board, by="test")
    Suggestion.objects.create(source=page, family_id="lever", key="a", url="https://x.example")
    for query in ("q=ärzte", "q=HEALTH acme", "tag=health", "state=paused", "family=greenhouse"):
        assert listed(console, query) == ["Ärztehaus"], query
    assert listed(console, "state=suggested&page=x") == ["acme.example/karriere"]
    for query in ("state=odd", "q=%00", "error=timeout", f"page={'9' * 30}"):
        assert listed(console, query) == [], query
    assert console.get("/sources/export.txt?tag=health").text.split() == [BOARD]


def test_it_acts_on_nothing_when_a_filter_makes_no_sense(act):
    added(BOARD)
    assert "No source is selected" in act("pause", query="everything=on&state=odd")


def test_it_counts_jobs_that_wait_for_details(console, jobcache, internet):
    internet.boards[WITH_DETAILS] = jobs(3)
    jobcache.read(WITH_DETAILS)
    path = f"/sources/{JobSource.objects.get().pk}/"
    assert "0 waiting for details" in console.get(path).text
    Job.objects.update(detail_fingerprint="")
    assert "3 waiting for details" in console.get(path).text


def test_it_edits_many_sources_and_keeps_what_was_not_touched(act):
    board, page, other = added(BOARD, CAREERS, "https://other.example")
    services.reconfigure(other, by="test", max_pages=9, config={"company": "Other"})
    assert "not valid CSS" in act("edit", board, page, other, selector="a[", freshness=6)
    assert "ISO codes" in act("edit", board, page, other, countries="XX", freshness=6)
    assert act("edit", board, page, other, selector="ul a", freshness=12) == "Saved 3 sources."
    assert list(Binding.objects.order_by("pk").values_list("config", "max_pages")) == [
        ({}, None),
        ({"selector": "ul a"}, None),
        ({"company": "Other", "selector": "ul a"}, 9),
    ]
    assert {binding.freshness for binding in Binding.objects.all()} == {timedelta(hours=12)}


def test_it_switches_the_family_of_many_and_back(act):
    sources = added(CAREERS, "https://other.example/jobs")
    assert act("switch", *sources, family="sitemap") == "Switched 2 sources."
    assert set(JobSource.objects.values_list("family", flat=True)) == {"sitemap"}
    assert act("switch_back", *sources) == "Switched back 2 sources."
    assert set(JobSource.objects.values_list("family", "paused")) == {("page", False)}


def test_it_accepts_in_bulk_only_where_there_is_one_board(act):
    one, two = added(CAREERS, "https://other.example")
    for source, key in ((one, "a"), (two, "b"), (two, "c")):
        source.suggestions.create(family_id="lever", key=key, url=f"https://jobs.lever.co/{key}")
    assert act("accept", one, two).startswith("Switched 1 source. Left out 1")
    assert act("dismiss", two) == "Dismissed the boards of 1 source."
    assert not Suggestion.objects.filter(dismissed=False).exists()


def test_it_confirms_a_held_drop(act, console, jobcache, internet):
    internet.boards[BOARD] = jobs(12)
    jobcache.read(BOARD)
    del internet.boards[BOARD][1:]
    jobcache.read()
    assert "Most of its jobs vanished" in console.get("/sources/").text
    act("confirm_drop", JobSource.objects.get())
    assert "The drop is confirmed" in console.get("/sources/").text
    jobcache("run")
    assert len(jobcache.ads()) == 1
    assert OperatorAction.objects.get(action="confirm drop").user == console.user


def test_it_keeps_and_checks_the_ads_of_a_deleted_source(clock, act, jobcache, internet):
    internet.boards[BOARD] = jobs(2)
    jobcache.read(BOARD)
    source = JobSource.objects.get()
    assert "The selection has changed" in act("delete", source, count=2)
    assert act("delete", source, count=1) == "Deleted 1 source."
    assert OperatorAction.objects.get(action="delete").subject == BOARD
    assert len(jobcache.ads()) == 2
    internet.boards[BOARD].pop()
    clock.shift(timedelta(days=1))
    jobcache("run")
    assert sorted(Ad.objects.values_list("close_reason", flat=True)) == ["", "gone"]


def test_it_plans_again_what_a_deleted_source_had_queued(clock, act, jobcache, internet):
    internet.boards[WITH_DETAILS] = jobs(2)
    jobcache.read(WITH_DETAILS)
    clock.shift(timedelta(days=8))
    planner.plan()
    act("delete", JobSource.objects.get(), count=1)
    assert Job.objects.filter(check_at__isnull=False).count() == 2


def test_it_warns_of_a_collapsed_field_and_shows_costs(clock, console, jobcache, internet):
    internet.boards[BOARD] = jobs(5, text=f"{GERMAN}<p>Pensum 80%</p>")
    jobcache.read(BOARD)
    roll_up()
    clock.shift(timedelta(days=1))
    for job in internet.boards[BOARD]:
        job.text = GERMAN
    jobcache.read()
    roll_up()
    page = console.get(f"/sources/{JobSource.objects.get().pk}/").text
    assert "0.20 requests" in page
    for text in (page, console.get("/sources/").text):
        assert "Workload fell from 100% to 0%" in text


def test_it_offers_the_starter_list_to_an_empty_console(console):
    assert "/sources/starter/" in console.get("/sources/").text
    assert "would be added" in console.get("/sources/starter/").text
    assert not JobSource.objects.exists()
    console.post("/sources/starter/")
    assert len(listed(console, "tag=starter")) > 10


def test_it_heads_an_admin_page_with_local_time_and_an_address_as_it_is(console):
    source, _ = services.add_source(BOARD, by="test")
    read = source.reads.create(started_at="2026-07-01T10:00:00Z")
    assert f">{BOARD}</span>" in console.get(f"/admin/sources/jobsource/{source.pk}/change/").text
    assert "2026-07-01 12:00" in console.get(f"/admin/observations/read/{read.pk}/change/").text

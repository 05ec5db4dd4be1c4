from datetime import timedelta

from playwright.sync_api import expect

from runs.models import Alert, Control, ScrapeEvent
from runs.previews import ask_for_preview
from runs.statistics.rollup import roll_up
from sources.models import Binding, Family, OperatorAction
from sources.services import board_of
from tests.support.factories import BOARD, jobs


def test_it_shows_totals_errors_and_an_overloaded_host(console, jobcache, internet, settings):
    internet.boards[BOARD] = jobs(3)
    jobcache.read(BOARD, f"{BOARD}-typo")
    Binding.objects.update(freshness=timedelta(minutes=1))
    settings.HOST_SPACING = 60
    roll_up()
    page = console.get("/overview/").text
    for text in ("3 new and 0 closed today", "1 of 2 active", "Missing board", "cannot keep up"):
        assert text in page


def test_it_stops_and_starts_everything(tab, jobcache, internet):
    jobcache("add", BOARD)
    tab.open("/overview/")
    tab.get_by_role("button", name="Stop everything").click()
    expect(tab.get_by_text("Everything is stopped.")).to_be_visible()
    jobcache("run")
    assert internet.requests == []
    tab.open("/sources/")
    tab.get_by_role("button", name="Start again").click()
    expect(tab.get_by_text("Everything is stopped.")).to_be_hidden()
    jobcache("run")
    assert len(internet.requests) == 1


def test_it_keeps_a_quota_when_a_stop_is_lifted(console):
    form = {"scope": "host", "name": "Jobs.Lever.co", "stopped": "on", "daily_requests": 5}
    console.post("/overview/control/", form)
    flip = "/overview/control/flip/?scope=host&name=lever.co&to="
    console.post(f"{flip}start")
    assert Control.objects.values_list("stopped", "daily_requests").get() == (False, 5)
    console.post(f"{flip}remove")
    assert not Control.objects.exists()
    assert OperatorAction.objects.count() == 3


def test_it_names_the_choices_for_an_unknown_family(console):
    page = console.post("/overview/control/", {"scope": "family", "name": "x", "stopped": "on"})
    assert "Choose from" in page.text
    assert not Control.objects.exists()


def test_it_holds_a_preview_back_like_any_task(console, jobcache, internet):
    console.post("/overview/control/", {"scope": "family", "name": "greenhouse", "stopped": "on"})
    key = ask_for_preview(board_of(BOARD))
    jobcache("run")
    assert internet.requests == []
    assert "A kill switch or a quota" in console.get(f"/sources/preview/{key}/").text


def test_it_sweeps_only_when_confirmed(console, jobcache, internet):
    internet.boards[BOARD] = jobs(1)
    jobcache.read(BOARD)
    for send, reads in ((console.get, 1), (console.post, 2)):
        send("/overview/sweep/")
        jobcache("run")
        assert len(internet.requests) == reads


def test_it_queues_a_test_alert_and_keeps_the_webhook_secret(console, settings):
    settings.ALERT_WEBHOOK = "https://hooks.example/s3cr3t"
    console.post("/overview/test-alert/")
    page = console.get("/overview/").text
    assert Alert.objects.get().text in page
    assert "s3cr3t" not in page


def test_it_records_and_revokes_a_permission(console):
    Family.objects.filter(name="lever").update(needs_permission=True)
    assert "required" in console.post("/overview/permit/lever/", {"note": " "}).text
    console.post("/overview/permit/lever/", {"note": "Contract of 4 May"})
    assert "Contract of 4 May" in console.get("/overview/").text
    console.post("/overview/revoke/lever/")
    assert Family.objects.get(name="lever").permission == ""


def test_it_shows_spend_as_money_once_it_has_a_price(console, jobcache, internet, settings):
    internet.boards[BOARD] = jobs(4)
    jobcache.read(BOARD)
    ScrapeEvent.objects.update(tokens=20_000, credits=10)
    roll_up()
    source = f"/sources/{Binding.objects.get().pk}/"
    assert "USD" not in console.get("/overview/").text + console.get(source).text
    settings.TOKEN_PRICE, settings.CREDIT_PRICE, settings.CURRENCY = 0.5, 0.002, "CHF"
    page = console.get("/overview/").text
    for text in ("CHF 0.030", "days, CHF 0.010", "days, CHF 0.020", "CHF 0.0075 for each new ad"):
        assert text in page
    assert "CHF 0.0075" in console.get(source).text


def test_it_leads_from_an_error_to_its_attempts(tab, jobcache):
    jobcache.read(BOARD)
    roll_up()
    tab.open("/overview/")
    tab.get_by_role("link", name="Missing board").click()
    expect(tab.locator("#result_list tbody tr")).to_have_count(1)

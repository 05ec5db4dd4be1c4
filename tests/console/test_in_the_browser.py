import pytest
from playwright.sync_api import expect

from observations.models import Ad
from runs.models import Task
from sources.models import Binding, JobSource, OperatorAction, Suggestion
from sources.services import add_source
from tests.support.crowd import add_crowd
from tests.support.factories import BOARD, GERMAN, jobs
from tests.support.product import wait_until

LEVER = "https://jobs.lever.co/acme"
CAREERS = "https://acme.example/karriere"
ADMIN = "/admin/sources/jobsource/"

expect.set_options(timeout=20_000)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def actions():
    return list(OperatorAction.objects.order_by("pk").values_list("action", flat=True))


def run_in_admin(tab, action):
    tab.locator("#action-toggle").check()
    tab.locator("select[name=action]").select_option(label=action)
    tab.locator("button[name=index]").click()


@pytest.fixture
def suggested(store):
    source, _ = add_source(CAREERS, by="test")
    Suggestion.objects.create(source=source, family_id="lever", key="acme", url=LEVER)
    return source


def test_it_previews_adds_pauses_reruns_and_switches(tab, jobcache, internet):
    internet.boards |= {BOARD: jobs(3, title="Köchin"), LEVER: jobs(2)}
    tab.open("/sources/")
    expect(tab.get_by_text("No sources yet")).to_be_visible()
    tab.locator("[name=url]").fill("boards.greenhouse.io/acme")
    expect(tab.locator("#found")).to_contain_text("Greenhouse")
    assert not Task.objects.exists()
    tab.locator("[name=url]").press("Enter")
    expect(tab.locator("#found")).to_contain_text("Waiting for its turn")
    jobcache("run")
    expect(tab.get_by_role("link", name="Köchin")).to_have_count(3)
    assert not Ad.objects.exists()

    button(tab, "Add source").click()
    row = tab.locator("#rows tbody")
    expect(row).to_contain_text("queued")
    expect(tab.locator("[name=url]")).to_have_value("")
    jobcache("run")
    expect(row.locator(".jc-ads")).to_have_text("3")

    button(row, "Pause").click()
    expect(row).to_contain_text("paused")
    expect(button(row, "Resume")).to_be_focused()
    tab.keyboard.press("Enter")
    internet.boards[BOARD] += jobs(1)
    button(row, "Rerun").click()
    expect(row).to_contain_text("queued")
    jobcache("run")
    expect(row.locator(".jc-ads")).to_have_text("4")

    button(row, "Switch").click()
    dialog = tab.get_by_role("dialog")
    dialog.get_by_label("Address").fill("ftp://acme.example")
    button(dialog, "Switch").click()
    expect(dialog).to_contain_text("is not an http or https URL")
    dialog.get_by_label("Address").fill(LEVER)
    button(dialog, "Switch").click()
    expect(row).to_contain_text("jobs.lever.co/acme")
    expect(dialog).to_be_hidden()
    assert actions() == ["add", "pause", "resume", "rerun", "switch"]


def test_it_does_the_same_in_the_admin(tab, jobcache):
    tab.open(f"{ADMIN}add/")
    tab.get_by_label("Address").fill(BOARD)
    tab.locator("[name=_save]").click()
    for action, notice in (("Rerun", "Asked for a read of 1"), ("Pause", "Paused 1 source")):
        run_in_admin(tab, action)
        expect(tab.get_by_text(notice)).to_be_visible()
    run_in_admin(tab, "Switch")
    tab.get_by_label("Address").fill(LEVER)
    button(tab, "Switch").click()
    expect(tab.get_by_text("Switched 1 source")).to_be_visible()
    assert JobSource.objects.values_list("url", "paused").get() == (LEVER, True)
    assert actions() == ["add", "rerun", "pause", "switch"]


def test_it_accepts_a_suggestion(tab, suggested):
    tab.open("/sources/")
    button(tab.locator("#rows"), "Accept").click()
    expect(tab.locator("#rows .jc-who")).to_contain_text("jobs.lever.co/acme")
    assert JobSource.objects.get().home_url == CAREERS


def test_it_accepts_a_suggestion_in_the_admin(tab, suggested):
    tab.open("/admin/sources/suggestion/")
    run_in_admin(tab, "Accept")
    expect(tab.get_by_text(f"Switched to {LEVER}")).to_be_visible()
    assert JobSource.objects.get().url == LEVER


def test_it_acts_on_all_that_a_filter_matches(tab):
    add_crowd(sources=70, ads_each=0, reads_each=0)
    add_source(BOARD, by="test")
    tab.open("/sources/")
    tab.get_by_role("searchbox").fill("firm")
    expect(tab.locator("#tab-")).to_have_text("All 70")
    tab.get_by_label("Select this page").check()
    bar = tab.locator("#bulk")
    expect(bar).to_contain_text("50 selected")
    bar.get_by_label("All 70 that match").check()
    button(bar, "Pause").click()
    expect(tab.locator("#notice")).to_have_text("Paused 70 sources.")
    expect(bar).to_be_hidden()
    tab.get_by_label("Select Firm 60").check()
    tab.get_by_label("Select Firm 61").check()
    button(bar, "Tag").click()
    tab.get_by_label("Add tags").fill("Later")
    button(tab, "Save").click()
    expect(tab.locator("#notice")).to_have_text("Tagged 2 sources.")
    assert JobSource.objects.get(paused=False).url == BOARD
    assert {s.name for s in JobSource.objects.filter(tags__name="later")} == {"Firm 60", "Firm 61"}


def test_it_previews_settings_as_they_are_typed(tab, jobcache, internet):
    board = "https://jobs.smartrecruiters.com/acme"
    internet.boards[board] = jobs(130)
    source, _ = add_source(board, by="test")
    JobSource.objects.update(paused=True)
    tab.open(f"/sources/{source.pk}/")
    button(tab, "Edit").click()
    tab.get_by_label("Page limit").fill("1")
    wait_until(Task.objects.exists)
    jobcache("run")
    expect(tab.get_by_role("dialog")).to_contain_text("100 jobs of 130")
    expect(tab.get_by_label("Page limit")).to_be_focused()
    assert Binding.objects.get().max_pages is None
    button(tab, "Save").click()
    expect(tab.locator("main")).to_contain_text("max pages: none → 1")


def test_it_keeps_ticks_typing_and_selected_text_while_rows_change(tab):
    add_source(BOARD, by="test")
    tab.open("/sources/")
    box = tab.locator("[name=url]")
    box.press_sequentially("half a tho")
    JobSource.objects.update(open_ads=7)
    expect(tab.locator(".jc-ads")).to_have_text("7")
    expect(box).to_be_focused()
    expect(box).to_have_value("half a tho")

    def poll():
        with tab.expect_request_finished(lambda request: request.url.endswith("/sources/")):
            pass
        tab.wait_for_timeout(100)

    tab.locator(".jc-who small").select_text()
    JobSource.objects.update(open_ads=8)
    poll()
    assert tab.evaluate("getSelection().toString()") == "Greenhouse"
    tab.locator("[data-row]").check()
    tab.evaluate("getSelection().empty()")
    poll()
    expect(tab.locator(".jc-ads")).to_have_text("7")
    tab.locator("[data-row]").uncheck()
    expect(tab.locator(".jc-ads")).to_have_text("8")


def test_it_traces_a_field_to_its_evidence(tab, jobcache, internet):
    internet.boards[BOARD] = jobs(1, title="Koch", text=f"{GERMAN}<p>Pensum 60 bis 80%</p>")
    jobcache.read(BOARD)
    tab.open("/sources/")
    tab.locator(".jc-ads").click()
    tab.get_by_role("link", name="Koch").click()
    field = tab.locator("#workload")
    for text in ("60–80%", "rule", "Pensum 60 bis 80%"):
        expect(field).to_contain_text(text)
    field.get_by_role("link", name="Evidence").click()
    expect(tab.locator("pre mark")).to_have_text("Pensum 60 bis 80")


def test_it_imports_a_file_after_a_dry_run(tab):
    tab.open("/sources/import/")
    content = f"\ufeffName;URL\nAcme;{BOARD}\nBad;ftp://x\n".encode()
    file = {"name": "sources.csv", "mimeType": "text/csv", "buffer": content}
    tab.locator("[type=file]").set_input_files(file)
    button(tab, "Dry run").click()
    expect(tab.locator("#report")).to_contain_text("1 would be added, 1 failed.")
    expect(tab.locator("#report tr").first).to_contain_text("line 3")
    assert not JobSource.objects.exists()
    button(tab, "Import").click()
    expect(tab.locator("#report")).to_contain_text("1 added, 1 failed.")
    assert JobSource.objects.get().name == "Acme"


def test_it_fits_a_phone_and_opens_its_menu_by_keyboard(tab):
    add_crowd(sources=4, ads_each=2)
    tab.set_viewport_size({"width": 360, "height": 740})
    source, ad = JobSource.objects.first(), Ad.objects.first()
    for path in ("/overview/", f"/sources/{source.pk}/", "/ads/", f"/ads/{ad.pk}/", "/sources/"):
        tab.open(path)
        expect(tab.locator("h1")).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path
    button(tab, "Menu").press("Enter")
    expect(tab.get_by_role("link", name="JobCache")).to_be_focused()

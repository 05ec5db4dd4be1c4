import pytest
from lxml import html

from observations.models import Ad, Alias, Job, Read
from runs.models import ScrapeEvent, Task
from runs.previews import ask_for_preview
from sources import services
from sources.models import JobSource, Suggestion
from tests.support.crowd import console_pages
from tests.support.factories import BOARD, GERMAN, jobs

MARKUP = "\"'><img src=x onerror=alert(1)>"
ESCAPED = "&quot;'&gt;&lt;img src=x onerror=alert(1)&gt;"
SCRIPT_URL = "javascript:alert(1)"


@pytest.fixture
def odd_store(jobcache, internet):
    """Markup comes in by a real read. The links are set directly, as reading would drop them."""
    [job] = internet.boards[BOARD] = jobs(1, title=MARKUP, company=MARKUP, city=MARKUP)
    jobcache.read(BOARD)
    job.text = f"{GERMAN}<p>Pensum 80% {ESCAPED}</p>"
    key = ask_for_preview(services.board_of(BOARD))
    jobcache.read()
    source, ad, task = JobSource.objects.get(), Ad.objects.get(), Task.objects.get(pk=key)
    services.rename(source, MARKUP, by=MARKUP)
    services.tag(source, [MARKUP], by="test")
    services.reconfigure(source, by="test", config={"selector": MARKUP})
    Suggestion.objects.create(source=source, family_id="lever", key=MARKUP, url=SCRIPT_URL)
    Alias.objects.create(id="alias", job_id=ad.job_id, url=SCRIPT_URL)
    for model in (JobSource, Read, ScrapeEvent, Job):
        model.objects.update(error_category="blocked", error=MARKUP)
    JobSource.objects.update(home_url=SCRIPT_URL)
    ad.fields["title"]["cell"] = task.input["found"]["jobs"][0]["title"] = MARKUP
    ad.fields["apply_url"] = ad.fields["title"] | {"cell": SCRIPT_URL}
    ad.url = task.input["found"]["jobs"][0]["url"] = SCRIPT_URL
    ad.save()
    task.save()
    evidence = f"/ads/{ad.pk}/evidence/{ad.fields['title']['evidence'][0]['object']}/?field=title"
    dialogs = [f"/sources/do/{name}/?source={source.pk}" for name in ("edit", "switch", "delete")]
    return [evidence, f"/sources/preview/{key}/", *dialogs]


def test_it_shows_markup_and_script_urls_as_text(odd_store, console):
    shown = set()
    for path in (*console_pages().values(), *odd_store, f"/sources/?q={MARKUP}"):
        page = html.fromstring(console.get(path).text)
        assert not page.xpath("//*[@onerror]"), path
        assert not page.xpath("//*[starts-with(@href, 'javascript:alert')]"), path
        if MARKUP in page.text_content():
            shown.add(path)
    ad, source = Ad.objects.get(), JobSource.objects.get()
    assert shown >= {"/sources/", f"/sources/{source.pk}/", "/ads/", f"/ads/{ad.pk}/", *odd_store}
    assert SCRIPT_URL in console.get(f"/ads/{ad.pk}/").text


def test_it_shows_a_notice_as_text(tab, odd_store):
    tab.open("/sources/")
    Suggestion.objects.update(url=MARKUP)
    tab.get_by_role("button", name="Dismiss", exact=True).click()
    tab.get_by_text(f"Dismissed {MARKUP}").wait_for()
    assert tab.locator("[onerror]").count() == 0

from playwright.sync_api import expect

from observations.models import BadResult
from sources.models import OperatorAction
from tests.support.factories import BOARD, FakeJobFactory, jobs

MARKUP = "<img src=x onerror=alert(1)>"


def publish(jobcache, internet, *more):
    painter = FakeJobFactory(title="Malerin 80%", city="Bern")
    internet.boards[BOARD] = [painter, FakeJobFactory(title="Softwareentwickler"), *more]
    jobcache.read(BOARD)


def test_it_searches_as_one_types_ticks_pages_and_reports(tab, jobcache, internet):
    publish(jobcache, internet, *jobs(22, title="Maler"))
    hits, words = tab.locator("article"), tab.get_by_role("searchbox", name="Words")
    tab.open("/search/")
    expect(tab.get_by_role("listitem").and_(tab.locator("[title$='24 open']"))).to_have_count(1)

    words.fill("Softwareentw")
    expect(hits.locator("h3 mark")).to_have_text(["Softwareentwickler"], timeout=20_000)
    words.fill("maler")
    expect(hits).to_have_count(20, timeout=20_000)
    tab.get_by_role("link", name="Show more").click()
    expect(hits).to_have_count(23, timeout=20_000)
    tab.locator("#canton-BE").check()
    tab.wait_for_url("**/search/?q=maler&canton=BE")
    tab.reload()
    expect(hits).to_have_count(1)

    tab.get_by_role("button", name="Report a bad result").click()
    tab.get_by_label("Note").fill("Sie streicht Häuser")
    tab.get_by_role("button", name="Report", exact=True).click()
    expect(tab.locator("#notice")).to_contain_text("queue", timeout=20_000)
    assert BadResult.objects.get().query == {"q": "maler", "canton": ["BE"]}

    tab.open("/bad-results/")
    expect(tab.get_by_role("link", name="maler", exact=True)).to_have_attribute(
        "href", "/search/?q=maler&canton=BE"
    )
    tab.get_by_role("button", name="Resolve").click()
    expect(tab.get_by_text("No reports wait.")).to_be_visible(timeout=20_000)
    assert OperatorAction.objects.filter(action="resolve bad result").count() == 1


def test_it_shows_scraped_and_typed_markup_as_text(console, jobcache, internet):
    escaped = MARKUP.replace("<", "&lt;")
    publish(
        jobcache, internet, FakeJobFactory(title=f"Koch {escaped}", text=f"<p>Koch {escaped}</p>")
    )
    console.post(f"/search/report/?q={MARKUP}", {"note": MARKUP})

    for path in ("/search/?q=koch", f"/search/?company={MARKUP}&q={MARKUP}", "/bad-results/"):
        text = console.get(path).text
        assert ("&lt;img" in text, "<img src=x" in text) == (True, False), path


def test_it_names_a_bad_filter_and_keeps_the_ticks(console):
    text = console.get("/search/?near=Nirgendwoburg&canton=BE").text

    assert "is no known town" in text
    assert 'value="BE" checked' in text
    assert "there is no such filter" in console.get("/search/?kanton=BE").text
    assert console.get("/search/download/ads.csv?kanton=BE").status_code == 400


def test_it_downloads_what_the_page_shows(console, jobcache, internet):
    publish(jobcache, internet)

    def lines(name):
        response = console.get(f"/search/download/{name}?q=maler&near=&sort=newest")
        return response.getvalue().decode().splitlines()

    assert [len(lines(name)) for name in ("ads.csv", "ads.jsonl", "trend.csv")] == [2, 1, 2]
    assert "Malerin" in lines("ads.csv")[1]


def test_it_charts_and_downloads_the_hits_of_a_corrected_word(console, jobcache, internet):
    publish(jobcache, internet)

    text = console.get("/search/?q=Malrein&canton=BE").text

    assert "By week" in text
    assert "/search/download/ads.csv?q=malerin&amp;canton=BE" in text

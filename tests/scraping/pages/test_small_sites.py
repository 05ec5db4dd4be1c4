"""The pages of employers who have a content management system and no applicant tracking."""

import pytest

from scraping.contract.errors import ScrapeError
from scraping.pages.closure import closure_notice
from scraping.pages.reader import extract
from tests.scraping.pages.test_listings import found, next_of, read
from tests.support.pages import AD, JOBS, SCRIPT, SITE, html, link, listing, response

BANNER = (
    '<div class="cc-window"><h2>Ihre Wahl zählt</h2><p>Diese Website verwendet Cookies, damit wir'
    " Ihnen das beste Erlebnis bieten können. Mit der Nutzung stimmen Sie dem zu.</p></div>"
)
TITLES = ["Polymechaniker EFZ 100%", "Sachbearbeiterin Einkauf 60%"]
INLINE = ["/karriere#ad=polymechaniker-efz-100%25", "/karriere#ad=sachbearbeiterin-einkauf-60%25"]


def ad_of(main, title="Talwerk", path="/jobs/4412"):
    return extract(response(html(main, title), SITE + path), is_trusted=False)


@pytest.mark.parametrize(
    ("top", "tab", "title"),
    [
        (f"{BANNER}<h1>Offene Stellen</h1><h2>Nachtwache</h2>", "Talwerk", "Nachtwache"),
        ("<h2>Wir verwenden Cookies</h2><h2>Sigrist</h2>", "Talwerk", "Sigrist"),
        ("<font size=4><b>Verkäuferin</b></font><br>", "Bäckerei Müller", "Verkäuferin"),
        ("<h1>Gutes von hier</h1><p>Wir suchen:</p><h2>Sigrist</h2>", "Talwerk", "Sigrist"),
        ("<h1>Sigrist</h1><p>Wir suchen dich</p><h2>Freu dich darauf</h2>", "Talwerk", "Sigrist"),
    ],
)
def test_it_takes_no_banner_shop_or_slogan_for_the_title(top, tab, title):
    ad = ad_of(top + AD, tab)
    assert ad["title"] == title
    assert "Erlebnis" not in ad["text"]


def test_it_keeps_a_page_whose_wrapper_is_named_after_its_banner():
    main = f'<div class="cookies-pending"><p>Wir nutzen Cookies.</p><h1>Koch</h1>{AD}</div>'
    assert "Ihre Aufgaben" in ad_of(main)["text"]


@pytest.mark.parametrize(
    ("main", "tab", "category"),
    [
        (f"{BANNER}<h1>Intern</h1><p>Nur für Angestellte</p><input type=password>", "T", "blocked"),
        ("<h1>Bewerbung als Koch 80%</h1><p>Bitte füllen Sie alle Felder des Formulars aus.</p>",
         "Talwerk", "not_a_job"),
        ("<h1>Offene Stellen</h1><p>Wir suchen laufend Leute, und freuen uns auf Ihre Bewerbung.",
         "Offene Stellen - Muster", "not_a_job"),
    ],
)  # fmt: skip
def test_it_makes_no_ad_of_a_login_a_form_or_the_list(main, tab, category):
    with pytest.raises(ScrapeError) as refusal:
        ad_of(main, tab)
    assert refusal.value.category == category


@pytest.mark.parametrize(
    "text",
    [
        "Die Geschäftsstelle ist geschlossen vom 24. Dezember bis 2. Januar.",
        "Die Lehrstelle 2027 ist bereits besetzt. Für Sommer 2028 sind Sie willkommen.",
        "Wir nehmen keine Bewerbungen mehr per Post entgegen.",
        "Le poste est pourvu pour une durée déterminée de deux ans.",
        "Nous n’acceptons plus de candidatures par courrier.",
        "This role is closed to recruitment agencies.",
        "We are no longer accepting applications by email.",
    ],
)
def test_it_does_not_close_a_job_for_a_remark(text):
    assert closure_notice(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Die Stelle wurde in der Zwischenzeit besetzt.",
        "Die Lehrstelle 2027 ist bereits besetzt.",
        "Stelle besetzt",
        "Bewerbungen sind nicht mehr möglich.",
        "Le délai de postulation est échu.",
        "Poste pourvu",
        "Les candidatures sont closes.",
        "Posizione chiusa",
        "Applications for this role are now closed.",
        "This job has expired, but you can get new ones by email.",
    ],
)
def test_it_knows_a_closure_notice_in_other_words(text):
    assert closure_notice(text) == text


@pytest.mark.parametrize("label", ["<span>Page</span> 2", "Gehe zu Seite 2", "11-20", "[2]"])
def test_it_follows_a_page_number_with_words_around_it(label):
    assert next_of(link("?page=1", label)) == ["/stellen?page=1"]


def test_it_does_not_call_a_list_whole_whose_page_numbers_are_buttons():
    pager = '<div class="pagination"><button>1</button><button>2</button></div>'
    assert read(listing(JOBS, pager)).is_partial


@pytest.mark.parametrize(
    "shape",
    [
        '<div><div class="toggle-title"><span>{title}</span></div><div>{text}</div></div>',
        '<details><summary>{title}</summary>{text}<a href="/apply?job={n}">Apply</a></details>',
        '<h2>{title}</h2>{text}<a href="/files/inserat-{n}.pdf">Inserat als PDF</a>',
    ],
)
def test_it_reads_each_ad_of_an_accordion_once(shape):
    main = "".join(shape.format(title=title, text=AD, n=n) for n, title in enumerate(TITLES))
    assert found(html(BANNER + main, "Jobs")) == INLINE


def test_it_reads_an_ad_of_an_accordion_whose_title_names_no_occupation():
    main = "".join(f"<h2>{title}</h2>{AD}" for title in (*TITLES, "Gute Seele"))
    assert found(html(main, "Jobs")) == [*INLINE, "/karriere#ad=gute-seele"]


def test_it_makes_no_ad_of_a_subheading_or_of_a_call_for_open_applications():
    opening = f"<h2>{TITLES[0]}</h2><p>Wir suchen per sofort eine Person für unser Team im Tal.</p>"
    assert found(html(f"{opening}<h2>Darum geht es</h2>{AD}", "Jobs")) == INLINE[:1]
    call = f"<h2>Spontanbewerbung als Mitarbeiter</h2>{AD}"
    assert found(listing(JOBS, call)) == list(JOBS)


def test_it_reads_ads_on_the_page_beside_linked_ones_and_none_twice():
    main = "".join(f"<h2>{title}</h2>{AD}" for title in TITLES) + link("/jobs/7", TITLES[1])
    assert found(html(main, "Jobs")) == ["/jobs/7", INLINE[0]]


@pytest.mark.parametrize(
    "twin",
    [
        link("/media/inserat.pdf", "PDF"),
        link("/bewerbung?stelle=koch", "Jetzt bewerben"),
        link("/stellen/koch?tmpl=component&print=1", "Koch 80% drucken"),
    ],
)
def test_it_takes_no_copy_or_form_for_a_second_job(twin):
    card = f"<div><h3>{link('/stellen/koch', 'Koch 80%')}</h3>{twin}</div>"
    assert found(html(card, "Jobs")) == ["/stellen/koch"]


@pytest.mark.parametrize(
    ("main", "url"),
    [
        (link("/jobs/qa", "Tester"), "/jobs/qa"),
        (link("/uploads/Annonce_12.pdf", "Télécharger"), "/uploads/Annonce_12.pdf"),
        (link("/aktuelles/wir-suchen-sigrist", "Sigrist"), "/aktuelles/wir-suchen-sigrist"),
        (f"<div><p>Coiffeuse 60%</p></div><div>{link('/kopie', 'Mehr erfahren')}</div>", "/kopie"),
    ],
)
def test_it_finds_a_job_in_an_unusual_place(main, url):
    assert found(html(main, "Jobs")) == [url]


def test_it_suggests_the_job_feed_of_a_page_that_shows_no_jobs(jobcache, internet):
    feeds = {"/feed/": "News", "/jobs/feed/": "Kommentare zu Jobs", "/export": "Offene Stellen"}
    head = SCRIPT + "".join(
        f'<link rel="alternate" type="application/rss+xml" href="{url}" title="{title}">'
        for url, title in feeds.items()
    )
    internet.pages[f"{SITE}/jobs"] = html('<h1>Jobs</h1><div id="jobs"></div>', "Jobs", head)
    jobcache.read(f"{SITE}/jobs")
    assert [s["url"] for s in jobcache.source()["suggestions"]] == [f"{SITE}/export"]

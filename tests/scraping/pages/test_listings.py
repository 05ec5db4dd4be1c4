import pytest

from scraping.contract.errors import ScrapeError
from scraping.pages.sites import Employer
from scraping.pages.walk import read_page
from tests.support.pages import ABOUT, JOBS, SCRIPT, SITE, html, link, listing, response


def read(body, path="/karriere", selector="", site=SITE, allowed=()):
    return read_page(response(body, site + path), Employer([site], allowed), selector)


def found(body, **how):
    return [item["url"].removeprefix(SITE) for item in read(body, **how).items]


def next_of(pager, path="/stellen"):
    return [r.url.removeprefix(SITE) for r in read(listing(JOBS, pager), path).next]


@pytest.mark.parametrize(
    "url",
    [
        "/stellen/koch",
        "/emplois/juriste",
        "/lavoro/contabile",
        "/careers/engineer",
        "/careers?gh_jid=5",
        "/o/kuechenfee",
        "/stelle.php?id=7",
        "/jobs/123?department=it",
        "/jobs/office/4412",
        "/de/offene-stellen/detail/12",
        "/app#/job/71",
        "/files/Stelleninserat_2027.pdf",
        "https://jobs.lever.co/partner/1b4e28ba-2fa1-11d2-883f-0016d3cca427",
    ],
)
def test_it_knows_a_job_by_its_url_alone(url):
    assert found(listing({url: "Mehr erfahren", "/jobs/9001": "Maler"})) == [url, "/jobs/9001"]


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("/news/2026", "Neuigkeiten"),
        ("/karriere/benefits", "Benefits"),
        ("/jobs/page/2", "2"),
        ("/jobs/category/it", "IT"),
        ("/jobs?location=bern", "Bern"),
        ("/jobs/login", "Anmelden"),
        ("/jobs/9001/apply", "Jetzt bewerben"),
        ("/jobs/merken?jobId=9001", "Merken"),
        ("/jobs/9001?utm_source=mail", "Maler"),
        ("/jobs/9001#apply", "Bewerben"),
        ("#stelle-2", "Koch 100%"),
        ("mailto:jobs@talwerk.example", "Koch 100%"),
        ("javascript:void(0)", "Koch 100%"),
        ("http://[broken", "Koch 100%"),
        ("https://www.linkedin.com/jobs/view/4400123", "Koch 100%"),
    ],
)
def test_it_leaves_out_what_is_no_further_job(url, label):
    assert found(listing({"/jobs/9001": "Maler", url: label})) == ["/jobs/9001"]


@pytest.mark.parametrize(
    "jobs",
    [
        {"/?p=812": "Koch", "/?p=813": "Küchenfee"},
        {"/index.php?id=7": "Buchhalterin", "/index.php?id=8": "Maler"},
        {"/a": "Küchenfee", "/b": "Gute Seele", "/c": "Alleskönner"},
        {"/x": "Pflegefachperson / Infirmier·ère " + "für die Abteilung am See " * 6},
    ],
)
def test_it_takes_links_without_a_telling_path_for_their_titles_or_their_list(jobs):
    assert found(listing(jobs)) == list(jobs)


def test_it_is_partial_when_it_has_too_many_links_to_try():
    page = read(listing({f"/{'a' * n}": "Gute Seele" for n in range(3, 50)}, head=""))
    assert (len(page.items), page.is_partial) == (30, True)


def test_it_takes_the_title_of_a_row_whose_link_says_nothing():
    rows = '<div><h3>Koch 80%</h3><p><a href="/a">Mehr erfahren</a></p></div>'
    rows += """<table><tr onclick="location.href='/b'"><td>Maler/in</td></tr></table>"""
    assert [item["title"] for item in read(listing({}, rows)).items] == ["Koch 80%", "Maler/in"]


def test_it_resolves_links_against_the_base_and_keeps_them_as_found():
    page = listing({"koch/?ref=1": "Koch"}, head='<base href="/de/stellen/">')
    assert found(page) == ["/de/stellen/koch/?ref=1"]


@pytest.mark.parametrize(
    ("site", "url", "is_own"),
    [
        ("https://www.acme.ch", "https://jobs.acme.ch/jobs/1", True),
        ("https://www.acme.ch", "https://www.acme.com/jobs/1", True),
        ("https://www.acme.ch", "https://acme.portal.example/jobs/1", True),
        ("https://www.acme.ch", "https://a.allowed.example/jobs/1", True),
        ("https://www.acme.ch", "https://notallowed.example/jobs/1", False),
        ("https://www.acme.ch", "https://www.notacme.ch/jobs/1", False),
        ("https://www.wien.gv.at", "https://www.linz.gv.at/jobs/1", False),
        ("https://acme.github.io", "https://other.github.io/jobs/1", False),
    ],
)
def test_it_reads_only_the_employers_sites_and_names_the_others(site, url, is_own):
    page = read(listing({url: "Koch"}), site=site, allowed=["allowed.example"])
    assert bool(page.items) == is_own
    assert is_own or (page.is_partial and "allowed_hosts" in page.note.message)


@pytest.mark.parametrize(
    ("pager", "expected"),
    [
        ('<a href="/x/2">Weiter</a><a rel="next" href="/x/b">·</a>', "/x/b"),
        (link("?blatt=b", "Weiter"), "/stellen?blatt=b"),
        (link("?c=Zm9v", "Page suivante"), "/stellen?c=Zm9v"),
        (link("/stellen/pagina/2", "Successiva"), "/stellen/pagina/2"),
        ('<a aria-label="Next page" href="?from=10"><svg></svg></a>', "/stellen?from=10"),
        (link("?seite=9", "»") + link("?seite=3", "3") + link("?seite=2", "2"), "/stellen?seite=2"),
        (link("?page=2", "›") + link("?page=9", "»"), "/stellen?page=2"),
        (link("?page=2", "Mehr laden"), "/stellen?page=2"),
        (f'<nav class="pagination">{link("/stellen/2", "2")}</nav>', "/stellen/2"),
        (f'<nav class="pagination">{link("/stellen/2", "Weiter")}</nav>', "/stellen/2"),
    ],
)
def test_it_finds_the_next_page(pager, expected):
    assert next_of(pager) == [expected]


def test_it_ends_on_the_last_page():
    pager = link("?page=2", "Zurück") + link("?page=1", "1") + link("?page=2", "2")
    pager += '<ul class="pager"><li class="disabled"><a href="#">Weiter</a></li></ul>'
    page = read(listing(JOBS, pager), "/stellen?page=3")
    assert (page.next, page.is_partial) == ([], False)


@pytest.mark.parametrize(
    "sign",
    [
        "<button>Weitere Stellen laden</button>",
        '<div class="pagination"><a href="#">Suivant</a></div>',
        """<a href="javascript:__doPostBack('list','2')">Next</a>""",
        "<p>1–2 von 37 Stellen</p>",
    ],
)
def test_it_is_partial_when_more_jobs_cannot_be_reached(sign):
    page = read(listing(JOBS, sign))
    assert (len(page.items), page.is_partial, page.gap) == (2, True, None)


def test_it_takes_no_carousel_for_a_pager():
    assert not read(listing(JOBS, '<div class="slider"><button>Next</button></div>')).is_partial


@pytest.mark.parametrize(
    ("text", "head", "is_believed"),
    [
        ("<p>Zurzeit haben wir keine offenen Stellen.</p>", SCRIPT, True),
        ("<p>Aucun poste n'est à pourvoir.</p>", SCRIPT, True),
        (ABOUT, "", True),
        (ABOUT, SCRIPT, False),
        (f"{ABOUT}<p>Keine Stelle für Sie dabei?</p>", SCRIPT, False),
        (f"{ABOUT}<p hidden>Keine offenen Stellen</p>", SCRIPT, False),
    ],
)
def test_it_believes_an_empty_list_only_with_reason(text, head, is_believed):
    page = read(listing({}, text, head))
    assert (page.items, page.is_partial) == ([], not is_believed)


def test_it_keeps_to_the_selector():
    body = html(f'<div id="own">{link("/a", "Küchenfee")}</div>{link("/jobs/9001", "Maler")}')
    assert found(body, selector="#own") == ["/a"]
    with pytest.raises(ScrapeError, match="matches nothing"):
        read(body, selector="#gone")


def test_it_offers_every_board_with_its_region():
    embeds = """<iframe src="//jobs.eu.lever.co/talwerk"></iframe>
        <script>load("https:\\/\\/boards.greenhouse.io\\/embed\\/job_board?for=partner")</script>
        <a href="https://www.greenhouse.io/privacy">Privacy</a>"""
    assert [board.url for board in read(listing({}, embeds)).boards] == [
        "https://jobs.eu.lever.co/talwerk",
        "https://job-boards.greenhouse.io/partner",
    ]

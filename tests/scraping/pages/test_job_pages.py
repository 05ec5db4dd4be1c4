import html as escaping
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scraping import adapters
from scraping.contract.errors import Category, ScrapeError
from scraping.normalize.observe import observe
from scraping.pages.reader import extract, read_posting
from tests.support.pages import ABOUT, AD, SITE, html, job_page, json_ld, link, posting, response
from tests.support.pdfs import pdf, text_pdf

URL = f"{SITE}/stellen/koch"
PLAIN = json.dumps(posting("Koch"))


def fields(body, **how):
    page = response(body, **how)
    found = read_posting(extract(page, is_trusted=False))
    return observe(found, adapters.locate(page.url), page.fetched_at).fields


def cells(body, **how):
    return {name: claim["cell"] for name, claim in fields(body, **how).items()}


def stated(**more):
    return cells(html("", head=json_ld(posting("Koch", **more))))


def refusal(body, **how):
    with pytest.raises(ScrapeError) as raised:
        fields(body, **how)
    return raised.value


@pytest.mark.parametrize(
    "block",
    [
        [{"@type": "WebSite"}, posting("Koch")],
        {"@graph": [{"@type": "WebPage", "mainEntity": posting("Koch")}]},
        posting("Koch") | {"@type": ["Thing", "https://schema.org/JobPosting"]},
        PLAIN.replace("Ihre Aufgaben", "Ihre\nAufgaben") + ";",
        PLAIN[:-1] + ",}",
        PLAIN.replace("Ihr Profil", 'Ihr "starkes" Profil'),
        PLAIN.replace("Ihr Profil", "Ihr\\'s Profil"),
        PLAIN.replace('"title"', '// the job\n"title"'),
        f"/*<![CDATA[*/ {PLAIN} /*]]>*/",
        f"<!-- {PLAIN} -->",
        '{"@type": "WebSite"}' + PLAIN,
        escaping.escape(PLAIN),
    ],
)
def test_it_reads_json_ld_however_it_is_wrapped_or_bent(block):
    found = fields(html("", head=json_ld(block)))
    assert found["title"] == {"cell": "Koch", "method": "json-ld"}
    assert "- Sie planen die Arbeit der Woche" in found["description"]["cell"]


def test_it_believes_nothing_of_json_ld_that_is_cut_off():
    block = json.dumps(posting("Koch", baseSalary=5000)).removesuffix("000}")
    found = fields(job_page("Koch", head=json_ld(block)))
    assert (found["title"]["method"], found.get("salary")) == ("page", None)


def test_it_keeps_a_description_that_starts_with_a_stray_end_tag():
    text = escaping.escape(f"\n</div>{AD}")
    assert "Ihr Profil" in stated(description=text)["description"]


@pytest.mark.parametrize(
    ("salary", "expected"),
    [
        ({"currency": "CHF", "value": 31, "unitText": "HOUR"}, (31, 31, "CHF", "hour")),
        (
            {"currency": "EUR", "value": {"minValue": 4000, "maxValue": 5000, "unitText": "MONTH"}},
            (4000, 5000, "EUR", "month"),
        ),
        ({"value": {"minValue": "90000", "currency": "CHF"}}, (90000, None, "CHF", None)),
        (88000, (88000, 88000, None, None)),
    ],
)
def test_it_reads_pay_at_any_level(salary, expected):
    pay = stated(baseSalary=salary)["salary"]
    assert tuple(map(pay.get, ("min", "max", "currency", "period"))) == expected


def test_it_reads_the_other_stated_fields():
    found = stated(
        hiringOrganization={"name": "Muster-Meier AG"},
        jobLocation=[{"address": {"addressLocality": "Thun", "addressCountry": {"name": "CH"}}}],
        applicantLocationRequirements={"@type": "Country", "name": "Germany"},
        jobLocationType="TELECOMMUTE",
        employmentType=["PART_TIME", "TEMPORARY"],
        experienceRequirements={"monthsOfExperience": 18},
        identifier={"name": "Muster-Meier AG", "value": "K-7"},
        datePosted="2025-07-01T00:30:00",
        qualifications="Sie haben einen Führerschein.",
    )
    assert found["company"] == "Muster-Meier AG"
    assert [(place["city"], place["country"]) for place in found["locations"]] == [("Thun", "CH")]
    assert len(found["applicant_regions"]) == 1
    assert (found["work_mode"], found["employment_type"]) == ("remote", "temporary")
    assert (found["experience"], found["source_job_id"]) == ({"min_years": 1.5}, "K-7")
    assert found["posted_at"] == "2025-06-30T22:30:00Z"
    assert found["description"].endswith("Sie haben einen Führerschein.")


def test_it_follows_references_within_a_graph():
    employer = {"@id": "#us", "@type": "Organization", "name": "Talwerk AG"}
    graph = {"@graph": [employer, posting("Koch", hiringOrganization={"@id": "#us"})]}
    assert cells(html("", head=json_ld(graph)))["company"] == "Talwerk AG"


def test_it_takes_a_placeholder_for_unknown():
    assert "locations" not in stated(jobLocation={"address": {"addressLocality": "3 Locations"}})


@pytest.mark.parametrize("own", [{"url": f"{URL}?utm_source=x"}, {}])
def test_it_picks_the_pages_own_posting_among_similar_jobs(own):
    nodes = [posting("Maler", url=f"{SITE}/stellen/maler"), posting("Koch", **own)]
    assert cells(job_page("Koch", head=json_ld(nodes)))["title"] == "Koch"


def test_it_passes_over_a_lone_posting_of_another_job():
    other = json_ld(posting("Maler", url=f"{SITE}/stellen/maler"))
    assert fields(job_page("Koch", head=other))["title"] == {"cell": "Koch", "method": "page"}


def test_it_prefers_the_whole_ad_to_a_stated_teaser():
    teaser = json_ld(posting("Koch", description="Kochen am See."))
    found = fields(job_page("Koch", head=teaser))
    assert "Ihre Aufgaben" in found["description"]["cell"]
    assert (found["title"]["method"], found["description"]["method"]) == ("json-ld", "page")


def test_it_reads_microdata_and_leaves_nested_properties_to_their_owner():
    page = f"""<div itemscope itemtype="https://schema.org/JobPosting">
        <p itemprop="hiringOrganization" itemscope><span itemprop="name">Talwerk AG</span>
          <span itemprop="description">Eine Fabrik</span></p>
        <h1 itemprop="title">Koch</h1><time itemprop="datePosted" datetime="2025-05-02">Mai</time>
        <div itemprop="jobLocation" itemscope><div itemprop="address" itemscope>
          <meta itemprop="addressLocality" content="Chur"></div></div>
        <div itemprop="description">{AD}</div></div>"""
    found = cells(html(page))
    assert (found["title"], found["company"]) == ("Koch", "Talwerk AG")
    assert (found["locations"][0]["city"], found["posted_at"][:7]) == ("Chur", "2025-05")
    assert "- Sie planen" in found["description"]
    assert "Fabrik" not in found["description"]


def test_it_reads_a_page_that_is_one_form_with_facts_in_its_header_and_aside():
    page = f"""<html><title>Talwerk - Offene Stellen</title><body><form action="/post">
        <nav><a href="/">Start</a></nav><div class="cookie-bar">Wir nutzen Cookies.</div>
        <header><h1>Polymechaniker/in</h1><p>Pensum: 60–80%</p></header>
        <aside><dl><dt>Arbeitsort</dt><dd>Winterthur</dd></dl></aside><div>{AD}{ABOUT}</div>
        <h2>Ähnliche Stellen</h2><p>Lehrstelle in Basel</p><footer>Seeweg 1</footer></form>"""
    found = cells(page)
    assert found["title"] == "Polymechaniker/in"
    assert found["workload"] == {"min": 60, "max": 80}
    assert found["locations"][0]["city"] == "Winterthur"
    assert "company" not in found
    for noise in ("Cookies", "Start", "Basel", "Seeweg"):
        assert noise not in found["description"]


def test_it_reads_pay_at_the_end_of_a_very_long_ad():
    text = AD + ABOUT * 150 + "<p>Jahreslohn: CHF 80'000 - 90'000</p>"
    assert cells(job_page("Koch", text))["salary"]["max"] == 90000


@pytest.mark.parametrize(
    ("tab", "headings", "title"),
    [
        ("Talwerk AG", "<h1>Talwerk AG</h1><h2>Koch 80–100%</h2>", "Koch 80–100%"),
        ("Jobs", "<h1>Offene Stellen</h1><h2>Koch</h2><h3>Leiterin Personal</h3>", "Koch"),
        ("Koch (m/w/d) | Karriere | Talwerk", "", "Koch (m/w/d)"),
        ("Küchenfee | Talwerk", "<h1>Küchenfee</h1><h3>Head of People</h3>", "Küchenfee"),
        ("Talwerk", "<h1>Career Coach</h1>", "Career Coach"),
        ("Talwerk", "<h1>Sales<br>Manager</h1>", "Sales Manager"),
    ],
)
def test_it_finds_the_title(tab, headings, title):
    assert cells(html(headings + AD, tab), url=f"{SITE}/stellen/7731")["title"] == title


@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("cp1252", "iso-8859-1", ""),
        ("cp1252", "", '<meta charset="windows-1252">'),
        ("cp1252", "", ""),
        ("utf-8", "", ""),
        ("utf-8-sig", "iso-8859-1", ""),
        ("utf-16", "", ""),
    ],
)
def test_it_reads_any_charset(encoding, header, meta):
    title = "Chef d’équipe Küche (m/w/d)"
    body = job_page(title, head=meta).encode(encoding)
    assert cells(body, charset=header)["title"] == title


@pytest.mark.parametrize(
    ("path", "heading", "text"),
    [
        ("/karriere/unsere-werte", "Unsere Werte", f"{ABOUT}<p>Wir bieten viel. Bewerben!</p>"),
        ("/jobs/4400", "Open application", f"<h2>About Talwerk</h2>{AD}"),
        ("/news/2026", "Neuer Leiter Verkauf", ABOUT),
        ("/karriere/anna", "Anna, Konstrukteurin", f"{ABOUT}<a href='/b'>Jetzt bewerben</a>"),
        ("/jobs/technik", "Technik", "".join(link(f"/j/{n}", "<p>Koch 80%</p>") for n in range(9))),
    ],
)
def test_it_refuses_a_page_that_is_no_ad(path, heading, text):
    assert refusal(job_page(heading, text), url=SITE + path).category == Category.NOT_A_JOB


def test_it_knows_an_ad_in_another_language_by_its_shape():
    items = "<li>Planujesz pracę zespołu i dbasz o klientów w całym regionie, przez cały rok.</li>"
    page = job_page("Sales Manager", f"<ul>{items * 12}</ul>")
    assert cells(page, url=f"{SITE}/jobs/sprzedaz")["title"] == "Sales Manager"


def test_it_keeps_nothing_that_changes_with_each_fetch():
    def page(nonce):
        now = datetime.now(UTC).replace(second=nonce, microsecond=0).isoformat()
        text = AD.replace("<p>", f'<p id="n{nonce}">')
        node = posting("Koch", description=text, datePosted=now, image=f"/a.png?sig={nonce}")
        form = f'<form><input value="{nonce}"></form><script nonce="{nonce}"></script>'
        return job_page("Koch", text + form, head=json_ld(node)), job_page("Koch", text + form)

    for first, second in zip(page(1), page(2), strict=True):
        assert extract(response(first)) == extract(response(second))


def test_it_reads_an_ad_from_a_pdf_and_refuses_other_pdfs():
    text = (
        "Talwerk AG\nWir suchen per sofort eine\n\nPolymechanikerin 80%\n\nIhre Aufgaben\n"
        "Sie bedienen unsere Maschinen und richten sie ein.\nIhr Profil\nSie haben eine Lehre."
    )
    url = f"{SITE}/files/inserat.pdf"
    assert cells(text_pdf(text), url=url)["title"] == "Polymechanikerin 80%"
    prices = text_pdf("Preisliste\n" + "Schrauben, verzinkt, je hundert Stück 4 Franken\n" * 6)
    assert refusal(prices, url=url).category == Category.NOT_A_JOB
    assert "no text" in str(refusal(pdf([]), url=url))


def test_it_refuses_a_page_past_the_limits():
    assert refusal("<div>" * 3000 + job_page("Koch")).category == Category.TOO_LARGE
    assert refusal(job_page("Koch", "x" * 11 * 2**20)).category == Category.TOO_LARGE


def test_it_reads_on_after_unclosed_tags_and_a_stray_end_of_the_page():
    assert (
        cells("<html><body></body></html>" + "<div>" * 900 + f"<h1>Koch</h1>{AD}")["title"]
        == "Koch"
    )


NAMES = (
    "description hiringOrganization jobLocation address name value baseSalary minValue identifier"
    " geo latitude datePosted validThrough employmentType experienceRequirements url @id @type"
    " monthsOfExperience applicantLocationRequirements qualifications"
).split()
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=5))
def test_it_keeps_the_ad_whatever_shape_a_property_has(properties):
    node = properties | {"@type": "JobPosting", "title": "Koch"}
    assert cells(job_page("Koch", head=json_ld(node)))["title"] == "Koch"

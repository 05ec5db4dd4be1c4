"""From nothing but fifty employers' domains to their ads."""

from itertools import product

import httpx

from tests.support.factories import FakeJobFactory
from tests.support.pages import (
    ABOUT,
    AD,
    SCRIPT,
    SITE,
    frame,
    greenhouse_widget,
    html,
    job_page,
    json_ld,
    link,
    listing,
    posting,
    publish,
    redirect,
)
from tests.support.pdfs import text_pdf
from tests.support.product import cell


class Employer:
    def __init__(self, internet, number):
        self.internet, self.name = internet, f"firma{number}"
        self.domain, self.title = f"{self.name}.example", f"Koch für Haus {number}"

    def put(self, url, page):
        self.internet.pages[url if "//" in url else f"https://{self.domain}{url}"] = page

    def front(self, main="", menu=""):
        self.put("/", html(ABOUT + main, head=SCRIPT, menu=menu))

    def board(self, form):
        url = form.format(self.name)
        self.internet.boards[url] = [FakeJobFactory(title=self.title)]
        return url

    def ad(self, path, page=None):
        self.put(f"{self.site}{path}", page or job_page(self.title))
        return path

    # Ways from the front page. Each returns where the list of jobs belongs.

    def menu_in_german(self):
        self.front(menu=link("/offene-stellen", "Offene Stellen"))
        return f"https://{self.domain}/offene-stellen"

    def language_choice_then_french_landing_page(self):
        self.put("/", html(link("/fr/", "Français") + link("/it/", "Italiano")))
        self.put("/fr/", html(ABOUT, menu=link("/fr/carriere", "Carrière")))
        landing = f"<h1>Carrière</h1>{ABOUT}{link('/fr/postes', 'Voir nos offres d’emploi')}"
        self.put("/fr/carriere", html(landing, head=SCRIPT))
        return f"https://{self.domain}/fr/postes"

    def redirect_then_portal_in_italian(self):
        self.put("/", redirect(f"https://www.{self.domain}/it"))
        portal = f"https://jobs.{self.domain}/"
        self.put(f"https://www.{self.domain}/it", html(ABOUT + link(portal, "Lavora con noi")))
        return portal

    def under_about_us_in_a_frame(self):
        self.front(menu=link("/about", "About us"))
        self.put("/about", html(ABOUT + link("/about/careers", "Careers")))
        inner = f"https://tool.example/{self.name}/list"
        self.put("/about/careers", html(frame(inner), "Careers", SCRIPT))
        return inner

    def no_link_at_all(self):
        self.front()
        return f"https://{self.domain}/karriere"

    # Kinds of careers page.

    def links_to_json_ld(self):
        page = html('<div id="app"></div>', head=json_ld(posting(self.title)) + SCRIPT)
        return listing({self.ad("/stellen/koch", page): "Mehr erfahren"})

    def id_links(self):
        return listing({self.ad("/index.php?id=7"): self.title})

    def a_second_page(self):
        self.put(f"{self.site}/seite/2", listing({self.ad("/jobs/2002"): self.title}))
        return listing({"/jobs/2001": "Maler"}, link("/seite/2", "Weiter"))

    def pdfs(self):
        text = f"{self.title}\n\nWir suchen per sofort.\nIhre Aufgaben\nSie kochen für alle Gäste."
        return listing({self.ad("/files/inserat.pdf", text_pdf(text)): "PDF"})

    def ads_on_the_page(self):
        return listing({}, f"<h2>{self.title}</h2>{AD}")

    def greenhouse_embed(self):
        self.board("https://job-boards.greenhouse.io/{}")
        return html(f'<div id="grnhse_app"></div>{greenhouse_widget(self.name)}')

    def ashby_frame(self):
        return listing({}, frame(self.board("https://jobs.ashbyhq.com/{}")))

    def links_into_lever(self):
        board = self.board("https://jobs.eu.lever.co/{}")
        return listing({f"{board}/{self.internet.boards[board][0].uuid}": self.title})

    def redirect_to_smartrecruiters(self):
        return redirect(self.board("https://jobs.smartrecruiters.com/{}"))

    def button_to_recruitee(self):
        return listing({}, ABOUT + link(self.board("https://{}.recruitee.com"), "Zu den Stellen"))


WAYS = (
    Employer.menu_in_german,
    Employer.language_choice_then_french_landing_page,
    Employer.redirect_then_portal_in_italian,
    Employer.under_about_us_in_a_frame,
    Employer.no_link_at_all,
)
KINDS = {
    Employer.links_to_json_ld: "page",
    Employer.id_links: "page",
    Employer.a_second_page: "page",
    Employer.pdfs: "page",
    Employer.ads_on_the_page: "page",
    Employer.greenhouse_embed: "greenhouse",
    Employer.ashby_frame: "ashby",
    Employer.links_into_lever: "lever",
    Employer.redirect_to_smartrecruiters: "smartrecruiters",
    Employer.button_to_recruitee: "recruitee",
}


def test_it_reaches_the_ads_of_fifty_domains_with_no_click(jobcache, internet):
    employers, expected = [], {}
    for number, (way, kind) in enumerate(product(WAYS, KINDS)):
        employer = Employer(internet, number)
        address = way(employer)
        employer.site = "/".join(address.split("/")[:3])
        employer.put(address, kind(employer))
        employers.append(employer)
        expected[way.__name__, kind.__name__] = (KINDS[kind], "complete", 1)

    jobcache("add", *(employer.domain for employer in employers))
    done = jobcache("run")

    states = [(s["family"], s["last_read"], s["open_ads"]) for s in jobcache.sources()]
    assert dict(zip(expected, states, strict=True)) == expected
    assert jobcache.titles() == sorted(employer.title for employer in employers)
    assert all(cell(ad, "description") for ad in jobcache.ads())
    assert (len(employers), done.code) == (50, 0)


def test_it_says_so_when_a_domain_has_no_careers_page(jobcache, internet):
    Employer(internet, 0).front(link("/kontakt", "Kontakt"))

    assert jobcache.read("firma0.example").code == 0
    assert "No careers page was found" in jobcache.source()["error"]


def test_it_goes_on_from_a_few_featured_jobs_to_all_of_them(jobcache, internet):
    employer = Employer(internet, 0)
    employer.front(menu=link("/karriere", "Karriere"))
    employer.put("/karriere", listing({"/jobs/1": "Koch"}, link("/jobs", "Alle Stellen")))
    employer.put("/jobs", listing({"/jobs/1": "Koch", "/jobs/2": "Maler"}))
    employer.put("/jobs/1", job_page("Koch"))
    employer.put("/jobs/2", job_page("Maler"))

    jobcache.read(employer.domain)
    assert (jobcache.source()["last_read"], jobcache.titles()) == ("complete", ["Koch", "Maler"])


def test_it_finds_a_site_that_answers_only_under_www(jobcache, internet):
    for path in ("/", "/robots.txt"):
        internet.pages[f"https://talwerk.example{path}"] = httpx.ConnectError("no such host")
    internet.pages[f"{SITE}/"] = html(ABOUT, menu=link("/stellen", "Jobs"))
    publish(internet, {"/stellen/koch": "Koch"})

    jobcache.read("talwerk.example")
    assert jobcache.titles() == ["Koch"]

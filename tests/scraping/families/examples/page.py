from tests.scraping.families.example import FRENCH, Example
from tests.support.internet import Reply
from tests.support.pages import AD, SITE, job_page, json_ld, link, listing, posting

PAGE_SIZE = 2
THUN = {"address": {"addressLocality": "Thun", "addressCountry": "CH"}}
STATED = posting("Koch 80%", hiringOrganization="Talwerk AG", jobLocation=THUN)


class Pages(Example):
    """A job is its path, the label of its link, and its page."""

    url = f"{SITE}/stellen"
    board_forms = ["talwerk.example/stellen/", f"{SITE}/stellen?utm_source=mail"]
    other_urls = [f"{SITE}/stellen?ort=bern", "https://jobs.talwerk.example/stellen"]
    job_forms = [f"{SITE}/stellen/koch", "http://talwerk.example/stellen/koch/#bewerben"]

    jobs = [
        ("/stellen/koch", "Mehr erfahren", job_page("Koch 80%", head=json_ld(STATED))),
        (
            "/emplois/juriste",
            "Juriste",
            job_page("Juriste", f"<p>Lieu de travail : Sion</p><h2>Missions</h2><p>{FRENCH}</p>"),
        ),
    ]
    expected = [
        {
            "title": "Koch 80%",
            "company": "Talwerk AG",
            "locations": [{"city": "Thun", "canton": "BE"}],
            "workload": {"min": 80, "max": 80},
            "language": "de",
            "url": f"{SITE}/stellen/koch",
        },
        {"title": "Juriste", "company": None, "locations": [{"city": "Sion"}], "language": "fr"},
    ]
    translated = ["Koch", "Cuisinier"]
    malformed = ("/stellen/leer", "Maler", job_page("", json_ld('{"@type": "JobPosting", "ti')))
    jobs_for_three_pages = 5

    def publish(self, internet, jobs):
        internet.pages |= {SITE + path: page for path, _, page in jobs}
        internet.pages[self.url] = lambda request: self._page(jobs, request)

    def publish_translated(self, internet):
        paths = {"de": "/stellen/koch-71", "fr": "/emplois/cuisinier-72"}
        head = "".join(
            f'<link rel="alternate" hreflang="{n}" href="{p}">' for n, p in paths.items()
        )
        text = f"<h2>Missions</h2><p>{FRENCH}</p><h2>Votre profil</h2><p>{FRENCH * 3}</p>"
        french = job_page("Cuisinier", text, head=head)
        jobs = [
            (paths["de"], "Koch", job_page("Koch", head=head)),
            (paths["fr"], "Cuisinier", french),
        ]
        self.publish(internet, [*jobs, self.jobs[1]])

    def remove(self, internet):
        internet.pages[self.url] = Reply(status=404)

    def numbered(self, number):
        return f"/stellen/{number}", "Details", job_page(f"Maler {number}", AD)

    def is_middle_page(self, request):
        return request.url.params.get("seite") == "2"

    def _page(self, jobs, request):
        number = int(request.url.params.get("seite", 1))
        shown, later = jobs[(number - 1) * PAGE_SIZE :][:PAGE_SIZE], jobs[number * PAGE_SIZE :]
        after = link(f"?seite={number + 1}", "Weiter") if later else ""
        return listing({path: label for path, label, _ in shown}, after if jobs else NO_JOBS)


NO_JOBS = "<p>Zurzeit sind keine Stellen frei.</p>"

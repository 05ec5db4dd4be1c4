"""One job, published on a board and on web pages."""

from dataclasses import replace

from scraping.fake.payloads import FakeJob
from tests.support.factories import BOARD
from tests.support.internet import Reply
from tests.support.private import job_page

BOILERPLATE = (
    "<p>Wir bauen seit drei Generationen Seilbahnen und Lifte für Kunden in den Alpen. Bei uns "
    "arbeiten Menschen, die Verantwortung übernehmen und einander helfen. Wir bieten Ihnen eine "
    "sorgfältige Einführung, fünf Wochen Ferien, eine gute Pensionskasse und Beiträge an Ihre "
    "Weiterbildung. Unsere Kantine kocht jeden Tag frisch, und das Abonnement für den Zug "
    "bezahlen wir. Wir freuen uns auf Ihre Unterlagen und melden uns innert einer Woche.</p>"
)
JOB = FakeJob(
    id=1,
    title="Sachbearbeiter Buchhaltung 80-100%",
    text=f"<p>Sie führen am Hauptsitz die Kreditoren und helfen beim Abschluss.</p>{BOILERPLATE}",
)
FRENCH = replace(
    JOB,
    title="Aide-comptable 80-100%",
    text="<p>Vous tenez les comptes des fournisseurs et vous participez à la clôture des comptes."
    " Nous vous offrons une introduction soignée et cinq semaines de vacances.</p>",
)
ON_BOARD = f"{BOARD}/jobs/1"
ON_SITE = "https://gletscherwerk.example/stellen/buchhaltung-4711"


class Publisher:
    def __init__(self, jobcache, internet):
        self.jobcache, self.internet = jobcache, internet

    def board(self, *jobs):
        self.internet.boards[BOARD] = list(jobs)
        assert self.jobcache.read(BOARD).code == 0

    def page(self, url, job, head="", body="", **values):
        page = job_page(
            job.title,
            head,
            description=job.text,
            datePosted=job.posted,
            hiringOrganization={"name": job.company},
            jobLocation={"address": {"addressLocality": job.city}},
            **values,
        )
        self._read(url, page.replace("</body>", f"{body}</body>"))

    def move(self, url, job):
        """The page now redirects to the job on its board."""
        self.internet.boards[BOARD] = [job]
        self._read(url, Reply(status=301, headers={"Location": ON_BOARD}))

    def _read(self, url, page):
        self.internet.pages[url] = page
        done = self.jobcache("import", url)
        assert done.code == 0, done.err

from html import escape

from sources.source_import import import_sources
from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example

PAGE = 100
IN_BERN = """<remoteStatus>hybrid</remoteStatus><tt:department>Verkauf</tt:department>
  <tt:locations><tt:location><tt:name>Hauptsitz</tt:name><tt:zip>3011</tt:zip>
    <tt:city>Bern</tt:city><tt:country>Switzerland</tt:country></tt:location></tt:locations>"""
STATED = {
    "hiringOrganization": {"name": "Alpina AG"},
    "validThrough": "2031-05-31T23:59:59+02:00",
    "baseSalary": {"currency": "CHF", "value": {"value": 6500, "unitText": "MONTH"}},
}


def job(number, title, text=ENGLISH, rss="<remoteStatus>none</remoteStatus>", stated=None):
    return {"path": f"/jobs/{number}-a-slug", "title": title, "text": text, "rss": rss} | {
        "stated": stated or {}
    }


class BothFeeds(Example):
    site = url = "https://alpina.teamtailor.com"
    board_forms = [f"{site}/de/jobs?query=x", f"{site}/jobs.rss", f"{site}/departments/sales"]
    other_urls = ["https://app.teamtailor.com", "https://alpina.na.teamtailor.com"]
    job_forms = [f"{site}/jobs/501-berater-in", f"{site}/en-GB/jobs/501/applications/new"]
    jobs = [job(501, "Berater:in", GERMAN, IN_BERN, STATED), job(502, "Sales & Support")]
    expected = [
        {
            "title": "Berater:in",
            "language": "de",
            "description": GERMAN,
            "company": "Alpina AG",
            "locations": [{"city": "Bern", "country": "CH"}],
            "work_mode": "hybrid",
            "department": "Verkauf",
            "salary": {"min": 6500, "max": 6500, "currency": "CHF", "period": "month"},
            "source_job_id": "501",
            "posted_at": "2026-12-01T08:00:00Z",
            "valid_through": "2031-05-31T21:59:59Z",
        },
        {"title": "Sales & Support", "company": "Alpina", "work_mode": None},
    ]
    translated = ["Berater:in", "Conseiller·ère"]
    malformed = job(509, "")
    jobs_for_three_pages = 2 * PAGE + 1

    def publish(self, internet, jobs):
        internet.pages = self.feeds(self.site, jobs)

    def feeds(self, base, jobs):
        def page(request):
            return jobs[int(request.url.params["offset"]) :][:PAGE]

        def rss(request):
            items = "".join(
                f"<item><title>{escape(j['title'])}</title><link>{base}{j['path']}</link>"
                f"<description>&lt;p&gt;{j['text']}&lt;/p&gt;</description>{j['rss']}"
                "<pubDate>Tue, 01 Dec 2026 09:00:00 +0100</pubDate></item>"
                for j in page(request)
            )
            channel = f"<channel><title>Alpina</title>{items}</channel>"
            return f'<rss xmlns:tt="https://teamtailor.com/locations">{channel}</rss>'

        def json_feed(request):
            items = [
                {"url": base + j["path"], "title": j["title"], "content_html": j["text"]}
                | {"_jobposting": j["stated"]}
                for j in page(request)
            ]
            return {"title": "Alpina", "items": items}

        return {f"{base}/jobs.rss": rss, f"{base}/jobs.json": json_feed}

    def publish_translated(self, internet, others=()):
        """One job is published in French alone, and the Italian site translates nothing."""
        jobs = [*self.jobs, *others]
        french = [job(501, "Conseiller·ère", FRENCH, IN_BERN), job(503, "Juriste", FRENCH)]
        self.publish(internet, jobs)
        internet.pages |= self.feeds(f"{self.site}/fr", french) | self.feeds(
            f"{self.site}/it", jobs
        )
        internet.pages[f"{self.site}/jobs"] = (
            f'<a href="/fr/jobs">Français</a><a href="{self.site}/it">Italiano</a>'
            '<a href="https://alpina.example/es">Home</a>'
        )

    def remove(self, internet):
        pass

    def numbered(self, number):
        return job(number, f"Buyer {number}")

    def is_middle_page(self, request):
        return request.url.params.get("offset") == str(PAGE)


class JsonFeedOnCustomDomain(BothFeeds):
    site = url = "https://karriere.alpina.example"
    board_forms = other_urls = []
    job_forms = [f"{site}/jobs/501"]
    job_aliases = [f"{site}/jobs/501-a-slug"]
    expected = [{"title": "Berater:in", "salary": {"min": 6500}}, {"title": "Sales & Support"}]
    jobs_for_three_pages = None
    can_import = False

    def publish(self, internet, jobs):
        super().publish(internet, jobs)
        del internet.pages[f"{self.site}/jobs.rss"]

    def add(self, jobcache):
        return import_sources(f"url,family\n{self.url},teamtailor".encode(), by="t").lines[0].source

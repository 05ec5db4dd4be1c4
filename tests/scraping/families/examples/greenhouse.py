from html import escape

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example
from tests.support.internet import Reply

API = "https://boards-api.greenhouse.io/v1/boards/alpina/jobs"


class Board(Example):
    url = "https://job-boards.greenhouse.io/alpina"
    board_forms = [
        "boards.greenhouse.io/Alpina/",
        "https://job-boards.eu.greenhouse.io/alpina",
        "https://boards.greenhouse.io/embed/job_board?for=alpina",
        "https://boards.eu.greenhouse.io/embed/job_board/js?for=alpina",
        f"{API}?content=true",
    ]
    other_urls = ["https://www.greenhouse.io/alpina", "https://notgreenhouse.io/alpina"]
    job_forms = [
        "https://job-boards.greenhouse.io/alpina/jobs/5501",
        "https://boards.greenhouse.io/alpina/jobs/5501?gh_src=mail#app",
        "https://job-boards.eu.greenhouse.io/alpina/jobs/5501",
        "https://boards.greenhouse.io/embed/job_app?for=alpina&token=5501",
        f"{API}/5501",
    ]
    job_aliases = ["https://alpina.example/careers?gh_jid=5501"]
    jobs = [
        {
            "id": 5501,
            "internal_job_id": 91,
            "title": "Data Engineer",
            "company_name": "Alpina AG",
            "absolute_url": "https://alpina.example/careers?gh_jid=5501",
            "location": {"name": "Hybrid"},
            "offices": [{"name": "Head office", "location": "Zurich, Switzerland"}],
            "departments": [{"name": "Platform"}],
            "metadata": [{"name": "Workload", "value": "80-100%"}],
            "content": escape(f"<p>{ENGLISH}</p><ul><li>Research &amp; teaching</li></ul>"),
            "first_published": "2026-11-02T09:00:00-05:00",
            "updated_at": "2026-12-01T10:00:00-05:00",
            "application_deadline": "2036-01-31T12:00:00Z",
            "pay_input_ranges": [
                {
                    "min_cents": 11000000,
                    "max_cents": 13000000,
                    "currency_type": "CHF",
                    "title": "Annual salary",
                }
            ],
        },
        {
            "id": 5502,
            "internal_job_id": 92,
            "title": "Sachbearbeiterin Einkauf",
            "location": {"name": "Bern (not remote)"},
            "metadata": [{"name": "Remote", "value": "No"}],
            "content": escape(f"<p>{GERMAN}</p>"),
            "updated_at": "2026-12-01T10:00:00Z",
        },
    ]
    expected = [
        {
            "title": "Data Engineer",
            "url": "https://alpina.example/careers?gh_jid=5501",
            "language": "en",
            "company": "Alpina AG",
            "description": f"{ENGLISH}\n- Research & teaching",
            "locations": [{"canton": "ZH", "country": "CH"}],
            "work_mode": "hybrid",
            "workload": {"min": 80, "max": 100},
            "salary": {"min": 110000, "max": 130000, "currency": "CHF", "period": "year"},
            "department": "Platform",
            "source_job_id": "5501",
            "posted_at": "2026-11-02T14:00:00Z",
            "updated_at": "2026-12-01T15:00:00Z",
        },
        # An edit does not make an ad new.
        {"title": "Sachbearbeiterin Einkauf", "language": "de", "posted_at": None},
    ]
    translated = ["Koch", "Cuisinier"]
    malformed = {"id": 5503, "title": None, "location": "Basel"}
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        internet.pages = {f"{API}/{job['id']}": job for job in jobs}
        internet.pages[API] = {"jobs": jobs, "meta": {"total": len(jobs)}}

    def publish_translated(self, internet):
        posts = [(1, 91, "Koch", GERMAN), (2, 91, "Cuisinier", FRENCH), (3, 92, "Cook", ENGLISH)]
        jobs = [
            {"id": n, "internal_job_id": key, "title": title, "content": text}
            | {"location": {"name": "Biel"}}
            for n, key, title, text in posts
        ]
        self.publish(internet, jobs)

    def remove(self, internet):
        internet.pages[API] = Reply({"status": 404, "error": "Job not found"}, 404)

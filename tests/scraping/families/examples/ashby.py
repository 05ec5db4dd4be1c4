from tests.scraping.families.example import ENGLISH, Example
from tests.support.internet import Reply

API = "https://api.ashbyhq.com/posting-api/job-board/alpina%20ai"
FIRST, SECOND, UNLISTED, BAD = (f"7f000000-aaaa-4bbb-8ccc-00000000000{n}" for n in (1, 2, 3, 4))


class BoardWithASpace(Example):
    url = "https://jobs.ashbyhq.com/Alpina%20AI"
    board_forms = ["https://jobs.ashbyhq.com/alpina ai", f"{url}/embed?version=2", API]
    other_urls = ["https://jobs.ashbyhq.com/alpina", "https://www.ashbyhq.com/alpina%20ai"]
    job_forms = [
        f"{url}/{FIRST}",
        f"{url}/{FIRST}/application?utm_source=mail",
        f"{url}?ashby_jid={FIRST}",
    ]
    job_aliases = [f"https://alpina.example/jobs?ashby_jid={FIRST}"]
    jobs = [
        {
            "id": FIRST,
            "title": "Research Scientist",
            "jobUrl": f"{url}/{FIRST}",
            "applyUrl": f"{url}/{FIRST}/application",
            "department": "Research",
            "location": "Bern",
            "address": {
                "postalAddress": {"addressLocality": "Bern", "addressCountry": "Switzerland"}
            },
            "secondaryLocations": [{"location": "Munich", "address": {"addressCountry": "DE"}}],
            "isListed": True,
            "isRemote": True,
            "workplaceType": "Hybrid",
            "employmentType": "Temporary",
            "publishedAt": "2026-10-05T08:30:00.000+00:00",
            "descriptionHtml": f"<p>{ENGLISH}</p>",
            "compensation": {
                "summaryComponents": [
                    {"compensationType": "EquityPercentage", "minValue": 0.1, "maxValue": 0.2},
                    {
                        "compensationType": "Salary",
                        "interval": "1 YEAR",
                        "currencyCode": "CHF",
                        "minValue": 120000,
                        "maxValue": 150000,
                    },
                ]
            },
        },
        {
            "title": "Office Manager",
            "jobUrl": f"{url}/{SECOND}",
            "location": "Chur",
            "isRemote": False,
            "employmentType": "FullTime",
            "descriptionPlain": ENGLISH,
        },
        {"id": UNLISTED, "title": "Next CFO", "isListed": False, "descriptionPlain": ENGLISH},
    ]
    expected = [
        {
            "title": "Research Scientist",
            "description": ENGLISH,
            "locations": [{"canton": "BE", "country": "CH"}, {"country": "DE"}],
            "work_mode": "hybrid",
            "employment_type": "temporary",
            "salary": {"min": 120000, "max": 150000, "currency": "CHF", "period": "year"},
            "department": "Research",
            "apply_url": f"{url}/{FIRST}/application",
            "posted_at": "2026-10-05T08:30:00Z",
        },
        {"title": "Office Manager", "work_mode": None, "source_job_id": SECOND},
    ]
    without_translations = "Its API gives a job neither a language nor a key that others share."
    malformed = {"id": BAD, "title": "", "address": 7}
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        internet.pages[API] = {"apiVersion": "1", "jobs": jobs}

    def remove(self, internet):
        internet.pages[API] = Reply(b"Not Found", 404)

from tests.scraping.families.example import ENGLISH, Example
from tests.support.internet import Reply

SITE = "https://alpina.careers.hibob.com"
FIRST, SECOND, THIRD = (f"d1000000-aaaa-4bbb-8ccc-00000000000{n}" for n in (1, 2, 3))


class Board(Example):
    url = f"{SITE}/jobs"
    board_forms = [SITE, f"{SITE}/api/job-ad"]
    other_urls = ["https://app.hibob.com/alpina", "https://careers.hibob.com/alpina"]
    job_forms = [f"{url}/{FIRST}", f"{url}/{FIRST.upper()}/apply"]
    jobs = [
        {
            "id": FIRST,
            "title": "Payroll Specialist",
            "department": "People",
            "site": "Head office",
            "country": "Switzerland",
            "postingLocations": [{"name": "Lucerne", "city": "Lucerne", "country": "Switzerland"}],
            "employmentType": "Permanent",
            "workspaceTypeId": "on_site",
            "description": f"<p>{ENGLISH}</p>",
            "requirements": "<ul><li>Care for detail</li></ul>",
            "benefits": "",
            "sectionLabels": {"requirements": "About you", "benefits": "Our offer"},
            "publishedAt": "2026-09-24T13:45:03.660569Z",
            "payTransparencyMinSalary": 85000,
            "payTransparencyMaxSalary": 95000,
            "payTransparencySalaryCurrency": "CHF",
            "payTransparencySalaryPayPeriod": "Annual",
        },
        {
            "id": SECOND,
            "title": "Recruiter",
            "site": "Vienna",
            "country": "Austria",
            "workspaceType": "Hybrid",
            "description": ENGLISH,
        },
    ]
    expected = [
        {
            "title": "Payroll Specialist",
            "company": "Alpina AG",
            "description": f"{ENGLISH}\nAbout you\n- Care for detail",
            "locations": [{"canton": "LU", "country": "CH"}],
            "work_mode": "onsite",
            "employment_type": "permanent",
            "salary": {"min": 85000, "max": 95000, "currency": "CHF", "period": "year"},
            "department": "People",
            "posted_at": "2026-09-24T13:45:03Z",
        },
        {"title": "Recruiter", "work_mode": "hybrid", "locations": [{"country": "AT"}]},
    ]
    without_translations = "Its careers site gives a job in one language, with no shared key."
    malformed = {"id": THIRD}
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        def listing(request):
            is_named = request.headers.get("companyIdentifier") == "alpina"
            return {"jobAdDetails": jobs} if is_named else Reply(status=401)

        internet.pages[f"{SITE}/api/job-ad"] = listing
        internet.pages[f"{SITE}/api/career-site"] = {"companyName": "Alpina AG"}

    def remove(self, internet):
        internet.pages[f"{SITE}/api/job-ad"] = Reply(status=401)

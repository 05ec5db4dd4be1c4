from tests.scraping.families.example import ENGLISH, Example, without
from tests.support.internet import Reply

SITE = "https://alpina.bamboohr.com"
NOWHERE = {"country": None, "state": None, "city": None}


class Board(Example):
    url = f"{SITE}/careers"
    board_forms = [SITE, f"{SITE}/jobs/", f"{SITE}/js/embed.js", f"{SITE}/careers/list"]
    other_urls = ["https://www.bamboohr.com/careers", f"{SITE}/login.php"]
    marked_pages = {
        "https://alpina.example/jobs": '<div id="BambooHR" data-domain="alpina.bamboohr.com"></div>'
    }
    job_forms = [f"{SITE}/careers/21?source=mail", f"{SITE}/jobs/view.php?id=21"]
    jobs = [
        {
            "id": "21",
            "jobOpeningName": "Boat Builder",
            "jobOpeningStatus": "Open",
            "description": f"<p>{ENGLISH}</p>",
            "departmentLabel": "Shipyard",
            "employmentStatusLabel": "Contractor",
            "location": {"city": "Romanshorn", "state": "Thurgau", "addressCountry": "Switzerland"},
            "atsLocation": NOWHERE,
            "locationType": "2",
            "compensation": "CHF 45 - 55 per hour",
            "minimumExperience": "Entry-level",
        },
        {
            "id": "22",
            "jobOpeningName": "Naval Architect",
            "description": f"<p>{ENGLISH}</p>",
            "location": NOWHERE,
            "atsLocation": {"country": "Germany", "state": None, "city": None},
            "locationType": "1",
        },
    ]
    expected = [
        {
            "title": "Boat Builder",
            "url": f"{SITE}/careers/21",
            "company": "Alpina Werft",
            "description": ENGLISH,
            "locations": [{"city": "Romanshorn", "canton": "TG"}],
            "work_mode": "hybrid",
            "employment_type": "contract",
            "seniority": "junior",
            "salary": {"min": 45, "max": 55, "currency": "CHF", "period": "hour"},
            "department": "Shipyard",
        },
        {"title": "Naval Architect", "work_mode": "remote", "applicant_regions": ["Germany"]},
    ]
    without_translations = "A job has one text, and no key that others share."
    malformed = {"id": "23", "jobOpeningName": None, "location": "here"}
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        rows = [without(job, "description") for job in jobs]
        internet.pages = {
            f"{self.url}/list": {"meta": {"totalCount": len(jobs)}, "result": rows},
            f"{self.url}/company-info/": {"result": {"name": "Alpina Werft"}},
        } | {f"{self.url}/{job['id']}/detail": {"result": {"jobOpening": job}} for job in jobs}

    def remove(self, internet):
        internet.pages[f"{self.url}/list"] = Reply(
            b"", 302, {"Location": "https://www.bamboohr.com"}
        )
        internet.pages["https://www.bamboohr.com"] = "<h1>HR software</h1>"

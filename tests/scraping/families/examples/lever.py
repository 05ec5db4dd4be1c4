from tests.scraping.families.example import ENGLISH, Example
from tests.support.internet import Reply

FIRST, SECOND, THIRD = (f"0b1c2d3e-aaaa-4bbb-8ccc-00000000000{n}" for n in (1, 2, 3))


class EuropeanBoard(Example):
    url = "https://jobs.eu.lever.co/Alpina"
    api = "https://api.eu.lever.co/v0/postings/Alpina"
    board_forms = [f"{url}/?team=Sales", f"{api}?mode=json", f"{url}/{FIRST}"]
    # The name is case-sensitive, and the other instance has other customers.
    other_urls = ["https://jobs.eu.lever.co/alpina", "https://jobs.lever.co/Alpina"]
    job_forms = [
        f"{url}/{FIRST}",
        f"{url}/{FIRST}/apply?lever-source=mail",
        f"{url}/{FIRST.upper()}",
        f"{api}/{FIRST}",
    ]
    jobs = [
        {
            "id": FIRST,
            "text": "Account Manager",
            "hostedUrl": f"{url}/{FIRST}",
            "applyUrl": f"{url}/{FIRST}/apply",
            "country": "CH",
            "workplaceType": "hybrid",
            "categories": {
                "location": "Lausanne",
                "allLocations": ["Lausanne", "Lyon"],
                "commitment": "Permanent",
                "department": "Sales",
            },
            "description": f"<div>{ENGLISH}</div>",
            "lists": [{"text": "Your tasks", "content": "<li>Listen</li><li>Advise</li>"}],
            "additional": "<div>We look forward to meeting you.</div>",
            "salaryRange": {
                "min": 90000,
                "max": 105000,
                "currency": "CHF",
                "interval": "per-year-salary",
            },
            "createdAt": 1767225600000,
        },
        {
            "id": SECOND,
            "text": "Receptionist",
            "workplaceType": "on-site",
            "categories": {"location": "Basel", "team": "Office"},
            "descriptionPlain": ENGLISH,
        },
    ]
    expected = [
        {
            "title": "Account Manager",
            "url": f"{url}/{FIRST}",
            "company": None,
            "description": (
                f"{ENGLISH}\nYour tasks\n- Listen\n- Advise\nWe look forward to meeting you."
            ),
            "locations": [{"city": "Lausanne", "country": "CH"}, {"country": "FR"}],
            "work_mode": "hybrid",
            "employment_type": "permanent",
            "salary": {"min": 90000, "max": 105000, "currency": "CHF", "period": "year"},
            "department": "Sales",
            "apply_url": f"{url}/{FIRST}/apply",
            "posted_at": "2026-01-01T00:00:00Z",
        },
        {
            "title": "Receptionist",
            "description": ENGLISH,
            "work_mode": "onsite",
            "department": "Office",
        },
    ]
    without_translations = "Its API gives a job neither a language nor a key that others share."
    malformed = {"id": THIRD, "text": {"en": None}}
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        internet.pages = {f"{self.api}/{job['id']}": job for job in jobs} | {self.api: jobs}

    def remove(self, internet):
        internet.pages[self.api] = Reply({"ok": False, "error": "Document not found"}, 404)

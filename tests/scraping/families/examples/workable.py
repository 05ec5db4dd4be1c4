import json

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example, without
from tests.support.internet import Reply

SITE = "https://apply.workable.com"
WIDGET = f"{SITE}/api/v1/widget/accounts/4711"
ZUG, PORTO = {"city": "Zug", "countryCode": "CH"}, {"city": "Porto", "countryCode": "PT"}


def record(number, title, **more):
    return {
        "shortcode": f"A1B2C3D{number:03}",
        "title": title,
        "description": f"<p>{ENGLISH}</p>",
        "locations": [ZUG],
        "state": "published",
    } | more


def widget_rows(job):
    row = {name: job[name] for name in ("shortcode", "title", "description")}
    row |= {"telecommuting": job.get("workplace") == "remote", "industry": "Insurance"}
    row |= {"experience": job.get("experience", ""), "published_on": "2026-12-03"}
    return [row | {"locations": [place]} for place in job["locations"]]


class Widget(Example):
    url = f"{SITE}/4711/"
    board_forms = ["https://4711.workable.com/jobs/123456", f"{WIDGET}?details=true"]
    other_urls = ["https://www.workable.com/4711", "https://jobs.workable.com/4711"]
    marked_pages = {
        "https://alpina.example/jobs": (
            '<script src="https://www.workable.com/assets/embed.js"></script>'
            "<script>whr(document).ready(function(){whr_embed(4711, {detail: 'titles'})})</script>"
        )
    }
    job_forms = [
        f"{SITE}/j/A1B2C3D001",
        f"{SITE}/4711/j/a1b2c3d001/apply/",
        "https://4711.workable.com/j/A1B2C3D001",
    ]
    jobs = [
        record(
            1,
            "Claims Handler",
            locations=[ZUG, PORTO, {"city": "Graz", "countryCode": "AT", "hidden": True}],
            workplace="hybrid",
            experience="Entry level",
            type="temporary",
            department=["Operations", "Claims"],
            salary_from=80000,
            salary_to=90000,
            salary_currency_iso_code="CHF",
            salary_frequency="year",
        ),
        record(2, "Actuary", workplace="remote"),
    ]
    expected = [
        {
            "title": "Claims Handler",
            "url": f"{SITE}/j/A1B2C3D001",
            "company": "Alpina",
            "description": ENGLISH,
            "locations": [{"canton": "ZG"}, {"country": "PT"}, {"city": None, "country": "AT"}],
            "work_mode": "hybrid",
            "employment_type": "temporary",
            "seniority": "junior",
            "salary": {"min": 80000, "max": 90000, "currency": "CHF", "period": "year"},
            "industry": "Insurance",
            "department": "Claims",
        },
        {"title": "Actuary", "work_mode": "remote"},
    ]
    translated = ["Koch", "Cuisinier"]
    malformed = record(3, None)
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        rows = [row for job in jobs for row in widget_rows(job)]
        internet.pages = {WIDGET: {"name": "Alpina", "jobs": rows}}
        for job in jobs:
            code = job["shortcode"]
            internet.pages[f"{SITE}/api/v2/accounts/4711/jobs/{code}"] = job
            internet.pages[f"{SITE}/j/{code}"] = Reply(b"", 301, {"Location": f"/4711/j/{code}"})

    def publish_translated(self, internet):
        jobs = [
            record(1, "Koch", description=GERMAN, code="K-17"),
            record(2, "Cuisinier", description=FRENCH, code="K-17"),
            record(3, "Cook", code="K-18"),
        ]
        self.publish(internet, jobs)

    def remove(self, internet):
        internet.pages[WIDGET] = Reply(b"Not Found", 404)


class PagedList(Widget):
    expected = [without(Widget.expected[0], "company", "industry"), Widget.expected[1]]
    jobs_for_three_pages = 21

    def publish(self, internet, jobs):
        def search(request):
            start = int(json.loads(request.content).get("token", 0))
            later = {"nextPage": str(start + 10)} if start + 10 < len(jobs) else {}
            rows = [without(job, "description") for job in jobs[start : start + 10]]
            return {"total": len(jobs), "results": rows} | later

        super().publish(internet, jobs)
        del internet.pages[WIDGET]
        internet.pages[f"{SITE}/api/v3/accounts/4711/jobs"] = search

    def numbered(self, number):
        return record(number, f"Actuary {number}")

    def is_middle_page(self, request):
        return request.method == "POST" and json.loads(request.content).get("token") == "10"

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example

API = "https://ohws.prospective.ch/public/v1"
PAGE = 3


def viewkey(number):
    return f"{number:08x}-aaaa-4bbb-8ccc-0123456789ab"


def job(number, title, **facts):
    return {
        "id": number,
        "viewkey": viewkey(number),
        "title": title,
        "start_date": "2026-12-01T08:00:00Z",
        "end_date": "2036-11-28T22:59:59Z",
        "links": {"directlink": f"https://jobs.alpina.example/stellen/slug/{viewkey(number)}"},
        "szas": {"sza_tasks": FRENCH} | facts,
    }


FACTS = {
    "sza_tasks": f"<ul><li>{GERMAN}</li></ul>",
    "sza_requirements": "Freude am Beruf",
    "sza_pensum.min": "60",
    "sza_pensum.max": 80,
    "sza_location.city": "Olten",
    "sza_location.zip": "4600",
    "sza_location.country": "Schweiz",
    "sza_employment_type": "Befristet",
    "sza_salary": "CHF 5'200 pro Monat",
    "sza_industry": "Verkehr",
    "sza_apply_link": "https://apply.alpina.example/1",
}


class Medium(Example):
    url = "https://ohws.prospective.ch/public/v2/careercenter/1000777/?lang=fr"
    board_forms = [f"{API}/careercenter/1000777/", f"{API}/medium/1000777/jobs?offset=0"]
    other_urls = [f"{API}/careercenter/1000778/", "https://www.prospective.ch/kunden"]
    job_forms = [f"{API}/jobs/{viewkey(1)}", f"{API}/redirect/{viewkey(1).upper()}/ats"]
    job_aliases = [f"https://jobs.alpina.example/postes-vacants/autre/{viewkey(1)}"]
    jobs = [
        job(1, "Zugbegleiter:in", **FACTS) | {"end_date": "2031-01-31T22:59:59Z"},
        job(2, "Agent·e de train") | {"attributes": {"30": ["Teilzeit 50%"]}},
    ]
    expected = [
        {
            "title": "Zugbegleiter:in",
            "url": jobs[0]["links"]["directlink"],
            "description": f"- {GERMAN}\nFreude am Beruf",
            "workload": {"min": 60, "max": 80},
            "locations": [{"city": "Olten", "canton": "SO"}],
            "employment_type": "temporary",
            "salary": {"min": 5200, "currency": "CHF", "period": "month"},
            "industry": "Verkehr",
            "apply_url": "https://apply.alpina.example/1",
            "source_job_id": "1",
            "valid_through": "2031-01-31T22:59:59Z",
        },
        {"title": "Agent·e de train", "language": "fr", "workload": {"max": 50}}
        | {"valid_through": None},
    ]
    translated = ["Koch", "Cuisinier"]
    malformed = job(9, "No key") | {"viewkey": None}
    jobs_for_three_pages = 2 * PAGE + 1

    def publish(self, internet, jobs):
        def listing(request):
            return {"total": len(jobs), "jobs": jobs[int(request.url.params["offset"]) :][:PAGE]}

        internet.pages = {f"{API}/medium/1000777/jobs": listing} | {
            f"{API}/jobs/{j['viewkey']}": f"<h1>{j['title']}</h1>{j['szas']['sza_tasks'] * 4}"
            for j in jobs
        }

    def publish_translated(self, internet):
        ads = [(1, "Koch", GERMAN, "17"), (2, "Cuisinier", FRENCH, "17"), (3, "Cook", ENGLISH, "")]
        jobs = [
            job(n, title, sza_tasks=text, sza_reference_code=code, sza_location="Biel")
            | {"hk_id": "1000555"}
            for n, title, text, code in ads
        ]
        self.publish(internet, jobs)

    def remove(self, internet):
        pass

    def numbered(self, number):
        return job(number, f"Agent {number}")

    def is_middle_page(self, request):
        return request.url.params.get("offset") == str(PAGE)

import json
from collections import Counter

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example, without
from tests.support.internet import Reply

SITE = "https://careers.alpina.example"
BASE = f"{SITE}/global/en"
SETTINGS = {"widgetApiEndpoint": f"{SITE}/widgets", "locale": "en_global", "baseUrl": f"{BASE}/"}
PAGE = 3


def page(data, head=""):
    return (
        f"<html><head>{head}<script>var phApp = phApp || {json.dumps(SETTINGS)};"
        f' phApp.ddo = {json.dumps(data)}; phApp.sessionParams = {{"csrfToken": "c5"}};</script>'
        "</head><body><p>We're sorry, this job has been filled.</p></body></html>"
    )


def record(number, title, **more):
    return {
        "jobId": f"R{number}",
        "title": title,
        "description": f"<p>{ENGLISH}</p><p>Apply today.</p>",
        "descriptionTeaser": ENGLISH[:50],
        "country": "Switzerland",
    } | more


class Board(Example):
    url = f"{BASE}/search-results?keywords=claims"
    other_urls = [f"{SITE}/ch/de/search-results"]
    marked_pages = {f"{BASE}/search-results": page({}), f"{BASE}/c/sales-jobs": page({})}
    job_forms = [f"{BASE}/job/R1", f"{BASE}/job/R1/?utm_source=mail"]
    job_aliases = [f"{BASE}/job/R1/Underwriter"]
    can_import = False  # a page of its own is read as any other, and that takes its JSON-LD
    jobs = [
        record(
            1,
            "Underwriter",
            reqId="102269",
            companyName="Alpina Insurance",
            city="Winterthur",
            multi_location_array=[
                {"city": "Winterthur", "country": "Switzerland"},
                {"location": "Milan, Italy"},
            ],
            category="Underwriting",
            remote="Hybrid working",
            employmentType="Permanent",
            applyUrl="https://alpina.example/apply/102269",
            postedDate="2026-08-28T07:05:24.000+0000",
        ),
        record(2, "Loss Adjuster"),
    ]
    expected = [
        {
            "title": "Underwriter",
            "url": f"{BASE}/job/R1",
            "company": "Alpina Insurance",
            "description": f"{ENGLISH}\nApply today.",
            "locations": [{"city": "Winterthur", "canton": "ZH"}, {"country": "IT"}],
            "work_mode": "hybrid",
            "employment_type": "permanent",
            "department": "Underwriting",
            "apply_url": "https://alpina.example/apply/102269",
            "source_job_id": "102269",
            "posted_at": "2026-08-28T07:05:24Z",
        },
        {"title": "Loss Adjuster"},
    ]
    translated = ["Underwriter", "Risikoprüferin"]
    malformed = record(3, None)
    jobs_for_three_pages = 2 * PAGE + 1
    token = None

    def publish(self, internet, jobs):
        def search(request):
            asked = json.loads(request.content)
            if request.headers.get("x-csrf-token") != self.token or asked["lang"] != "en_global":
                return Reply(status=403)
            chosen = asked["selected_fields"].get("country")
            found = [job for job in jobs if not chosen or job["country"] in chosen]
            rows = [without(job, "description") for job in found[asked["from"] :][:PAGE]]
            counts = {"field": "country", "value": Counter(job["country"] for job in jobs)}
            rows = [row | {"ml_score": len(internet.requests)} for row in rows]
            data = {"jobs": rows, "aggregations": [counts]}
            return {"refineSearch": {"status": 200, "totalHits": len(found), "data": data}}

        internet.pages = {f"{SITE}/widgets": search} | self.marked_pages
        for job in jobs:
            url = f"{BASE}/job/{job['jobId']}"
            canonical = f'<link rel="canonical" href="{url}/{job["title"]}">'
            internet.pages[url] = page({"jobDetail": {"data": {"job": job}}}, canonical)

    def publish_translated(self, internet):
        """The Italian page is not translated, and the French link leads to another job."""
        self.publish(internet, self.jobs)
        versions = {
            "global/en": self.jobs[0],
            "ch/de": self.jobs[0] | {"title": "Risikoprüferin", "description": GERMAN},
            "ch/it": self.jobs[0] | {"locale": "it_CH"},
            "ch/fr": record(7, "Actuaire", description=FRENCH),
        }
        links = "".join(
            f'<link rel="alternate" hreflang="{path[-2:]}" href="/{path}/job/R1">'
            for path in versions
        )
        for path, job in versions.items():
            internet.pages[f"{SITE}/{path}/job/R1"] = page(
                {"jobDetail": {"data": {"job": job}}}, links
            )

    def remove(self, internet):
        internet.pages[f"{SITE}/widgets"] = Reply(b"", 301, {"Location": "https://alpina.example/"})

    def numbered(self, number):
        return record(number, f"Underwriter {number}")

    def is_middle_page(self, request):
        return request.method == "POST" and json.loads(request.content)["from"] == PAGE


class BoardThatWantsItsToken(Board):
    token = "c5"

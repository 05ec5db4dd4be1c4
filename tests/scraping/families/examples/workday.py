import json
from collections import Counter

from tests.scraping.families.example import ENGLISH, GERMAN, Example
from tests.support.internet import Reply

CAP = 2000


def posting(number, title, **more):
    return {
        "title": title,
        "jobDescription": f"<p>{ENGLISH}</p>",
        "location": "Basel",
        "country": {"descriptor": "Switzerland"},
        "jobReqId": f"R_{number}",
        "posted": True,
        "facets": {},
    } | more


def path_of(job):
    return f"/job/{job['location'].replace(' ', '-')}/{job['title']}_{job['jobReqId']}".replace(
        " ", "-"
    )


class Tenant:
    """Workday's API, with its cap and its paging traps. A job's `facets` are its facet values."""

    def __init__(self, jobs, is_capped=True):
        self.jobs, self.is_capped = jobs, is_capped
        self.posted_on = "Posted Today"
        self._found = {}

    def pages(self, api):
        details = {api + path_of(job): lambda _, job=job: self.detail(job) for job in self.jobs}
        return details | {f"{api}/jobs": self.search}

    def detail(self, job):
        return {
            "jobPostingInfo": job | {"postedOn": self.posted_on},
            "hiringOrganization": {"name": "Alpina AG"},
            "similarJobs": [{"title": "Another job", "postedOn": self.posted_on}],
        }

    def search(self, request):
        asked = json.loads(request.content)
        if asked["limit"] > 20:
            return Reply({"errorCode": "HTTP_400"}, 400)
        found, offset = self.matching(asked["appliedFacets"]), asked["offset"]
        total = min(len(found), CAP) if self.is_capped else len(found)
        start = offset if offset < total else 0
        rows = [
            {"title": job["title"], "externalPath": path_of(job), "postedOn": self.posted_on}
            for job in found[start : min(start + asked["limit"], total)]
        ]
        if offset:
            return {"total": 0, "jobPostings": rows, "facets": []}
        return {"total": total, "jobPostings": rows, "facets": self.facets(asked["appliedFacets"])}

    def matching(self, applied):
        key = json.dumps(applied)
        if key not in self._found:
            self._found[key] = [
                job
                for job in self.jobs
                if all(f"id {job['facets'].get(name)}" in ids for name, ids in applied.items())
            ]
        return self._found[key]

    def facets(self, applied):
        facets, places = [], []
        for name in sorted({name for job in self.jobs for name in job["facets"]}):
            others = {other: ids for other, ids in applied.items() if other != name}
            counts = Counter(job["facets"].get(name) for job in self.matching(others))
            values = [
                {"id": f"id {v}", "descriptor": v, "count": n} for v, n in counts.items() if v
            ]
            group = places if name.startswith("location") else facets
            group.append({"facetParameter": name, "values": values})
        return [*facets, {"facetParameter": "locationMainGroup", "values": places}]


class Board(Example):
    host = "https://alpina.wd3.myworkdayjobs.com"
    url = f"{host}/en-US/External"
    api = f"{host}/wday/cxs/alpina/external"
    board_forms = [f"{host}/external?q=chemist", f"{host}/de-DE/External/login", f"{api}/jobs"]
    other_urls = [
        f"{host}/Campus",
        f"{host}/en-US",
        "https://alpina.wd5.myworkdayjobs.com/External",
    ]
    job_forms = [
        f"{url}/job/Basel/Laborant_R_1",
        f"{host}/External/job/Basel/Laborant_R_1/apply/applyManually?source=mail",
        f"{url}/jobs/details/Laborant_R_1",
        f"{host}/de-DE/external/details/An-earlier-title_R_1",
        "https://wd3.myworkdaysite.com/fr-FR/recruiting/alpina/External/job/Basel/Laborant_R_1",
        f"{api}/job/Basel/Laborant_R_1",
    ]
    jobs = [
        posting(
            1,
            "Laborant",
            jobDescription=f"<p>{GERMAN}</p>",
            additionalLocations=["Germany, Munich"],
            remoteType="80-100%",
            startDate="2026-11-30",
            endDate="2035-01-31",
            externalUrl=f"{host}/External/job/Basel/Laborant_R_1",
        ),
        posting(2, "Chemist", remoteType="Hybrid", timeType="Full time"),
    ]
    expected = [
        {
            "title": "Laborant",
            "url": f"{host}/External/job/Basel/Laborant_R_1",
            "language": "de",
            "company": "Alpina AG",
            "description": GERMAN,
            "locations": [{"canton": "BS", "country": "CH"}, {"country": "DE"}],
            "workload": {"min": 80, "max": 100},
            "work_mode": None,
            "source_job_id": "R_1",
            "valid_through": "2035-01-31T22:59:59Z",
        },
        {"title": "Chemist", "work_mode": "hybrid"},
    ]
    translated = ["Chemist", "Chemikerin"]
    malformed = posting(3, "", additionalLocations=3)
    jobs_for_three_pages = 41

    def publish(self, internet, jobs):
        internet.pages = Tenant(jobs).pages(self.api)

    def publish_translated(self, internet):
        """French gets the English text, under translated labels."""
        job = posting(1, "Chemist", externalUrl=f"{self.host}/External/job/Basel/Chemist_R_1")
        versions = {
            None: job,
            "de-DE": job | {"title": "Chemikerin", "jobDescription": GERMAN},
            "fr-FR": job | {"country": {"descriptor": "Suisse"}},
        }
        tenant = Tenant(
            [job, posting(2, "Buyer", location="Pune", country={"descriptor": "India"})]
        )
        internet.pages = tenant.pages(self.api) | {
            self.api + path_of(job): lambda request: tenant.detail(
                versions[request.headers.get("Accept-Language")]
            ),
            f"{self.api}/approot": {
                "languages": [{"languageCode": n} for n in ("en_US", "de_DE", "fr_FR", "ja_JP")]
            },
        }

    def remove(self, internet):
        internet.pages[f"{self.api}/jobs"] = Reply({"errorCode": "HTTP_422"}, 422)

    def numbered(self, number):
        return posting(number, f"Chemist {number}")

    def is_middle_page(self, request):
        return request.method == "POST" and json.loads(request.content)["offset"] == 20


class BoardOnTheSharedHost(Board):
    url = "https://wd3.myworkdaysite.com/recruiting/alpina/External"
    api = "https://wd3.myworkdaysite.com/wday/cxs/alpina/external"
    board_forms = ["https://wd3.myworkdaysite.com/en-US/recruiting/alpina/external", f"{api}/jobs"]
    job_forms = [f"{url}/job/Basel/Laborant_R_1", *Board.job_forms]

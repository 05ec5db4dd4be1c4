import json

from sources.models import Family
from sources.permissions import permit
from tests.scraping.families.example import GERMAN, Example
from tests.scraping.families.examples.prospective import viewkey as uuid
from tests.scraping.families.examples.refline import ad_page

SEARCH = "https://www.jobs.ch/de/stellenangebote/"
API = "https://job-search-api.jobs.ch/search"
PAGE = 2


def with_state(state):
    written = json.dumps(state).replace("null", "undefined")
    return f"<script>__INIT__ = {written};</script><p>{GERMAN * 4}</p>"


class Search(Example):
    url = "https://www.jobs.ch/de/stellenangebote/?term=koch&page=3"
    board_forms = ["jobs.ch/de/stellenangebote?term=koch"]
    other_urls = [f"{SEARCH}?term=maler", "https://www.jobs.ch/de/job-coach/"]
    job_forms = [
        f"{SEARCH}detail/{uuid(1)}/",
        f"https://www.jobup.ch/en/jobs/detail/{uuid(1)}/?source=search",
    ]
    jobs = [
        {
            "id": uuid(1),
            "title": "Koch/Köchin",
            "employmentGrades": [70, 90],
            "employmentTypeIds": ["1"],
            "languageSkills": [{"language": "it", "level": 2}],
            "applicationOptions": {"externalUrl": "https://alpina.example/apply/1"},
            "publicationEndDate": "2031-03-31",
        },
        {"id": uuid(2), "title": "Bäcker/in"},
    ]
    expected = [
        {
            "title": "Koch/Köchin",
            "company": "Hotel Alpina",
            "workload": {"min": 70, "max": 90},
            "employment_type": "temporary",
            "languages_required": ["it"],
            "apply_url": "https://alpina.example/apply/1",
            "salary": None,
            "valid_through": "2031-03-31T21:59:59Z",
        },
        {"title": "Bäcker/in", "workload": None},
    ]
    without_translations = "Its other languages are the portal's machine translations."
    malformed = {"id": "x", "title": "No id"}
    jobs_for_three_pages = 2 * PAGE + 1
    verdict = "partial"

    def publish(self, internet, jobs):
        permit(Family.objects.get(name="jobs-ch"), "For tests.", by="tests")

        def page(request):
            return jobs[(int(request.url.params.get("page", 1)) - 1) * PAGE :][:PAGE]

        counts = {"numPages": -(-len(jobs) // PAGE), "totalHits": len(jobs)}
        internet.pages = {
            SEARCH: lambda request: with_state(
                {"vacancy": {"results": {"main": {"results": page(request), "meta": counts}}}}
            ),
            API: lambda request: counts | {"documents": page(request)},
        }
        for job in jobs:
            internet.pages[f"{SEARCH}detail/{job['id']}/"] = (
                ad_page(job["title"], GERMAN * 9, hiringOrganization="Hotel Alpina")
                + "<p>Lohn: CHF 60 000 - 70 000 pro Jahr</p>"
                + with_state({"similar": jobs[0], "vacancy": job})
            )

    def remove(self, internet):
        pass

    def numbered(self, number):
        return {"id": uuid(number), "title": f"Koch {number}"}

    def is_middle_page(self, request):
        return request.url.params.get("page") == "2"


class Employer(Search):
    url = "https://www.jobs.ch/en/companies/4711-hotel-alpina/vacancies/"
    board_forms = ["https://www.jobs.ch/fr/entreprises/4711-hotel-alpina/"]

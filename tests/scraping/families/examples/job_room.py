import json

from sources.models import Family
from sources.permissions import permit
from tests.scraping.families.example import FRENCH, GERMAN, Example
from tests.scraping.families.examples.prospective import viewkey as uuid
from tests.support.internet import Reply

API = "https://www.job-room.ch/jobadservice/api/jobAdvertisements"


def ad(number, title, canton="BE", permanent=True, **content):
    text = {"languageIsoCode": "de", "title": title, "description": FRENCH}
    return {
        "id": uuid(number),
        "status": "PUBLISHED_PUBLIC",
        "publication": {"startDate": "2026-12-01", "endDate": "2031-01-30", "publicDisplay": True},
        "jobContent": {
            "jobDescriptions": [text],
            "company": {"name": "Alpina AG", "phone": "+41 00 111 22 33"},
            "publicContact": {"email": "someone@alpina.example"},
            "employment": {"permanent": permanent, "workloadPercentageMin": "80"}
            | {"workloadPercentageMax": "100"},
            "location": {"city": "Biel/Bienne", "cantonCode": canton, "countryIsoCode": "CH"},
        }
        | content,
    }


def matches(job, filters):
    content = job["jobContent"]
    canton = content["location"]["cantonCode"]
    return (
        canton in filters.get("cantonCodes", [canton])
        and filters.get("permanent") in (None, content["employment"]["permanent"])
        and not ("communalCodes" in filters and canton)
    )


class Search(Example):
    url = "https://www.job-room.ch/job-search"
    board_forms = ["job-room.ch", "https://www.job-room.ch/home/job-seeker"]
    other_urls = [f"{url}?cantonCodes=ZH"]
    job_forms = [f"{url}/{uuid(1)}", f"{API}/{uuid(1)}"]
    jobs = [
        ad(
            1,
            "",
            jobDescriptions=[
                {"title": "<em>Uhrmacher</em>/in", "description": f"****Ziel****\n\n* {GERMAN}"},
                {"title": "Horloger·ère", "description": f"{FRENCH} \\| \\<3"},
            ],
            occupations=[{"workExperience": "MORE_THAN_3_YEARS"}],
            languageSkills=[{"languageIsoCode": "fr"}],
            externalUrl="https://alpina.example/jobs/1",
        ),
        ad(2, "Polisseur", permanent=False) | {"publication": {"companyAnonymous": True}},
        ad(3, "For registered job seekers") | {"status": "PUBLISHED_RESTRICTED"},
    ]
    expected = [
        {
            "title": "Uhrmacher/in",
            "description": f"Ziel\n- {GERMAN}",
            "company": "Alpina AG",
            "locations": [{"canton": "BE", "country": "CH"}],
            "workload": {"min": 80, "max": 100},
            "employment_type": "permanent",
            "experience": {"min_years": 3},
            "languages_required": ["fr"],
            "apply_url": "https://alpina.example/jobs/1",
            "valid_through": "2031-01-30T22:59:59Z",
        },
        {"title": "Horloger·ère", "description": f"{FRENCH} | <3"},
        {"title": "Polisseur", "language": "fr", "company": None, "employment_type": "temporary"},
    ]
    translated = ["Koch", "Cuisinier"]
    malformed = ad(9, None)
    jobs_for_three_pages = 201
    window = 10_000

    def publish(self, internet, jobs):
        permit(Family.objects.get(name="job-room"), "For tests.", by="tests")

        def search(request):
            page, size = (int(request.url.params[name]) for name in ("page", "size"))
            if (page + 1) * size > self.window:
                return Reply(status=412)
            found = [job for job in jobs if matches(job, json.loads(request.content))]
            shown = [{"jobAdvertisement": job} for job in found[page * size :][:size]]
            return Reply(shown, headers={"X-Total-Count": str(len(found))})

        internet.pages = {f"{API}/{job['id']}": job for job in jobs} | {f"{API}/_search": search}

    def publish_translated(self, internet):
        texts = [
            {"languageIsoCode": "de", "title": "Koch", "description": GERMAN},
            {"languageIsoCode": "fr", "title": "Cuisinier", "description": FRENCH},
        ]
        self.publish(internet, [ad(1, "", jobDescriptions=texts), ad(2, "Polisseur")])

    def remove(self, internet):
        pass

    def numbered(self, number):
        return ad(number, f"Polisseur {number}")

    def is_middle_page(self, request):
        return request.url.params.get("page") == "1"

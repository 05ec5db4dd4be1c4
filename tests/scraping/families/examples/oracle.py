from collections import Counter

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example

HOST = "https://abcd.fa.em2.oraclecloud.com"
API = f"{HOST}/hcmRestApi/resources/latest"
SITE = f"{HOST}/hcmUI/CandidateExperience/en/sites/CX_1"
FACETS = {"Categories": "Category", "Locations": "Country"}


def requisition(number, title, **more):
    return {"Id": str(number), "Title": title, "ExternalDescriptionStr": f"<p>{ENGLISH}</p>"} | more


def finder(request):
    terms = request.url.params["finder"].partition(";")[2]
    return dict(term.split("=") for term in terms.split(","))


class Board(Example):
    url = f"{SITE}/requisitions"
    board_forms = [
        SITE.replace("/en/", "/de/") + "/jobs?keyword=nurse",
        f"{API}/recruitingCEJobRequisitions?finder=findReqs;siteNumber=CX_1,limit=25",
    ]
    other_urls = [f"{SITE}001", SITE.replace(".fa.em2", ".objectstorage")]
    marked_pages = {
        "https://careers.alpina.example/en/sites/Alpina": (
            f'<base href="/en/sites/Alpina" data-apibaseurl="{HOST}:443" data-sitenumber="CX_1">'
        )
    }
    job_forms = [
        f"{SITE}/job/7001",
        f"{SITE}/requisitions/preview/7001/?keyword=risk",
        SITE.replace("/en/", "/fr/") + "/job/7001/apply/email",
    ]
    jobs = [
        requisition(
            7001,
            "Risk Analyst",
            ExternalQualificationsStr="<ul><li>A degree in finance</li></ul>",
            LegalEmployer="Alpina Bank AG",
            Category="Risk",
            PrimaryLocation="Geneva, Switzerland",
            PrimaryLocationCountry="CH",
            secondaryLocations=[{"Name": "Luxembourg, Luxembourg", "CountryCode": "LU"}],
            WorkplaceTypeCode="ORA_HYBRID",
            ContractType="Fixed term",
            requisitionFlexFields=[{"Prompt": "Workload", "Value": "80%"}],
            skills=[{"Skill": "SQL"}],
            ExternalPostedStartDate="2026-12-14T14:00:09+00:00",
            ExternalPostedEndDate="2035-02-01T00:00:00+00:00",
        ),
        requisition(7002, "Teller", WorkplaceType="", WorkplaceTypeCode=None),
    ]
    expected = [
        {
            "title": "Risk Analyst",
            "url": f"{SITE}/job/7001",
            "company": "Alpina Bank AG",
            "description": f"{ENGLISH}\n- A degree in finance",
            "locations": [{"canton": "GE"}, {"country": "LU"}],
            "work_mode": "hybrid",
            "employment_type": "temporary",
            "workload": {"min": 80, "max": 80},
            "skills": ["SQL"],
            "department": "Risk",
            "posted_at": "2026-12-14T14:00:09Z",
            "valid_through": "2035-02-01T00:00:00Z",
        },
        {"title": "Teller", "work_mode": None},
    ]
    translated = ["Teller", "Caissier"]
    malformed = requisition(7003, None)
    jobs_for_three_pages = 7
    page, window = 3, 10_000

    def publish(self, internet, jobs):
        def search(request):
            asked, found = finder(request), jobs
            for facet, name in FACETS.items():
                if chosen := asked.get(f"selected{facet}Facet"):
                    found = [job for job in found if job.get(name) in chosen.split(";")]
            if "selectedPostingDatesFacet" in asked:
                found = [job for job in found if job.get("is_recent")]
            rows = found[: self.window][int(asked["offset"]) :][: self.page]
            rows = [job | {"Relevancy": len(internet.requests)} for job in rows]
            answer = {"TotalJobsCount": len(found), "requisitionList": rows}
            for facet, name in FACETS.items() if asked["facetsList"] != "NONE" else ():
                counts = Counter(job[name] for job in found if name in job).items()
                answer[f"{facet.lower()}Facet"] = [
                    {"Id": value, "Name": value, "TotalCount": n} for value, n in counts
                ]
            return {"items": [answer], "hasMore": False}

        def details(request):
            return {"items": [job for job in jobs if f'"{job["Id"]}"' == finder(request)["Id"]]}

        internet.pages[f"{API}/recruitingCEJobRequisitions"] = search
        internet.pages[f"{API}/recruitingCEJobRequisitionDetails"] = details

    def publish_translated(self, internet):
        """In German, only what the employer says of itself is translated."""
        job = requisition(1, "Teller", PrimaryLocation="Geneva", PrimaryLocationCountry="CH")
        versions = {
            "fr": job | {"Title": "Caissier", "ExternalDescriptionStr": FRENCH},
            "de": job | {"CorporateDescriptionStr": f"{GERMAN} " * 5},
        }
        self.publish(internet, [job, requisition(2, "Auditor")])
        url = f"{API}/recruitingCEJobRequisitionDetails"
        usual = internet.pages[url]

        def details(request):
            version = versions.get(request.headers.get("Ora-Irc-Language"))
            return {"items": [version]} if version else usual(request)

        internet.pages[url] = details

    def remove(self, internet):
        self.publish(internet, [])

    def numbered(self, number):
        return requisition(number, f"Teller {number}")

    def is_middle_page(self, request):
        return ",offset=3," in request.url.params.get("finder", "")

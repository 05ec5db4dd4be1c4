from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example, without

API = "https://api.smartrecruiters.com/v1/companies/alpina/postings"
PAGE = 3  # the API may send fewer than it was asked for


def posting(number, name, country="ch", text=ENGLISH):
    return {
        "id": str(744000 + number),
        "name": name,
        "location": {"country": country, "remote": False},
        "releasedDate": "2026-12-01T07:00:00.000Z",
        "active": True,
        "jobAd": {"sections": {"jobDescription": {"text": f"<p>{text}</p>"}}},
    }


def of_job(job_id, number, name, text, **where):
    location = {"city": "Biel", "country": "ch"} | where
    return posting(number, name, text=text) | {"jobId": job_id, "location": location}


class Board(Example):
    url = "https://careers.smartrecruiters.com/Alpina"
    board_forms = [
        "https://jobs.smartrecruiters.com/alpina",
        "https://jobs.smartrecruiters.com/oneclick-ui/company/Alpina/publication/1a2b",
        API,
    ]
    other_urls = ["https://www.smartrecruiters.com/resources/alpina"]
    job_forms = [
        "https://jobs.smartrecruiters.com/Alpina/744001-polymechaniker-in",
        "https://jobs.smartrecruiters.com/alpina/744001?trid=9",
        f"{API}/744001",
    ]
    jobs = [
        posting(1, "Polymechaniker:in")
        | {
            "company": {"identifier": "Alpina", "name": "Alpina AG"},
            "postingUrl": job_forms[0],
            "applyUrl": f"{job_forms[0]}?oga=true",
            "location": {"city": "Thun", "region": "BE", "country": "ch", "hybrid": True},
            "industry": {"id": "machinery", "label": "Machinery"},
            "department": {"label": "Fertigung"},
            "typeOfEmployment": {"id": "contract", "label": "Contract"},
            "experienceLevel": {"id": "entry_level"},
            "customField": [{"fieldLabel": "Pensum", "valueLabel": "60-80%"}],
            "compensation": {"min": 6000, "max": 6800, "currency": "CHF", "period": "MONTHLY"},
            "jobAd": {
                "sections": {
                    "jobDescription": {"title": "Aufgaben", "text": f"<p>{GERMAN}</p>"},
                    "qualifications": {"title": "Profil", "text": ""},
                }
            },
        },
        posting(2, "Buyer"),
        posting(3, "For our own staff") | {"visibility": "INTERNAL"},
    ]
    expected = [
        {
            "title": "Polymechaniker:in",
            "url": job_forms[0],
            "language": "de",
            "company": "Alpina AG",
            "description": f"Aufgaben\n{GERMAN}",
            "locations": [{"city": "Thun", "canton": "BE", "country": "CH"}],
            "work_mode": "hybrid",
            "employment_type": "contract",
            "seniority": "junior",
            "workload": {"min": 60, "max": 80},
            "salary": {"min": 6000, "max": 6800, "currency": "CHF", "period": "month"},
            "industry": "Machinery",
            "department": "Fertigung",
            "posted_at": "2026-12-01T07:00:00Z",
        },
        {"title": "Buyer", "work_mode": None},
    ]
    translated = ["Koch", "Cuisinier"]
    malformed = posting(9, None)
    jobs_for_three_pages = 2 * PAGE + 1

    def publish(self, internet, jobs):
        def listing(request):
            query = request.url.params
            found = [
                without(job, "jobAd", "active")
                for job in jobs
                if query.get("country") in (None, job["location"]["country"])
                and job["releasedDate"] > query.get("releasedAfter", "")
            ]
            return {"totalFound": len(found), "content": found[int(query["offset"]) :][:PAGE]}

        internet.pages = {f"{API}/{job['id']}": job for job in jobs} | {API: listing}

    def publish_translated(self, internet):
        cooks = [of_job("a", 1, "Koch", GERMAN), of_job("a", 2, "Cuisinier", FRENCH)]
        self.publish(internet, [*cooks, of_job("b", 3, "Cook", ENGLISH)])

    def remove(self, internet):
        self.publish(internet, [])

    def numbered(self, number):
        return posting(number, f"Buyer {number}")

    def is_middle_page(self, request):
        return request.url.params.get("offset") == str(PAGE)

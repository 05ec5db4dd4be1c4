from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example
from tests.support.internet import Reply

SITE = "https://alpina.jobs.personio.de"
FACTS = """
  <subcompany>Alpina Logistik AG</subcompany><office>Chur</office>
  <additionalOffices><office>Davos</office></additionalOffices><department>Einkauf</department>
  <employmentType>permanent</employmentType><seniority>entry-level</seniority>
  <yearsOfExperience>2-5</yearsOfExperience><createdAt>2026-12-01T09:00:00+0100</createdAt>
  <salaryInformation><min>80000.00</min><max>90000.00</max><currencyCode>CHF</currencyCode>
    <type>yearly</type></salaryInformation>"""


def position(job, language):
    number, facts, texts = job
    title, text = texts.get(language) or (next(iter(texts.values()))[0], "")
    part = f"<jobDescription><name>Job</name><value><![CDATA[{text}]]></value></jobDescription>"
    body = f"<jobDescriptions>{part if text else ''}</jobDescriptions><name>{title}</name>{facts}"
    return f"<position><id>{number}</id>{body}</position>"


class Feed(Example):
    url = f"{SITE}/?language=de"
    board_forms = ["https://alpina.jobs.personio.com", f"{SITE}/xml?language=en"]
    other_urls = ["https://alpina.personio.de", "https://bernina.jobs.personio.de"]
    job_forms = [f"{SITE}/job/101?display=de", "https://alpina.jobs.personio.com/job/101/apply"]
    jobs = [
        (101, FACTS, {"de": ("Einkäufer:in", GERMAN), "fr": ("Acheteur·euse", FRENCH)}),
        (102, "<office>Remote</office>", {"en": ("R&D Buyer", ENGLISH)}),
    ]
    expected = [
        {
            "title": "Einkäufer:in",
            "language": "de",
            "description": f"Job\n{GERMAN}",
            "company": "Alpina Logistik AG",
            "locations": [{"city": "Chur"}, {"city": "Davos"}],
            "department": "Einkauf",
            "employment_type": "permanent",
            "seniority": "junior",
            "experience": {"min_years": 2, "max_years": 5},
            "salary": {"min": 80000, "max": 90000, "currency": "CHF", "period": "year"},
            "posted_at": "2026-12-01T08:00:00Z",
        },
        {"title": "Acheteur·euse", "language": "fr", "url": f"{SITE}/job/101?language=fr"},
        {"title": "R&D Buyer", "description": f"Job\n{ENGLISH}", "work_mode": "remote"},
    ]
    translated = ["Einkäufer:in", "Acheteur·euse"]
    malformed = (109, "", {"de": ("", GERMAN)})
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        def feed(request):
            language = request.url.params.get("language", "de")
            return f"<workzag-jobs>{''.join(position(j, language) for j in jobs)}</workzag-jobs>"

        internet.pages = {f"{SITE}/xml": feed}

    def remove(self, internet):
        away = Reply(status=307, headers={"Location": "https://personio.com/"})
        internet.pages = {SITE: away, f"{SITE}/": away, f"{SITE}/xml": away}


class FeedSwitchedOff(Example):
    url = SITE
    job_forms = [f"{SITE}/job/101"]
    jobs = [(101, "Buyer (m/f/d)"), (102, "Planner (m/f/d)")]
    expected = [{"title": title} for _, title in jobs]
    malformed = (109, None)
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        links = "".join(f'<a href="/job/{number}?language=en">{t}</a>' for number, t in jobs)
        internet.pages = dict.fromkeys([SITE, f"{SITE}/"], f"<h1>Our jobs</h1>{links}") | {
            f"{SITE}/job/{number}": f"<h1>{title}</h1><p>{ENGLISH * 4}</p>"
            for number, title in jobs
            if title
        }

    remove = Feed.remove

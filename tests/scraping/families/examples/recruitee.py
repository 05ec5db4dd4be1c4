from html import escape

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example, without
from tests.support.internet import Reply

SITE = "https://alpina.recruitee.com"
GERMAN_TEXT = {"title": "Kundenberaterin", "description": f"<p>{GERMAN}</p>"}
ADVISER = GERMAN_TEXT | {
    "id": 301,
    "slug": "kundenberaterin",
    "status": "published",
    "company_name": "Alpina AG",
    "department": "Verkauf",
    "careers_url": "https://jobs.alpina.example/o/kundenberaterin",
    "city": "Biel/Bienne",
    "locations": [
        {"name": "Filiale", "city": "Genève", "country_code": "CH"},
        {"name": "Hauptsitz", "city": "Biel/Bienne", "country_code": "CH"},
    ],
    "remote": False,
    "hybrid": True,
    "on_site": False,
    "employment_type_code": "parttime_permanent",
    "experience_code": "mid_level",
    "salary": {"min": "5200", "max": "5900", "currency": "CHF", "period": "month"},
    "published_at": "2026-08-05 08:38:01 UTC",
    "updated_at": "2026-09-01 10:00:00 UTC",
}
SUPPORTER = {
    "id": 302,
    "slug": "support-agent",
    "title": "Support Agent",
    "description": f"<p>{ENGLISH}</p>",
    "location": "Remote job",
    "remote": True,
}


def xml(tag, value):
    if isinstance(value, dict):
        inner = "".join(xml(*pair) for pair in value.items())
    elif isinstance(value, list):
        inner = "".join(xml(tag.removesuffix("s"), part) for part in value)
    else:
        inner = escape(str(value).lower() if isinstance(value, bool) else str(value or ""))
    return f"<{tag}>{inner}</{tag}>"


class Api(Example):
    url = SITE
    board_forms = [f"{SITE}/l/de/", f"{SITE}/api/offers/", "ALPINA.recruitee.com"]
    other_urls = ["https://recruitee.com/alpina", "https://support.recruitee.com/alpina"]
    job_forms = [
        f"{SITE}/o/kundenberaterin",
        f"{SITE}/l/fr/o/kundenberaterin",
        f"{SITE}/o/kundenberaterin/c/new",
    ]
    job_aliases = [ADVISER["careers_url"]]
    translations = {
        "de": GERMAN_TEXT,
        "fr": {"title": "Conseillère", "description": f"<p>{FRENCH}</p>"},
        "it": {"title": "Consulente", "description": None},
    }
    jobs = [ADVISER | {"translations": translations}, SUPPORTER]
    expected = [
        {
            "title": "Kundenberaterin",
            "url": ADVISER["careers_url"],
            "language": "de",
            "company": "Alpina AG",
            "locations": [{"canton": "BE"}, {"canton": "GE"}],
            "work_mode": "hybrid",
            "employment_type": "permanent",
            "seniority": "mid",
            "salary": {"min": 5200, "max": 5900, "currency": "CHF", "period": "month"},
            "department": "Verkauf",
            "posted_at": "2026-08-05T08:38:01Z",
            "updated_at": "2026-09-01T10:00:00Z",
        },
        {"title": "Support Agent", "work_mode": "remote", "locations": None},
        {"title": "Conseillère", "language": "fr", "description": FRENCH, "work_mode": "hybrid"},
    ]
    translated = ["Kundenberaterin", "Conseillère"]
    malformed = {"id": 303, "slug": "nameless", "title": None}
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        internet.pages = {f"{SITE}/api/offers/{job['slug']}": {"offer": job} for job in jobs}
        internet.pages[f"{SITE}/api/offers/"] = {"offers": jobs}

    def remove(self, internet):
        internet.pages[f"{SITE}/api/offers/"] = Reply({"error": "Not Found"}, 404)


class CustomDomain(Api):
    site = "https://jobs.alpina.example"
    url, board_forms, job_forms, job_aliases = "", [], [ADVISER["careers_url"]], []
    marked_pages = {
        f"{site}/l/de/": '<img src="//recruiteecdn.com/logo.png"><a href="/o/support-agent">Job</a>'
    }
    can_import = False  # its page is read as any other

    def publish(self, internet, jobs):
        internet.pages[f"{self.site}/api/offers/"] = {"offers": jobs}

    def remove(self, internet):
        moved = {"Location": "https://recruitee.com/careers_not_hosted"}
        internet.pages[f"{self.site}/api/offers/"] = Reply(b"", 301, moved)
        internet.pages[moved["Location"]] = "<h1>Nothing here</h1>"


class FeedWithoutAToken(Api):
    jobs = [ADVISER, SUPPORTER]
    expected = Api.expected[:2]

    def publish(self, internet, jobs):
        refusal = Reply({"error": "Unauthorized"}, 401)
        internet.pages = {f"{SITE}/api/offers/{job['slug']}": refusal for job in jobs}
        internet.pages[f"{SITE}/api/offers/"] = refusal
        internet.pages[f"{SITE}/api/feeds/offers.xml"] = self.feed(jobs)

    def feed(self, jobs):
        return xml("offers", jobs)


class FeedForJobBoards(FeedWithoutAToken):
    job_aliases = []
    expected = [without(Api.expected[0], "url"), Api.expected[1]]

    def feed(self, jobs):
        names = {
            "id": "reference",
            "company_name": "company",
            "description": "description_requirements",
            "employment_type_code": "contract_type",
        }
        renamed = [
            {names.get(name, name): value for name, value in job.items()}
            | {"url": f"{SITE}/o/{job['slug']}"}
            for job in jobs
        ]
        return xml("jobs", [without(job, "slug", "careers_url") for job in renamed])

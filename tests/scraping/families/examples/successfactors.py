import json
from html import escape

from tests.scraping.families.example import ENGLISH, FRENCH, GERMAN, Example

SITE = "https://jobs.alpina.example"
PORTAL = "https://career5.successfactors.eu/career"
PAGE = 3


def framed(body, brand=""):
    return (
        '<html lang="en"><head><script src="/platform/js/j2w/j2w.core.js"></script></head><body>'
        f'<form action="{brand}/search/"><input name="q"></form>{body}</body></html>'
    )


def job_page(title, text):
    def token(name, value, itemprop=""):
        itemprop = itemprop and f'itemprop="{itemprop}"'
        inner = f'<span {itemprop} data-careersite-propertyid="{name}">{value}</span>'
        return f'<div class="joblayouttoken">{inner}</div>'

    return framed(
        '<div itemscope itemtype="http://schema.org/JobPosting">'
        '<span itemprop="jobLocation" itemscope><span itemprop="address" itemscope>'
        '<meta itemprop="streetAddress" content="Olten, CH, 4600"></span></span>'
        '<meta itemprop="datePosted" content="Mon Dec 07 00:00:00 UTC 2026">'
        '<meta itemprop="hiringOrganization" content="Alpina Rail">'
        f"<h1>{token('title', title, 'title')}</h1>{token('department', 'Workshops')}"
        f"{token('shifttype', 'Fixed term')}{token('description', text, 'description')}</div>"
    )


def path(job):
    return f"/job/Olten-{job['title'].replace(' ', '-')}/{job['id']}/"


class Feed(Example):
    marked_pages = {f"{SITE}/": framed(""), f"{SITE}/go/Engineering/55/": framed("")}
    job_forms = [f"{SITE}/job/Olten-Welder/1001/", f"{SITE}/job/Olten-Welder/1001?utm_source=x"]
    jobs = [{"id": 1001, "title": "Welder"}, {"id": 1002, "title": "Electrician (Nights)"}]
    expected = [
        {
            "title": "Welder",
            "url": job_forms[0],
            "company": "Alpina Rail",
            "description": ENGLISH,
            "locations": [{"city": "Olten", "canton": "SO"}],
            "employment_type": "temporary",
            "department": "Workshops",
            "posted_at": "2026-12-07T00:00:00Z",
        },
        {"title": "Electrician (Nights)"},
    ]
    translated = ["Schweisser", "Soudeur"]
    malformed = {"id": "none", "title": "Nobody"}
    jobs_for_three_pages = None
    brand = ""

    def publish(self, internet, jobs):
        pages = {SITE + self.brand + path(job): job_page(job["title"], ENGLISH) for job in jobs}
        internet.pages = pages | self.lists(jobs)

    def lists(self, jobs):
        items = "".join(
            f"<item><title>{job['title']} (Olten, CH, 4600)</title><link>{SITE}{path(job)}</link>"
            f"<description>{escape(f'<p>{ENGLISH}</p>')}</description>"
            "<g:location>Olten, CH, 4600</g:location></item>"
            for job in jobs
        )
        feed = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{items}</channel></rss>'
        return {f"{SITE}/sitemal.xml": feed, f"{SITE}/search/": framed('<p id="noresults">')}

    def publish_translated(self, internet):
        versions = [
            ({"id": 1001, "title": "Schweisser"}, GERMAN, "88-de_DE"),
            ({"id": 1002, "title": "Soudeur"}, FRENCH, "88-fr_FR"),
            ({"id": 1003, "title": "Welder"}, ENGLISH, "89-en_US"),
        ]
        self.publish(internet, [job for job, *_ in versions])
        for job, text, key in versions:
            script = f'<script>j2w.Apply.init({{config: {{"internalId":"{key}"}}}})</script></body>'
            internet.pages[SITE + path(job)] = job_page(job["title"], text).replace(
                "</body>", script
            )

    def remove(self, internet):
        internet.pages[f"{SITE}/sitemal.xml"] = "<html><h1>We have moved</h1></html>"


class SearchTable(Feed):
    jobs_for_three_pages = 2 * PAGE + 1

    def lists(self, jobs):
        def search(request):
            rows = "".join(
                f'<tr class="data-row"><td><a href="{path(job)}">{job["title"]}</a></td></tr>'
                for job in jobs[int(request.url.params["startrow"]) :][:PAGE]
            )
            label = f'<span class="paginationLabel"><b>1 – 3</b> von <b>{len(jobs)}</b></span>'
            return framed(f"{label}<table>{rows}</table>" if jobs else '<p id="noresults">')

        return {f"{SITE}/search/": search}

    def numbered(self, number):
        return {"id": number, "title": f"Welder {number}"}

    def is_middle_page(self, request):
        return request.url.params.get("startrow") == str(PAGE)


class TilesOfOneBrand(SearchTable):
    brand = "/Rail"
    marked_pages = {f"{SITE}/Rail/": framed("", brand)}
    job_forms = [f"{SITE}/Rail/job/Olten-Welder/1001/"]
    expected = [Feed.expected[0] | {"url": job_forms[0]}, Feed.expected[1]]

    def lists(self, jobs):
        def tiles(request):
            return "<!DOCTYPE html>" + "".join(
                f'<li class="job-tile job-id-{job["id"]}" data-url="/Rail{path(job)}"></li>'
                for job in jobs[int(request.url.params["startrow"]) :][:PAGE]
            )

        total = f'<script>init({{jobRecordsFound: parseInt("{len(jobs)}")}})</script>'
        return {
            f"{SITE}/Rail/search/": lambda request: framed(tiles(request) + total),
            f"{SITE}/Rail/tile-search-results/": tiles,
        }


class ServiceWithTranslations(SearchTable):
    job_forms = [f"{SITE}/job/-/1001"]
    job_aliases = [f"{SITE}/job/Schweisser/1001-de_DE", f"{SITE}/job/Schweisser/1001-fr_FR"]
    can_import = False
    jobs = [
        {"id": 1001, "de_DE": ("Schweisser", GERMAN), "fr_FR": ("Soudeur", FRENCH)},
        {"id": 1002, "fr_FR": ("Peintre", FRENCH)},
    ]
    expected = [
        {"title": "Schweisser", "language": "de", "url": job_aliases[0]},
        {"title": "Soudeur", "language": "fr", "description": FRENCH},
        {"title": "Peintre"},
    ]
    translated = ["Schweisser", "Soudeur"]
    malformed = {"id": None, "de_DE": ("Niemand", GERMAN)}

    def publish(self, internet, jobs):
        def service(request):
            asked = json.loads(request.content)
            found = [
                {
                    "id": job["id"],
                    "unifiedUrlTitle": job[asked["locale"]][0],
                    "supportedLocales": sorted(job.keys() - {"id"}),
                }
                for job in jobs
                if asked["locale"] in job
            ]
            results = [{"response": job} for job in found[asked["pageNumber"] * PAGE :][:PAGE]]
            return {"totalJobs": len(found)} | ({"jobSearchResult": results} if results else {})

        languages = "".join(f'<a href="/search/?locale={n}">{n}</a>' for n in ("de_DE", "fr_FR"))
        internet.pages = {
            f"{SITE}/search/": framed(languages),
            f"{SITE}/services/recruiting/v1/jobs": service,
        }
        for job in jobs:
            versions = {locale: job[locale] for locale in job.keys() - {"id"}}
            internet.pages |= {
                f"{SITE}/job/{slug}/{job['id']}-{locale}": job_page(*version)
                for locale, version in versions.items()
                for slug, _ in versions.values()
            }

    def publish_translated(self, internet):
        self.publish(internet, self.jobs)

    def numbered(self, number):
        return {"id": number, "de_DE": (f"Schweisser{number}", GERMAN)}

    def is_middle_page(self, request):
        return request.method == "POST" and json.loads(request.content)["pageNumber"] == 1


class FeedWithTranslations(ServiceWithTranslations):
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        super().publish(internet, jobs)
        items = "".join(
            f"<item><link>{SITE}/job/{job[locale][0]}/{job['id']}-{locale}</link></item>"
            for job in jobs
            for locale in sorted(job.keys() - {"id"})
        )
        internet.pages[f"{SITE}/googlefeed.xml"] = f"<rss><channel>{items}</channel></rss>"
        internet.pages[f"{SITE}/search/"] = framed('<p id="noresults">')


class Portal(Example):
    url = f"{PORTAL}?company=AlpinaP"
    board_forms = [f"{PORTAL}s?company=AlpinaP&lang=de_DE", f"{url}&career_ns=job_listing_summary"]
    other_urls = [f"{PORTAL}?company=alpinap", url.replace("career5", "career2"), PORTAL]
    job_forms = [
        f"{url}&career_ns=job_listing&career_job_req_id=88",
        f"{PORTAL}s?career_job_req_id=88&company=AlpinaP&career_ns=job_application",
        "https://career5.successfactors.eu/sfcareer/jobreqcareer?jobId=88&company=AlpinaP",
    ]
    jobs = [
        f"""<JobTitle><![CDATA[Leiter R&D]]></JobTitle><ReqId>88</ReqId>
        <Job-Description><![CDATA[<p>{GERMAN}</p>]]></Job-Description>
        <Posted-Date>03/04/2026</Posted-Date><></>
        <filter1><label>Land</label><value>Schweiz</value></filter1>
        <filter2><label>Standort</label><value><![CDATA[Baden]]></value></filter2>
        <filter3><label>Pensum</label><value>60-80%</value></filter3>
        <filter4><label>Bereich</label><value>Forschung & Entwicklung</value></filter4>""",
        f"""<JobTitle>Buyer</JobTitle><ReqId>89</ReqId><Posted-Date>11/25/2026</Posted-Date>
        <Job-Description>{escape(f"<p>{ENGLISH}</p>")}</Job-Description>""",
    ]
    expected = [
        {
            "title": "Leiter R&D",
            "description": GERMAN,
            "locations": [{"city": "Baden", "canton": "AG"}],
            "workload": {"min": 60, "max": 80},
            "department": "Forschung & Entwicklung",
            "posted_at": "2026-03-03T23:00:00Z",
        },
        {"title": "Buyer", "description": ENGLISH},
    ]
    translated = ["Leiter R&D", "Responsable R&D"]
    malformed = "<ReqId>90</ReqId>"
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        inner = "".join(f"<Job>{job}</Job>" for job in jobs)
        internet.pages[PORTAL] = f'<?xml version="1.0"?><Job-Listing>{inner}</Job-Listing>'.encode()

    def publish_translated(self, internet):
        """One job is posted in French alone. An unknown locale gets the default feed."""
        french = "".join(
            f"<Job><JobTitle>{title}</JobTitle><ReqId>{number}</ReqId>"
            f"<Job-Description>{FRENCH}</Job-Description></Job>"
            for number, title in [(88, "Responsable R&D"), (91, "Juriste")]
        )
        self.publish(internet, self.jobs)
        feeds, default = {"fr_FR": f"<Job-Listing>{french}</Job-Listing>"}, internet.pages[PORTAL]
        internet.pages[PORTAL] = lambda r: feeds.get(r.url.params.get("rcm_site_locale"), default)

    def remove(self, internet):
        internet.pages[PORTAL] = "<html><p>The page that you asked for is not available.</p></html>"

import json

from tests.scraping.families.example import FRENCH, GERMAN, Example

SITE = "https://apply.refline.ch/123456"


def ad_page(title, text, **more):
    posting = {"@type": "JobPosting", "title": title, "description": f"<div>{text}</div>"} | more
    return f'<script type="application/ld+json">{json.dumps(posting)}</script><h1>{title}</h1>'


class Table(Example):
    url = f"{SITE}/positions.html?lang=de"
    board_forms = [f"{SITE}/search.html?form.buttons.listAll=1", "https://m.refline.ch/123456/"]
    other_urls = [f"{SITE}/apprentice.html", "https://www.refline.ch/de/kunden"]
    job_forms = [
        f"{SITE}/0041/pub/1/index.html",
        f"{SITE}/0041/pub/fr",
        f"{SITE}/0041/pub/6/apply",
        SITE.replace("apply.refline.ch", "app.reflinejobs.io") + "/0041/pub/1",
    ]
    jobs = [
        ("0041", {"1": ("Koch &amp; Köchin", GERMAN), "fr": ("Cuisinier·ère", FRENCH)}),
        ("0042", {"1": ("Pflegefachperson", GERMAN)}),
    ]
    expected = [
        {
            "title": "Koch & Köchin",
            "language": "de",
            "description": GERMAN,
            "company": "Spital Alpina",
            "locations": [{"city": "Scuol"}],
            "workload": {"min": 60, "max": 80},
            "department": "Hotellerie",
            "source_job_id": "0041",
            "posted_at": "2026-11-30T23:00:00Z",
        },
        {"title": "Cuisinier·ère", "language": "fr", "url": f"{SITE}/0041/pub/fr/index.html"},
        {"title": "Pflegefachperson"},
    ]
    translated = ["Koch & Köchin", "Cuisinier·ère"]
    malformed = ("0049", {"1": ("", "")})
    jobs_for_three_pages = None

    def publish(self, internet, jobs):
        stated = {"hiringOrganization": "Spital Alpina", "identifier": "refline-123456-master"}
        ads = {
            f"{SITE}/{number}/pub/{name}/index.html": ad
            for number, publications in jobs
            for name, ad in publications.items()
        }
        rows = "".join(
            f'<tr><td class="workload">60% - 80%</td><td class="position"><a href="{url}">{title}'
            '</a></td><td class="workplace">Scuol</td><td class="operationArea">Hotellerie</td>'
            '<td class="published">01.12.2026</td></tr>'
            for url, (title, _) in ads.items()
        )
        listing = f'<html lang="de"><p>Es liegen {len(ads)} Angebote vor.</p><table>{rows}</table>'
        internet.pages = {url: ad_page(*ad, **stated) for url, ad in ads.items()}
        internet.pages[f"{SITE}/search.html"] = "<p>Diese Seite ist nicht verfügbar.</p>"
        internet.pages[f"{SITE}/positions.html"] = listing

    def remove(self, internet):
        landing = "<title>Refline - Software</title><p>Recruiting made simple.</p>"
        internet.pages = {f"{SITE}/{name}.html": landing for name in ("search", "positions")}

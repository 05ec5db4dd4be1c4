import json
from html import escape

from tests.scraping.families.example import ENGLISH, GERMAN, Example

SITE = "https://recruitingapp-1234.umantis.com"
PAGE = 3


class OlderList(Example):
    url = f"{SITE}/Jobs/All?lang=ger"
    board_forms = [SITE, f"{SITE}/Jobs", f"{SITE}/Jobs/All?CompanyID=All"]
    other_urls = [f"{SITE}/Jobs/3?CompanyID=32", "https://recruitingapp-1234.de.umantis.com"]
    job_forms = [
        f"{SITE}/Vacancies/71/Description/1?lang=ger",
        f"{SITE}/Vacancies/71/Description/2/Default",
        f"{SITE}/Vacancies/71/Application/CheckLogin/1",
    ]
    jobs = [
        (71, {1: ("Kundenberater/in", GERMAN), 2: ("Client Adviser (m/f/d)", ENGLISH)}),
        (72, {2: ("Controller (m/f/d)", ENGLISH)}),
    ]
    expected = [
        {
            "title": "Kundenberater/in",
            "language": "de",
            "description": " ".join([GERMAN] * 4),
            "locations": [{"city": "Thusis"}],
            "department": "Märkte",
            "workload": {"min": 60, "max": 60},
            "employment_type": "permanent",
            "posted_at": "2026-11-30T23:00:00Z",
        },
        {"title": "Client Adviser (m/f/d)", "language": "en", "department": "Märkte"},
        {"title": "Controller (m/f/d)", "url": f"{SITE}/Vacancies/72/Description/2"},
    ]
    translated = ["Kundenberater/in", "Client Adviser (m/f/d)"]
    malformed = (79, {1: ("", "")})
    jobs_for_three_pages = 2 * PAGE + 1
    columns = {
        1152487: ("Online seit", "01.12.2026"),
        1152491: ("Art", "Teilzeit 60%"),
        1152492: ("Befristung", "Unbefristet"),
        1152494: ("Bereich", "Märkte"),
        1152495: ("Standort", "Thusis"),
    }

    def cell(self, number, name, value):
        return f'<span class="tableaslist_element_{number}">&nbsp;| {name}: {value}</span>'

    def pager(self, jobs):
        return {"TableNr": "1152481"}

    def publish(self, internet, jobs):
        cells = "".join(self.cell(number, *column) for number, column in self.columns.items())
        rows, internet.pages = [], {}
        for number, versions in jobs:
            urls = {k: f"/Vacancies/{number}/Description/{k}" for k in versions}
            first = min(versions)
            rows.append(
                f'<tr><td><a href="{urls[first]}">{versions[first][0]}</a>{cells}</td></tr>'
            )
            menu = "".join(f'<a href="{url}">{k}</a>' for k, url in urls.items())
            for k in range(1, 5):
                title, text = versions.get(k, ("", ""))
                internet.pages[f"{SITE}/Vacancies/{number}/Description/{k}"] = (
                    f"<title>{title} | Jobs</title><body><nav>{menu}</nav>"
                    f"<h1>{title}</h1><p>{f'{text} ' * 4}</p>"
                )

        def listing(request):
            start = (int(request.url.params.get("tc1152481", "p1")[1:]) - 1) * PAGE
            shown = "".join(rows[start:][:PAGE] or rows[:PAGE]) or "<tr><td>Keine Einträge"
            pager = (
                f'<table-navigation initial-data-string="{escape(json.dumps(self.pager(jobs)))}">'
            )
            return f'<html lang="de"><table class="tableaslist">{shown}</table>{pager}'

        internet.pages[f"{SITE}/Jobs/All"] = listing

    def remove(self, internet):
        internet.pages[f"{SITE}/Jobs/All"] = f"<h1>Talent software</h1><p>{ENGLISH * 5}</p>"

    def numbered(self, number):
        return number, {1: (f"Berater/in {number}", GERMAN)}

    def is_middle_page(self, request):
        return request.url.params.get("tc1152481") == "p2"


class NewerList(OlderList):
    def cell(self, number, name, value):
        return (
            f'<li class="tableaslist_element_{number}"><span id="column_label_{number}">{name}'
            f'</span><span id="column_value_{number}">{value}</span></li>'
        )

    def pager(self, jobs):
        return {"TableNr": "1152481", "TableTotalLines": str(len(jobs))}

import json

from sources.source_import import import_urls
from tests.scraping.families.example import GERMAN, Example

SITE = "https://alpina.example"
PAGE = 2
NOTHING = '<p class="nothing">Zurzeit nichts.</p>'


class HtmlListing(Example):
    url = f"{SITE}/stellen"
    config = {
        "items": "li.offer",
        "fields": {"url": "a@href", "title": "a", "location": ".place", "workload": "@data-load"},
        "paging": {"next": "a.more@href"},
        "empty": ".nothing",
        "detail": {"title": "h2", "description": "section", "valid_through": "time@datetime"},
    }
    job_forms = [f"{SITE}/x/1"]
    jobs = [(1, "Förster:in"), (2, "Wildhüter:in")]
    expected = [
        {
            "title": "Förster:in",
            "description": f"- {GERMAN}",
            "locations": [{"city": "Glarus"}, {"city": "Schwyz"}],
            "workload": {"min": 60, "max": 80},
            "valid_through": "2031-03-31T21:59:59Z",
        },
        {"title": "Wildhüter:in"},
    ]
    without_translations = "It has no vendor, and a config describes one text for each job."
    malformed = (9, "")
    jobs_for_three_pages = 2 * PAGE + 1
    can_import = False

    def publish(self, internet, jobs):
        def listing(request):
            start = int(request.url.params.get("from", 0))
            rows = "".join(
                f'<li class="offer" data-load="60-80%"><a href="x/{number}">{title}</a>'
                '<i class="place">Glarus</i><i class="place">Schwyz</i></li>'
                for number, title in jobs[start:][:PAGE]
            )
            more = f'<a class="more" href="?from={start + PAGE}">→</a>' * bool(jobs[start + PAGE :])
            return '<html lang="de">' + (f"<ul>{rows}</ul>{more}" if jobs else NOTHING)

        internet.pages = {self.url: listing} | {
            f"{SITE}/x/{number}": f"<h2>{title}</h2><section><li>{GERMAN}</li></section>"
            '<time datetime="2031-03-31">Ende März</time>'
            for number, title in jobs
        }

    def remove(self, internet):
        internet.pages[self.url] = f"<h1>Unser neuer Auftritt</h1><p>{GERMAN * 5}</p>"

    def numbered(self, number):
        return number, f"Förster {number}"

    def is_middle_page(self, request):
        return request.url.params.get("from") == str(PAGE)

    def add(self, jobcache):
        [line] = import_urls([self.url], self.config, by="tests").lines
        assert line.source, line.message
        return line.source


class JsonApi(HtmlListing):
    config = {
        "format": "json",
        "request": {"url": "https://api.vendor.example/search", "body": {"tenant": "alpina"}},
        "items": "result.hits",
        "total": "result.count",
        "paging": {"parameter": "from", "counts": "items"},
        "url_template": "/x/{id}",
        "fields": {
            "id": "key",
            "title": "name",
            "description": "parts[].html",
            "location": "sites[].town",
            "salary": "join(' ', [pay.currency, to_string(pay.amount), pay.per])",
            "work_mode": "mode",
        },
    }
    expected = [
        {
            "title": "Förster:in",
            "description": f"Aufgaben\n{GERMAN}",
            "locations": [{"city": "Glarus"}],
            "salary": {"min": 6100, "currency": "CHF", "period": "month"},
            "work_mode": "hybrid",
            "source_job_id": "1",
        },
        {"title": "Wildhüter:in"},
    ]

    def publish(self, internet, jobs):
        facts = {
            "parts": [{"html": "<h3>Aufgaben</h3>"}, {"html": f"<p>{GERMAN}</p>"}],
            "sites": [{"town": "Glarus"}],
            "pay": {"currency": "CHF", "amount": 6100, "per": "pro Monat"},
            "mode": "hybrid",
        }
        hits = [{"key": number, "name": title} | facts for number, title in jobs]
        hits = [hit if hit["name"] else hit | {"pay": None} for hit in hits]

        def search(request):
            start = json.loads(request.content)["from"]
            return {"result": {"count": len(hits), "hits": hits[start:][:PAGE]}}

        internet.pages = {"https://api.vendor.example/search": search}

    def remove(self, internet):
        pass

    def is_middle_page(self, request):
        return request.method == "POST" and json.loads(request.content)["from"] == PAGE
